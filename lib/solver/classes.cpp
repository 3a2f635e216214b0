#include "solver/classes.h"

#include <algorithm>
#include <utility>

#include "oracle/glpk.h"
#include "oracle/one_of.h"
#include "oracle/table.h"

namespace amortix::detail {
namespace {

// The buffers of a lookup, and what the allocator and the containers add.
constexpr std::size_t kBytesPerVariable = 3 * sizeof(double);
constexpr std::size_t kClassOverhead = sizeof(Class) + 768;

}  // namespace

Class::Class(Structure structure, std::string_view kind, const Options& options)
    : structure_{std::make_shared<const Structure>(std::move(structure))},
      kind_{kind},
      base_{choose_base(structure_, options.oracle)},
      cached_{structure_->layout, *base_.oracle, cache_, ReusePolicy{options}} {}

Class::Base Class::choose_base(const std::shared_ptr<const Structure>& structure, BaseSolver choice) {
  if (choice == BaseSolver::automatic) {
    if (structure->rows.size() == 0) return {std::make_unique<OneOfOracle>(structure), By::argmax};
    if (TableOracle::fits(*structure)) {
      auto table = std::make_unique<TableOracle>(structure);
      const std::size_t bytes = table->bytes();
      return {std::move(table), By::table, bytes};
    }
  }
  return {std::make_unique<GlpkOracle>(structure), By::glpk};
}

std::size_t Class::bytes() const {
  return kClassOverhead + structure_->bytes() + kBytesPerVariable * structure_->layout.variables() +
         base_.bytes + cache_.bytes();
}

CacheStatistics Class::statistics() const {
  CacheStatistics statistics;
  statistics.kind = kind_;
  statistics.oracle = base_.by == By::argmax ? "one-of" : to_string(base_.by);
  statistics.variables = structure_->layout.variables();
  statistics.rows = structure_->rows.size();
  statistics.solutions = cache_.solutions().size();
  statistics.entries = cache_.entries();
  statistics.bytes = bytes();
  add_traffic(statistics);
  return statistics;
}

void Class::add_traffic(CacheStatistics& statistics) const {
  cached_.report(statistics);
  if (base_.by == By::glpk) statistics.solver_calls += cached_.base_calls();
}

Oracle& Classes::oracle(Structure structure, std::string_view kind) {
  const std::uint64_t hash = structure.hash();
  const auto [first, last] = by_hash_.equal_range(hash);
  const auto found = std::find_if(
      first, last, [&](const auto& item) { return item.second->item->structure() == structure; });
  if (found != last) {
    slots_.splice(slots_.begin(), slots_, found->second);
  } else {
    slots_.push_front({std::make_unique<Class>(std::move(structure), kind, options_), hash});
    by_hash_.emplace(hash, slots_.begin());
  }
  slots_.front().in_use = true;
  return slots_.front().item->oracle();
}

void Classes::trim() {
  for (auto slot = slots_.begin(); slot != slots_.end() && slot->in_use; ++slot) {
    slot->in_use = false;
    recount(*slot);
  }
  while (bytes_ > options_.cache_memory) {
    Slot& last = slots_.back();
    const std::size_t excess = bytes_ - options_.cache_memory;
    Cache& cache = last.item->cache();
    if (cache.bytes() < excess) {
      evict_last();
    } else {
      cache.shrink_to(cache.bytes() - excess);
      recount(last);
    }
  }
}

void Classes::report(Statistics& statistics) const {
  for (const Slot& slot : slots_) statistics.caches.push_back(slot.item->statistics());
  std::ranges::stable_sort(statistics.caches, std::greater{}, &CacheStatistics::queries);
  if (!evicted_.kind.empty()) statistics.caches.push_back(evicted_);
  for (const CacheStatistics& cache : statistics.caches) statistics.solver_calls += cache.solver_calls;
}

void Classes::recount(Slot& slot) {
  bytes_ -= slot.bytes;
  slot.bytes = slot.item->bytes();
  bytes_ += slot.bytes;
}

void Classes::evict_last() {
  const auto last = std::prev(slots_.end());
  evicted_.kind = "evicted";
  last->item->add_traffic(evicted_);
  const auto [first, end] = by_hash_.equal_range(last->hash);
  by_hash_.erase(std::find_if(first, end, [&](const auto& item) { return item.second == last; }));
  bytes_ -= last->bytes;
  slots_.pop_back();
}

}  // namespace amortix::detail
