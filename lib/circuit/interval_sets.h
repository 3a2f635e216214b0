#pragma once

#include <array>
#include <cstdint>
#include <memory_resource>
#include <utility>
#include <vector>

#include "base/hash.h"
#include "circuit/diagram.h"

namespace amortix::detail {

/// The sums from `least` to `most`, and the node that they all lead to.
struct Interval {
  std::int64_t least;
  std::int64_t most;
  Node node;
};

/// Many sets of disjoint intervals, in one array. Most sets have one or two, and a few have thousands. Each
/// is a treap, which takes half the memory of a `std::map`, and no allocation of its own.
class IntervalSets {
 public:
  /// The index of a set's top item, counted from 1. An empty set is 0.
  using Set = std::uint32_t;

  explicit IntervalSets(std::pmr::memory_resource& memory) : items_{&memory} {}

  /// Null if no interval of the set holds `sum`.
  [[nodiscard]] const Interval* find(Set set, std::int64_t sum) {
    for (; set != 0; ++steps_) {
      const Item& item = items_[set - 1];
      if (item.interval.least <= sum && sum <= item.interval.most) return &item.interval;
      set = item.below[sum > item.interval.most ? 1 : 0];
    }
    return nullptr;
  }

  void insert(Set& set, const Interval& interval) {
    Item& added = items_.emplace_back(Item{interval, {0, 0}});
    const auto index = static_cast<Set>(items_.size());
    const auto side_of = [&](Set other) { return interval.least > items_[other - 1].interval.least ? 1 : 0; };
    Set* place = &set;
    while (*place != 0 && priority(*place) > priority(index))
      place = &items_[*place - 1].below[side_of(*place)];

    // The new item takes that place, and what was there is split to its two sides.
    std::array<Set*, 2> ends{&added.below[0], &added.below[1]};
    for (Set rest = std::exchange(*place, index); rest != 0;) {
      const int side = side_of(rest);
      *ends[1 - side] = rest;
      ends[1 - side] = &items_[rest - 1].below[side];
      rest = std::exchange(*ends[1 - side], 0);
    }
  }

  /// The work of the searches since the last call. A step costs more once the sets outgrow the processor's
  /// cache.
  [[nodiscard]] std::int64_t take_work() {
    constexpr std::size_t kItemsInCache = 1U << 15U;
    constexpr std::int64_t kWorkPerStep = 8, kWorkPerDistantStep = 20;
    return std::exchange(steps_, 0) * (items_.size() < kItemsInCache ? kWorkPerStep : kWorkPerDistantStep);
  }

  /// Ends every set, and keeps the memory.
  void clear() { items_.clear(); }

 private:
  struct Item {
    Interval interval;
    std::array<Set, 2> below;  // These are the sets of the lower and the higher intervals.
  };

  static std::uint64_t priority(Set index) { return mixed(mixed(0, index), 0); }

  std::pmr::vector<Item> items_;
  std::int64_t steps_ = 0;
};

}  // namespace amortix::detail
