// Inside the library every variable belongs to exactly one one-of group, so a solution is a label
// for each group, and a variable is fixed at 0 by giving it the score `kForbidden`.
#pragma once

#include <algorithm>
#include <limits>
#include <span>
#include <vector>

#include "amortix/scores.h"

namespace amortix::detail {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// A labelling's *loss* is how far its score trails the unconstrained argmax. `optimal` allows it
/// to miss the optimum by this share of its loss, which no constant and no unused mask affects.
inline constexpr double kTolerance = 1e-9;

/// A label that trails by less is no mask, and costs the other scores under 1e-7.
inline constexpr double kSmallestMask = 100;

/// One label for each group.
using Labels = std::span<const int>;

/// One score for each variable: finite, or `kForbidden`.
using Objective = std::span<const double>;

/// Where each group's variables lie in a flat array.
class Layout {
 public:
  /// Consecutive groups of one size.
  struct Run {
    int groups;
    int size;
    bool operator==(const Run&) const = default;
  };

  void clear() {
    groups_ = 0;
    runs_.clear();
  }

  /// Appends `count` groups of `size` labels.
  void add(int count, int size) {
    if (count == 0) return;
    if (runs_.empty() || runs_.back().size != size) runs_.push_back({0, size});
    runs_.back().groups += count;
    if (std::ssize(starts_) <= groups_ + count) starts_.resize(groups_ + count + 1);
    int* next = &starts_[groups_];
    for (int i = 1, start = *next; i <= count; ++i) next[i] = start += size;
    groups_ += count;
  }

  [[nodiscard]] std::span<const Run> runs() const { return runs_; }
  [[nodiscard]] int groups() const { return groups_; }
  [[nodiscard]] int variables() const { return starts_[groups_]; }
  [[nodiscard]] int size(int group) const { return starts_[group + 1] - starts_[group]; }
  [[nodiscard]] int variable(int group, int label) const { return starts_[group] + label; }
  [[nodiscard]] std::span<const int> starts() const { return std::span{starts_}.first(groups_ + 1); }

  /// The part of a flat array that belongs to `group`.
  template <class Array>
  [[nodiscard]] auto of(Array& values, int group) const {
    return std::span{values}.subspan(starts_[group], size(group));
  }

  bool operator==(const Layout& other) const { return runs_ == other.runs_; }

 private:
  std::vector<Run> runs_;
  std::vector<int> starts_{0};  // it never shrinks
  int groups_ = 0;
};

}  // namespace amortix::detail
