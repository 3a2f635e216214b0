// Along one multiplier, L(λ) is convex and piecewise linear, with a breakpoint wherever a group
// changes its label. Its minimum lies where enough groups have changed to satisfy the row.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "model/rows.h"

namespace amortix::detail {

/// On an infeasible node the multipliers grow without end. This limit keeps their sums finite.
inline constexpr double kLongestStep = 1e220;

/// One row's part of the projected subgradient.
struct Pull {
  double direction;  ///< +1 to raise the multiplier and lower the activity, −1 for the reverse, or 0.
  double excess;     ///< How far the activity has to move.
};

[[nodiscard]] inline Pull pull_on(const Row& row, double multiplier, Labels labels) {
  const double activity = row.activity(labels);
  const double above = activity - (multiplier < 0 ? row.lower : row.upper);
  const double below = (multiplier > 0 ? row.upper : row.lower) - activity;
  if (above > 0) return {+1, above};
  if (below > 0) return {-1, below};
  return {0, 0};
}

/// After a step of this `length`, `group` prefers `label`, which takes `relief` off the excess.
struct Breakpoint {
  double length;
  double relief;
  int group;
  int label;
};

/// Every step between these two lengths minimises L along the multiplier. They may be infinite.
struct Crossing {
  double from;
  double to;
};

class LineSearch {
 public:
  /// Finds each group's first breakpoint, as if it stood alone. There is none for a group that has
  /// no allowed label that would relieve the row.
  void scan(const Row& row, double direction, const Layout& layout, Objective scores, Labels labels);

  /// The breakpoint that has `rank` nearer ones, or null if there are too few. Most steps end at one of the
  /// first, so the others are sorted only on demand.
  [[nodiscard]] const Breakpoint* nearest(std::size_t rank) {
    if (rank >= breakpoints_.size()) return nullptr;
    while (sorted_ <= rank) sort_further();
    return &breakpoints_[rank];
  }

  [[nodiscard]] Crossing crossing(double excess);

 private:
  Breakpoint first_breakpoint(std::span<const Term> terms, double direction, Objective scores, int label);
  int best_unlisted(std::span<const Term> terms, Objective scores);
  void sort_further();

  std::vector<Breakpoint> breakpoints_;
  std::size_t sorted_ = 0;  // This many of them are in their places.
  std::vector<double> room_;
};

}  // namespace amortix::detail
