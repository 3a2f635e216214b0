#pragma once

#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

namespace amortix::detail {

/// Many short lists in one array, such as the rows of a sparse matrix.
template <class Item>
class Lists {
 public:
  // A list is written by adding its items and then closing it.
  void add(const Item& item) { items_.push_back(item); }
  std::span<Item> close() {
    starts_.push_back(items_.size());
    return std::span{items_}.subspan(starts_[starts_.size() - 2]);
  }

  [[nodiscard]] int size() const { return static_cast<int>(starts_.size()) - 1; }
  [[nodiscard]] std::span<const Item> operator[](int list) const {
    return {items_.data() + starts_[list], starts_[list + 1] - starts_[list]};
  }

  [[nodiscard]] std::size_t items() const { return items_.size(); }
  [[nodiscard]] std::size_t bytes() const {
    return items_.capacity() * sizeof(Item) + starts_.capacity() * sizeof(std::size_t);
  }

  /// Each item moves to the list that its `index` names, and its `index` then names the list that it came
  /// from.
  [[nodiscard]] Lists transposed(int lists) const {
    Lists result;
    result.starts_.assign(lists + 1, 0);
    for (const Item& item : items_) ++result.starts_[item.index];
    std::partial_sum(result.starts_.begin(), result.starts_.end(), result.starts_.begin());
    result.items_.resize(items_.size());
    for (int list = size() - 1; list >= 0; --list) {
      for (const Item& item : (*this)[list])
        (result.items_[--result.starts_[item.index]] = item).index = list;
    }
    return result;
  }

 private:
  std::vector<Item> items_;
  std::vector<std::size_t> starts_{0};
};

}  // namespace amortix::detail
