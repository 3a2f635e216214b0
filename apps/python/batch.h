// Padded arrays as problems, and answers as padded arrays.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "apps/python/bindings.h"

namespace amortix::python {

/// A C-contiguous buffer from a dict, or none. It is indexed by its leading axes.
class Array {
 public:
  Array(const py::dict& arrays, const char* key);

  explicit operator bool() const { return info_.ptr != nullptr; }
  [[nodiscard]] int size(int axis) const { return *this ? static_cast<int>(info_.shape.at(axis)) : 0; }

  /// The start of one problem's part. An array with one such part serves all problems.
  template <class Value>
  [[nodiscard]] Value* of(std::size_t problem) const {
    if (!*this) return nullptr;
    return static_cast<Value*>(info_.ptr) + (info_.shape[0] == 1 ? 0 : problem * part_);
  }

  /// `count` floats or doubles of one problem, from `first`.
  [[nodiscard]] Scores scores(std::size_t problem, std::size_t first, std::size_t count) const {
    if (info_.itemsize == sizeof(float)) return std::span{of<const float>(problem) + first, count};
    return std::span{of<const double>(problem) + first, count};
  }

  [[nodiscard]] Scores rows(std::size_t problem, std::size_t first, std::size_t count) const {
    return scores(problem, first * size(2), count * size(2));
  }

  /// Starts to fetch the first values of a problem. Padding keeps the processor from foreseeing them.
  [[gnu::always_inline]] void prefetch(std::size_t problem, std::size_t count) const {
    constexpr std::size_t kLine = 64, kMostBytes = 2048;
    for (std::size_t i = 0; i < std::min(count * info_.itemsize, kMostBytes); i += kLine)
      __builtin_prefetch(static_cast<const char*>(info_.ptr) + problem * part_ * info_.itemsize + i);
  }

  [[nodiscard]] std::size_t part() const { return part_; }

 private:
  py::buffer_info info_;
  std::size_t part_ = 0;
};

/// Where a problem's items and pairs stand in the padded arrays.
struct Places {
  std::vector<int> items;
  std::vector<int> pairs;
  std::vector<int> ends;      ///< The head and tail of each pair, as the problem counts them.
  std::vector<int> index_of;  ///< By place; −1 for padding.
};

class Batch {
 public:
  explicit Batch(const py::dict& arrays);

  [[nodiscard]] std::size_t size() const { return scores_.size(0); }

  [[gnu::always_inline]] void prefetch(std::size_t index) const {
    scores_.prefetch(index, lengths_ ? length(index) * scores_.size(2) : scores_.part());
    spans_.prefetch(index, 1);
    pairs_.prefetch(index, 1);
    pair_scores_.prefetch(index, std::min<std::size_t>(pair_scores_.part(), 64));
  }

  void read(std::size_t index, Places& places, EntityRelation::Problem& problem) const;
  void read(std::size_t index, Places& places, SemanticRoles::Problem& problem) const;
  void read(std::size_t index, Places& places, Sequence::Problem& problem) const;
  void read(std::size_t index, Places& places, Model::Problem& problem) const;

 private:
  [[nodiscard]] int length(std::size_t index) const;
  void find_items(std::size_t index, Places& places) const;
  void find_pairs(std::size_t index, Places& places) const;

  Array scores_, lengths_, mask_, spans_, pair_scores_, pairs_, pair_mask_;
};

/// Fills the arrays in `answers`. With `best`, they have that many rows for each problem.
void solve_batch(Session& session, const Task& task, const py::dict& problems, const py::dict& answers,
                 int best);

std::vector<std::optional<std::vector<std::string>>> find_conflicts(Session& session, const Task& task,
                                                                    const py::dict& problems);

}  // namespace amortix::python
