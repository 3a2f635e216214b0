#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "model/problem_data.h"

namespace amortix::detail {

/// Finds a listed pair by its items. Most problems list their pairs in order, which is an index already. The
/// others get a flat table with linear probing, which needs no allocation from one problem to the next.
class PairIndex {
 public:
  /// Indexes pairs of the items below `items`. Returns the index of a pair that is out of range or
  /// listed twice, or −1.
  int assign(std::size_t items, const Items& given) {
    pairs_ = given.pairs;
    items_ = items;
    slots_.clear();
    if (pairs_.empty() || given.largest_index < items) return given.has_pairs_in_order ? -1 : fill_table();
    const auto is_outside = [items](Pair pair) { return std::max<unsigned>(pair.head, pair.tail) >= items; };
    return static_cast<int>(std::ranges::find_if(pairs_, is_outside) - pairs_.begin());
  }

  /// −1 if the pair is not listed.
  [[nodiscard]] int find(int head, int tail) const {
    // This is the pair's place in the usual list, which has all pairs of two different items in order.
    const std::size_t usual = head * (items_ - 1) + tail - (tail > head ? 1 : 0);
    const std::int64_t key = Pair{head, tail}.key();
    return usual < pairs_.size() && pairs_[usual].key() == key ? static_cast<int>(usual) : search(key);
  }

 private:
  [[nodiscard, gnu::noinline]] int search(std::int64_t key) const {
    if (!slots_.empty()) return slots_[slot_of(key)];
    const auto found = std::ranges::lower_bound(pairs_, key, {}, &Pair::key);
    return found != pairs_.end() && found->key() == key ? static_cast<int>(found - pairs_.begin()) : -1;
  }

  int fill_table() {
    slots_.assign(std::bit_ceil(2 * pairs_.size()), -1);
    for (int index = 0; const Pair pair : pairs_) {
      int& slot = slots_[slot_of(pair.key())];
      if (slot >= 0) return index;
      slot = index++;
    }
    return -1;
  }

  /// The slot that holds the key, or else the free one where it belongs.
  [[nodiscard]] std::size_t slot_of(std::int64_t key) const {
    constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
    std::size_t at = key * kGoldenRatio >> std::countl_zero(slots_.size() - 1);
    while (slots_[at] >= 0 && pairs_[slots_[at]].key() != key) at = (at + 1) & (slots_.size() - 1);
    return at;
  }

  std::span<const Pair> pairs_;
  std::size_t items_ = 0;
  std::vector<int> slots_;
};

}  // namespace amortix::detail
