#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace amortix::detail {

/// Finds a listed pair by its entities. It is refilled for every sentence, so it is a flat table
/// with linear probing: no allocation, and memory in step with the pairs.
class PairIndex {
 public:
  void reset(std::size_t pairs) {
    const std::size_t size = std::bit_ceil(2 * pairs + 2);
    shift_ = 64 - std::countr_zero(size);
    slots_.assign(size, -1);
    keys_.resize(pairs);
  }

  /// Returns the index under which (head, tail) was first inserted.
  int insert(int head, int tail, int index) {
    keys_[index] = key(head, tail);
    int& slot = slots_[place(keys_[index])];
    if (slot < 0) slot = index;
    return slot;
  }

  /// −1 if the pair is not listed.
  [[nodiscard]] int find(int head, int tail) const { return slots_[place(key(head, tail))]; }

 private:
  static std::uint64_t key(std::uint64_t head, std::uint64_t tail) { return head << 32U | tail; }

  [[nodiscard]] std::size_t place(std::uint64_t key) const {
    constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
    std::size_t at = key * kGoldenRatio >> shift_;
    while (slots_[at] >= 0 && keys_[slots_[at]] != key) at = (at + 1) & (slots_.size() - 1);
    return at;
  }

  std::vector<int> slots_;
  std::vector<std::uint64_t> keys_;
  int shift_ = 0;
};

}  // namespace amortix::detail
