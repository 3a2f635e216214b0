#include "cache/cache.h"

#include <algorithm>
#include <utility>

#include "base/hash.h"
#include "cache/conditions.h"
#include "model/argmax.h"

namespace amortix::detail {
namespace {

// These caps keep a lookup from growing with the cache.
constexpr int kMostScanned = 192;
constexpr std::size_t kMostEntries = 128;  // This limit holds for each solution.
constexpr std::size_t kMostDeadEnds = 64;

// What the allocator and the containers add to the numbers themselves.
constexpr std::size_t kEntryOverhead = 2 * sizeof(Entry) + 112;
constexpr std::size_t kSolutionOverhead = sizeof(Solution) + 112;
constexpr std::size_t kDeadEndOverhead = 64;
constexpr std::int64_t kWorkPerInsertion = 300;

std::size_t bytes_of(const Entry& entry) {
  return kEntryOverhead + std::span{entry.leads.values}.size_bytes();
}
std::size_t bytes_of(const Solution& solution) {
  return kSolutionOverhead + std::span{solution.labels}.size_bytes();
}
std::size_t bytes_of(std::span<const int> dead_end) { return kDeadEndOverhead + dead_end.size_bytes(); }

}  // namespace

std::int64_t Cache::find_best(const Layout& layout, std::span<const double> losses, const Hints& hints,
                              Labels likely, bool scan, std::vector<Handle>& best) {
  best.clear();
  double least = kInfinity;
  std::int64_t work = 0;
  const auto consider = [&](Handle solution) {
    work += layout.groups() + 4;
    const double loss = total_score(layout, losses, solution->labels);
    if (loss == kInfinity || loss > least * (1 + kTolerance)) return;
    if (loss * (1 + kTolerance) < least) best.clear();
    least = std::min(least, loss);
    if (std::ranges::find(best, solution) == best.end()) best.push_back(solution);
  };
  for (const std::uint64_t hint : hints) {
    if (const auto found = by_hint_.find(hint); found != by_hint_.end()) consider(found->second);
  }
  if (const auto found = find(likely); found != solutions_.end()) consider(found);
  auto next = solutions_.begin();
  for (int scanned = 0; scan && scanned < kMostScanned && next != solutions_.end(); ++scanned)
    consider(next++);
  return work;
}

std::int64_t Cache::add(Labels labels, Entry entry, bool prune) {
  const auto solution = find_or_insert(labels);
  auto& entries = solution->entries;
  std::int64_t work = kWorkPerInsertion + std::ssize(entry.leads.values);
  Dominance dominance;
  for (std::size_t e = entries.size(); e-- > 0;) {
    if (entries[e].hints == entry.hints && entries[e].leads == entry.leads) {
      entry.margin = std::max(entry.margin, entries[e].margin);
      erase(solution, e);
      continue;
    }
    if (!prune || entries[e].margin > 0) continue;
    dominance.prepare(entries[e].leads, static_cast<int>(labels.size()));
    work += std::ssize(entry.leads.values);
    if (dominance.follows_from(entry.leads, work)) erase(solution, e);
  }
  if (entries.size() == kMostEntries) erase(solution, kMostEntries - 1);

  for (const std::uint64_t hint : entry.hints) by_hint_.insert_or_assign(hint, solution);
  bytes_ += bytes_of(entry);
  ++entries_;
  entries.push_back(std::move(entry));
  touch(solution, entries.size() - 1);
  return work;
}

void Cache::merge(const Cache& other) {
  std::for_each(other.solutions_.rbegin(), other.solutions_.rend(), [&](const Solution& solution) {
    std::for_each(solution.entries.rbegin(), solution.entries.rend(),
                  [&](const Entry& entry) { add(solution.labels, entry, false); });
  });
  for (const std::vector<int>& variables : other.dead_ends_) add_dead_end(variables);
}

void Cache::touch(Handle solution, std::size_t entry) {
  solutions_.splice(solutions_.begin(), solutions_, solution);
  const auto moved = solution->entries.begin() + static_cast<std::ptrdiff_t>(entry);
  std::rotate(solution->entries.begin(), moved, moved + 1);
}

bool Cache::forbids_dead_end(Objective scores, std::int64_t& work) const {
  return std::ranges::any_of(dead_ends_, [&](const std::vector<int>& variables) {
    return std::ranges::all_of(variables, [&](int j) {
      ++work;
      return scores[j] == kForbidden;
    });
  });
}

void Cache::add_dead_end(std::vector<int> variables) {
  if (std::ranges::find(dead_ends_, variables) != dead_ends_.end()) return;
  if (dead_ends_.size() == kMostDeadEnds) drop_oldest_dead_end();
  bytes_ += bytes_of(variables);
  dead_ends_.push_back(std::move(variables));
}

void Cache::shrink_to(std::size_t bytes) {
  while (bytes_ > bytes && !solutions_.empty()) {
    const auto last = std::prev(solutions_.end());
    erase(last, last->entries.size() - 1);
    if (!last->entries.empty()) continue;
    const auto [first, end] = by_labels_.equal_range(hash_of(last->labels));
    by_labels_.erase(std::find_if(first, end, [&](const auto& item) { return item.second == last; }));
    bytes_ -= bytes_of(*last);
    solutions_.pop_back();
  }
  while (bytes_ > bytes) drop_oldest_dead_end();
}

Cache::Handle Cache::find(Labels labels) {
  for (auto [next, end] = by_labels_.equal_range(hash_of(labels)); next != end; ++next) {
    if (std::ranges::equal(next->second->labels, labels)) return next->second;
  }
  return solutions_.end();
}

Cache::Handle Cache::find_or_insert(Labels labels) {
  if (const auto found = find(labels); found != solutions_.end()) return found;
  solutions_.push_front({{labels.begin(), labels.end()}, {}});
  by_labels_.emplace(hash_of(labels), solutions_.begin());
  bytes_ += bytes_of(solutions_.front());
  return solutions_.begin();
}

void Cache::erase(Handle solution, std::size_t entry) {
  const auto doomed = solution->entries.begin() + static_cast<std::ptrdiff_t>(entry);
  for (const std::uint64_t hint : doomed->hints) {
    const auto found = by_hint_.find(hint);
    if (found != by_hint_.end() && found->second == solution) by_hint_.erase(found);
  }
  bytes_ -= bytes_of(*doomed);
  --entries_;
  solution->entries.erase(doomed);
}

void Cache::drop_oldest_dead_end() {
  bytes_ -= bytes_of(dead_ends_.front());
  dead_ends_.erase(dead_ends_.begin());
}

}  // namespace amortix::detail
