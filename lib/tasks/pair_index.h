#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace amortix::detail {

/// Finds a listed pair by its entities. It is refilled for every sentence, so it is a flat table
/// with linear probing: no allocation, and memory in step with the pairs. Where most pairs are listed, each
/// has a place of its own.
class PairIndex {
 public:
  void reset(std::size_t entities, std::size_t pairs) {
    const std::size_t size = std::bit_ceil(2 * pairs + 2);
    side_ = entities * entities <= 2 * size ? entities : 0;
    shift_ = 64 - std::countr_zero(size);
    slots_.assign(side_ > 0 ? side_ * side_ : size, -1);
    if (side_ == 0) keys_.resize(pairs);
  }

  /// Returns the index under which (head, tail) was first inserted.
  int insert(int head, int tail, int index) {
    if (side_ == 0) keys_[index] = key(head, tail);
    int& slot = slots_[place(head, tail)];
    if (slot < 0) slot = index;
    return slot;
  }

  /// −1 if the pair is not listed.
  [[nodiscard]] int find(int head, int tail) const { return slots_[place(head, tail)]; }

 private:
  static std::uint64_t key(std::uint64_t head, std::uint64_t tail) { return head << 32U | tail; }

  [[nodiscard]] std::size_t place(int head, int tail) const {
    if (side_ > 0) return head * side_ + tail;
    const std::uint64_t key = PairIndex::key(head, tail);
    constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
    std::size_t at = key * kGoldenRatio >> shift_;
    while (slots_[at] >= 0 && keys_[slots_[at]] != key) at = (at + 1) & (slots_.size() - 1);
    return at;
  }

  std::vector<int> slots_;
  std::vector<std::uint64_t> keys_;
  std::size_t side_ = 0;  // of the square of places; 0 if they are hashed
  int shift_ = 0;
};

}  // namespace amortix::detail
