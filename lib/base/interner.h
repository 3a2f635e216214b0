#pragma once

#include <algorithm>
#include <bit>
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "base/hash.h"

namespace amortix::detail {

/// Numbers the distinct keys that it is given, from 0. A key is a list of characters or of whole numbers. The
/// table is flat, with linear probing, and needs no allocation from one problem to the next.
template <class Item>
class Interner {
 public:
  using Key = std::span<const Item>;

  struct Numbered {
    int number;
    bool is_new;
  };

  /// A key is written piece by piece, and then closed.
  void push(Item item) { items_.push_back(item); }
  void push(Key items) { items_.insert(items_.end(), items.begin(), items.end()); }

  Numbered close() {
    int& slot = slot_for(Key{items_}.subspan(starts_.back()));
    if (slot < 0) return enter(slot);
    items_.resize(starts_.back());
    return {slot, false};
  }

  /// Takes a whole key. No other may be half written.
  Numbered add(Key key) {
    assert(items_.size() == starts_.back());
    int& slot = slot_for(key);
    if (slot >= 0) return {slot, false};
    push(key);
    return enter(slot);
  }

  /// Returns −1 for an unknown key.
  [[nodiscard]] int find(Key key) const { return slots_.empty() ? -1 : slots_[slot_of(key)]; }

  [[nodiscard]] int size() const { return static_cast<int>(starts_.size()) - 1; }
  [[nodiscard]] Key operator[](int number) const {
    return Key{items_}.subspan(starts_[number], starts_[number + 1] - starts_[number]);
  }

  void clear() {
    items_.clear();
    starts_.resize(1);
    slots_.clear();
  }

  /// Forgets the keys too, but keeps a table for about as many.
  void clear_for_as_many() {
    const std::size_t slots = std::cmp_less(slots_.size(), 32 * (size() + 1)) ? slots_.size() : 0;
    clear();
    slots_.assign(slots, -1);
  }

 private:
  int& slot_for(Key key) {
    if (std::ssize(slots_) <= 2 * size()) grow();
    return slots_[slot_of(key)];
  }

  Numbered enter(int& slot) {
    slot = size();
    starts_.push_back(items_.size());
    return {slot, true};
  }

  [[nodiscard]] static std::uint64_t hash(Key key) {
    constexpr std::size_t kMostMixed = 12;  // A longer key is hashed sooner by `hash_of`.
    if constexpr (sizeof(Item) >= sizeof(int)) {
      if (key.size() <= kMostMixed) {
        using Bits = std::conditional_t<sizeof(Item) == sizeof(int), std::uint32_t, std::uint64_t>;
        std::uint64_t sum = 1;
        for (const Item item : key) sum = mixed(sum, std::bit_cast<Bits>(item));
        return sizeof(Item) == sizeof(int) ? sum : mixed(sum, 0);  // The last item's top bits must count too.
      }
    }
    return hash_of(key);
  }

  /// The slot that holds the key, or else the free one where it belongs.
  [[nodiscard]] std::size_t slot_of(Key key) const {
    for (std::size_t at = hash(key) >> 32U;; ++at) {
      const int number = slots_[at &= slots_.size() - 1];
      if (number < 0 || std::ranges::equal((*this)[number], key)) return at;
    }
  }

  void grow() {
    constexpr std::size_t kFewestSlots = 32;
    slots_.assign(std::max(kFewestSlots, 4 * slots_.size()), -1);
    for (int number = 0; number < size(); ++number) slots_[slot_of((*this)[number])] = number;
  }

  std::vector<Item> items_;
  std::vector<std::size_t> starts_{0};
  std::vector<int> slots_;
};

}  // namespace amortix::detail
