// What a tree search knows about the losses at a node. A label's *loss* is how far it trails its group's
// best, and a labelling's is the sum over its labels.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "search/propagation.h"

namespace amortix::detail {

/// Splits a node in two: the variable's label is chosen on the first side, and struck out on the second.
struct Decision {
  int variable = -1;  ///< It is −1 where the search splits by the loss instead.
};

class Bound {
 public:
  enum class State {
    unfinished,  ///< Another call of `raise` may give more.
    open,        ///< The node needs a branch.
    labelled,    ///< The preferred labels may be the node's optimum.
    abandoned,   ///< The problem is too large for this kind of bound.
  };

  explicit Bound(const Layout& layout) : excess(layout.variables()), preferred(layout.groups()) {}
  virtual ~Bound() = default;

  /// Takes the rows from `first` on, which the search has found and which hold for the whole class.
  virtual void add_rows(const Rows& /*rows*/, int /*first*/) {}

  /// Begins a problem. `losses` must outlive the problem.
  virtual void start(std::span<const double> losses) = 0;

  /// Sets the four public members for the allowed labels. It may stop as soon as `value` reaches `cutoff`,
  /// which is finite, and then sets nothing else.
  virtual State raise(const Propagation& domains, double cutoff) = 0;

  /// A branch on an allowed variable of a group that has others; none if it has no opinion.
  [[nodiscard]] virtual std::optional<Decision> decide(const Propagation& /*domains*/) {
    return std::nullopt;
  }

  // The search takes the first side of a decision, or returns to take the second. `depth` counts the
  // decisions before it whose second sides are still to come.
  virtual void descend(std::size_t /*depth*/, const Decision& /*decision*/) {}
  virtual void turn(std::size_t /*depth*/) {}

  /// What a labelling loses beyond its labels' own losses.
  [[nodiscard]] virtual double joint_loss(Labels /*labels*/) { return 0; }

  [[nodiscard]] virtual std::size_t bytes() const { return excess.size() * sizeof(double); }

  /// No feasible labelling of allowed labels loses less than `value`, and none that has the variable j loses
  /// less than `value + excess[j]`. Rounding is allowed for.
  double value = 0;
  std::vector<double> excess;
  std::vector<int> preferred;  ///< It has an allowed variable for each group.
  std::int64_t work = 0;       ///< It only grows, until the search takes it.
};

/// Sets `excess` and `preferred` of one group from a number for each variable, and returns the least number.
inline double measure_from_least(std::span<const int> allowed, std::span<const double> numbers,
                                 std::span<double> excess, int& preferred) {
  int best = allowed[0];
  double least = numbers[best];
  for (const int j : allowed.subspan(1)) {
    best = numbers[j] < least ? j : best;
    least = std::min(least, numbers[j]);
  }
  for (const int j : allowed) excess[j] = numbers[j] - least;
  preferred = best;
  return least;
}

}  // namespace amortix::detail
