#include "solver/classes.h"

#include <algorithm>

namespace amortix::detail {
namespace {

constexpr std::size_t kDefaultMemory = std::size_t{64} << 20U;
constexpr std::size_t kMemberOverhead = 400;

/// The item under `hash` whose value satisfies `matches`. A hash alone never decides.
template <class Map, class Matches>
auto find_in(Map& map, std::uint64_t hash, const Matches& matches) {
  const auto [first, last] = map.equal_range(hash);
  const auto found = std::find_if(first, last, [&](const auto& item) { return matches(item.second); });
  return found == last ? map.end() : found;
}

}  // namespace

Classes::Classes(const Options& options, Probe* probe)
    : options_{options}, probe_{probe}, limit_{options.cache_memory.value_or(kDefaultMemory)} {}

Oracle& Classes::oracle(Structure structure, std::string_view kind) {
  const std::uint64_t hash = structure.hash();
  const auto known =
      find_in(members_, hash, [&](const auto& item) { return item.second->structure == structure; });
  if (known != members_.end()) {
    use(known->second.first);
    return known->second.second->oracle;
  }
  auto [ordered, renaming] = canonical(structure);
  const auto slot = find_or_add(std::move(ordered), kind);
  Member& member = slot->members.emplace_back(std::move(structure), slot->item, std::move(renaming));
  slot->member_bytes += kMemberOverhead + member.structure.bytes() + member.oracle.bytes();
  members_.emplace(hash, std::pair{slot, &member});
  return member.oracle;
}

Oracle& Classes::oracle(const std::shared_ptr<const UserComponent>& component) {
  auto known = users_.find(component.get());
  if (known == users_.end()) {
    slots_.emplace_front(std::in_place, component, options_, probe_);
    known = users_.emplace(component.get(), slots_.begin()).first;
  }
  use(known->second);
  return known->second->item.oracle();
}

void Classes::merge(Structure structure, std::string_view kind, const Cache& cache) {
  const auto slot = find_or_add(std::move(structure), kind);
  slot->item.cache().merge(cache);
  recount(*slot);
  if (!options_.cache_memory) limit_ = std::max(limit_, bytes_);
}

Classes::Handle Classes::find_or_add(Structure canonical, std::string_view kind) {
  const std::uint64_t hash = canonical.hash();
  auto known = find_in(classes_, hash, [&](Handle slot) { return slot->item.structure() == canonical; });
  if (known == classes_.end()) {
    slots_.emplace_front(std::in_place, std::move(canonical), kind, options_, probe_);
    known = classes_.emplace(hash, slots_.begin());
  }
  use(known->second);
  return known->second;
}

void Classes::use(Handle slot) {
  slots_.splice(slots_.begin(), slots_, slot);
  slot->in_use = true;
}

void Classes::trim() {
  for (auto slot = slots_.begin(); slot != slots_.end() && slot->in_use; ++slot) {
    slot->in_use = false;
    recount(*slot);
  }
  while (bytes_ > limit_) {
    const auto last = std::prev(slots_.end());
    const std::size_t excess = bytes_ - limit_;
    Cache& cache = last->item.cache();
    if (last->member_bytes > cache.bytes()) {
      forget_members(last);
    } else if (cache.bytes() >= excess) {
      cache.shrink_to(cache.bytes() - excess);
    } else {
      evict(last);
      continue;
    }
    recount(*last);
  }
}

std::vector<const Class*> Classes::list() const {
  std::vector<const Class*> classes(slots_.size());
  std::ranges::transform(slots_, classes.rbegin(), [](const Slot& slot) { return &slot.item; });
  return classes;
}

void Classes::report(Statistics& statistics) const {
  for (const Slot& slot : slots_) {
    statistics.caches.push_back(slot.item.statistics());
    statistics.caches.back().bytes += slot.member_bytes;
  }
  std::ranges::stable_sort(statistics.caches, std::greater{}, &CacheStatistics::queries);
  if (!evicted_.kind.empty()) statistics.caches.push_back(evicted_);
  for (const CacheStatistics& cache : statistics.caches) statistics.solver_calls += cache.solver_calls;
}

void Classes::recount(Slot& slot) {
  bytes_ -= slot.bytes;
  slot.bytes = slot.item.bytes() + slot.member_bytes;
  bytes_ += slot.bytes;
}

void Classes::forget_members(Handle slot) {
  for (const Member& member : slot->members) {
    members_.erase(
        find_in(members_, member.structure.hash(), [&](const auto& item) { return item.second == &member; }));
  }
  slot->members.clear();
  slot->member_bytes = 0;
}

void Classes::evict(Handle slot) {
  evicted_.kind = "evicted";
  slot->item.add_traffic(evicted_);
  forget_members(slot);
  if (users_.erase(slot->item.user()) == 0) {
    classes_.erase(
        find_in(classes_, slot->item.structure().hash(), [&](Handle other) { return other == slot; }));
  }
  bytes_ -= slot->bytes;
  slots_.erase(slot);
}

}  // namespace amortix::detail
