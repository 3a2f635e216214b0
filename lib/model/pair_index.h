#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "model/problem_data.h"

namespace amortix::detail {

/// Finds a listed pair by its items. Most problems list their pairs in order, which is an index already. The
/// others get a flat table with linear probing, which needs no allocation from one problem to the next.
class PairIndex {
 public:
  /// Indexes pairs of the items below `items`. Returns the index of a pair that is out of range or
  /// listed twice, or −1.
  int assign(std::size_t items, std::span<const Pair> pairs) {
    pairs_ = pairs;
    items_ = items;
    bool in_order = true;
    for (std::int64_t last = -1; const Pair& pair : pairs) {
      if (std::max<unsigned>(pair.head, pair.tail) >= items) return static_cast<int>(&pair - pairs.data());
      in_order &= std::exchange(last, key_of(pair)) < key_of(pair);
    }
    slots_.clear();
    return in_order ? -1 : fill_table();
  }

  /// −1 if the pair is not listed.
  [[nodiscard]] int find(int head, int tail) const {
    // This is the pair's place in the usual list, which has all pairs of two different items in order.
    const std::size_t usual = head * (items_ - 1) + tail - (tail > head ? 1 : 0);
    if (usual < pairs_.size() && key_of(pairs_[usual]) == key_of({head, tail}))
      return static_cast<int>(usual);
    return search(key_of({head, tail}));
  }

 private:
  [[nodiscard]] int search(std::int64_t key) const {
    if (!slots_.empty()) return slots_[slot_of(key)];
    const auto found = std::ranges::lower_bound(pairs_, key, {}, key_of);
    return found != pairs_.end() && key_of(*found) == key ? static_cast<int>(found - pairs_.begin()) : -1;
  }

  static std::int64_t key_of(Pair pair) { return (std::int64_t{pair.head} << 32U) + pair.tail; }

  int fill_table() {
    slots_.assign(std::bit_ceil(2 * pairs_.size()), -1);
    for (int index = 0; const Pair pair : pairs_) {
      int& slot = slots_[slot_of(key_of(pair))];
      if (slot >= 0) return index;
      slot = index++;
    }
    return -1;
  }

  /// The slot that holds the key, or else the free one where it belongs.
  [[nodiscard]] std::size_t slot_of(std::int64_t key) const {
    constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
    std::size_t at = key * kGoldenRatio >> std::countl_zero(slots_.size() - 1);
    while (slots_[at] >= 0 && key_of(pairs_[slots_[at]]) != key) at = (at + 1) & (slots_.size() - 1);
    return at;
  }

  std::span<const Pair> pairs_;
  std::size_t items_ = 0;
  std::vector<int> slots_;
};

}  // namespace amortix::detail
