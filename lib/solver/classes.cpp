#include "solver/classes.h"

#include <algorithm>

#include "search/split.h"
#include "search/strategy.h"

namespace amortix::detail {
namespace {

constexpr std::size_t kMemberOverhead = 400;

// A tiny class can be compiled in this much, whatever the limit.
constexpr std::size_t kLeastFreeMemory = std::size_t{256} << 10U;

constexpr std::size_t kMostKnownModels = 256;

// Listing a model's rows and putting them in canonical order costs about this much for each of its variables.
constexpr std::int64_t kWorkPerClassifiedVariable = 1000;

/// The item under `hash` whose value satisfies `matches`. A hash alone never decides.
template <class Map, class Matches>
auto find_in(Map& map, std::uint64_t hash, const Matches& matches) {
  const auto [first, last] = map.equal_range(hash);
  const auto found = std::find_if(first, last, [&](const auto& item) { return matches(item.second); });
  return found == last ? map.end() : found;
}

}  // namespace

Classes::Classes(const Options& options, Probe* probe, SharedDiagrams* shared)
    : options_{options},
      probe_{probe},
      limit_{options.cache_memory.value_or(kDefaultCacheMemory)},
      setting_{{}, [this] { return free_memory(); }, shared} {}

Oracle& Classes::oracle(Structure structure, std::string_view kind) {
  return member_for(std::move(structure), kind).second->oracle;
}

std::pair<Classes::Handle, Classes::Member*> Classes::member_for(Structure structure, std::string_view kind) {
  const std::uint64_t hash = structure.hash();
  const auto known =
      find_in(members_, hash, [&](const auto& item) { return item.second->structure == structure; });
  if (known != members_.end()) {
    use(known->second.first);
    return known->second;
  }
  auto [ordered, renaming] = canonical(structure);
  const auto slot = find_or_add(std::move(ordered), kind);
  if (slot->members.empty()) slot->item.compiler().suggest_order(renaming.former_order());
  Member& member = slot->members.emplace_back(std::move(structure), slot->item, std::move(renaming));
  slot->member_bytes += kMemberOverhead + member.structure.bytes() + member.oracle.bytes();
  return members_.emplace(hash, std::pair{slot, &member})->second;
}

Oracle& Classes::oracle(const std::shared_ptr<const UserComponent>& component) {
  auto known = users_.find(component.get());
  if (known == users_.end()) {
    slots_.emplace_front(std::in_place, component, options_, setting_, probe_);
    known = users_.emplace(component.get(), slots_.begin()).first;
  }
  use(known->second);
  return known->second->item;
}

Classes::KnownModel& Classes::known(const Instance& instance) {
  if (models_.size() > kMostKnownModels) models_.clear();
  return models_[instance.preset_owner];
}

/// Whether a class that may be the model's has been loaded, or compiled by another thread, since the last
/// call.
bool Classes::has_news_for(KnownModel& model, const Layout& layout) const {
  const std::int64_t news =
      std::ssize(loaded_) + (setting_.shared != nullptr ? setting_.shared->offers() : 0);
  if (std::exchange(model.news_seen, news) == news) return false;
  return loaded_.contains(shape_of(layout)) ||
         (setting_.shared != nullptr && setting_.shared->has(shape_of(layout)));
}

Oracle* Classes::compiled_model(const Instance& instance, const Deadline& deadline) {
  KnownModel& model = known(instance);
  if (model.member == nullptr) {
    const std::int64_t work = kWorkPerClassifiedVariable * instance.layout.variables();
    const bool goes_whole = split_for(instance.plan, options_) == Split::whole;
    if (!has_news_for(model, instance.layout) && !goes_whole &&
        model.demand.allowance(setting_.forecast) < work)
      return nullptr;
    std::optional<Structure> structure = whole_structure(instance, deadline);
    if (!structure) return nullptr;
    std::tie(model.slot, model.member) = member_for(std::move(*structure), "whole");
  }
  use(model.slot);
  Class& own = model.slot->item;
  own.compiler().charge(std::exchange(model.demand, {}));
  own.compiler().compile_if_due(deadline);
  return own.bypasses_cache() ? &model.member->oracle : nullptr;
}

void Classes::charge_model(const Instance& instance, std::int64_t work, std::int64_t queries) {
  known(instance).demand.add({work, queries, setting_.forecast.problem});
}

std::shared_ptr<const Lanes> Classes::solve_in_lanes(const Instance& instance,
                                                     std::span<const Objective> objectives) {
  const auto [demand, slot, member, news_seen] = known(instance);
  if (member == nullptr || !slot->item.bypasses_cache()) return nullptr;
  if (!member->lanes) {
    const Class& own = slot->item;
    const std::size_t bytes = Lanes::bytes_for(*own.diagram(), instance.layout);
    if (bytes > limit_ - std::min(limit_, slot->bytes)) return nullptr;
    slot->member_bytes += bytes;
    member->lanes =
        std::make_shared<Lanes>(own.structure(), *own.diagram(), instance.layout, member->oracle.renaming());
  }
  std::shared_ptr<Lanes> lanes = member->lanes;
  lanes->solve(objectives);
  slot->item.count_answers(lanes->settled());
  use(slot);
  trim();
  return lanes;
}

/// What is free of a limit that the user has set. Where a diagram is required, idle classes make room for it.
std::size_t Classes::free_memory() {
  if (!options_.cache_memory) return kDefaultCacheMemory;
  while (options_.oracle == BaseSolver::diagram && bytes_ > limit_ / 2 && !slots_.back().in_use)
    evict(std::prev(slots_.end()));
  return std::max(kLeastFreeMemory, limit_ - std::min(limit_, bytes_));
}

void Classes::merge(Structure structure, std::string_view kind, const Cache& cache,
                    std::shared_ptr<const Diagram> diagram) {
  const auto slot = find_or_add(std::move(structure), kind);
  slot->item.cache().merge(cache);
  if (diagram) loaded_.insert(shape_of(slot->item.structure().layout));
  forget_members(slot);  // Their lanes refer to a diagram that may now be replaced.
  slot->item.compiler().adopt(std::move(diagram));
  recount(*slot);
  if (!options_.cache_memory) limit_ = std::max(limit_, bytes_);
}

Classes::Handle Classes::find_or_add(Structure canonical, std::string_view kind) {
  const std::uint64_t hash = canonical.hash();
  auto known = find_in(classes_, hash, [&](Handle slot) { return slot->item.structure() == canonical; });
  if (known == classes_.end()) {
    slots_.emplace_front(std::in_place, std::move(canonical), kind, options_, setting_, probe_);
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
  std::size_t limit = limit_;
  for (auto slot = slots_.begin(); slot != slots_.end() && slot->in_use; ++slot) {
    slot->in_use = false;
    recount(*slot);
    // Full caches must not keep a class from being compiled, so they give up half of the memory for a while.
    const std::size_t wanted = slot->item.compiler().wanted_bytes();
    if (options_.cache_memory && wanted > 0 && wanted < limit_ / 2) limit = limit_ / 2;
  }
  while (bytes_ > limit) {
    const auto last = std::prev(slots_.end());
    const std::size_t excess = bytes_ - limit;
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
    CacheStatistics own = slot.item.statistics();
    own.bytes += slot.member_bytes;
    // A model's class may have been looked up, and never used.
    if (own.queries > 0 || own.compile_work > 0 || slot.members.empty() || own.nodes > 0 ||
        slot.item.cache().bytes() > 0)
      statistics.caches.push_back(std::move(own));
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
  for (auto& [preset, model] : models_) {
    if (model.member != nullptr && model.slot == slot) model.member = nullptr;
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
