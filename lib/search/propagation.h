// Propagation strikes out each label with which some row could not hold, whatever labels its other groups
// take, and repeats that until nothing changes. It settles a chain of consequences in one sweep, where the
// engine would take a step for each link.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "model/rows.h"
#include "model/status.h"

namespace amortix::detail {

class Propagation {
 public:
  /// A label is struck out by giving it the score `kForbidden`. The arguments must outlive it.
  Propagation(const Layout& layout, const Rows& rows, std::span<double> scores);

  /// Propagates, and then gives one group after another its best label that is left, propagating each time.
  /// It never takes a choice back. The status is `bounded` if `labels` is feasible, `infeasible` if
  /// propagation alone has shown that, and otherwise `unknown`.
  Status dive(std::span<int> labels);

 private:
  struct Range {
    double least;
    double most;
  };

  bool propagate();
  bool revise(const Row& row);
  [[nodiscard]] Range range_of(int group, std::span<const Term> terms);
  void wake_rows_of(int group);

  const Layout& layout_;
  const Rows& rows_;
  std::span<double> scores_;
  std::vector<int> starts_;  // The rows of group g are rows_of_[starts_[g]] up to that of starts_[g + 1].
  std::vector<int> rows_of_;
  std::vector<int> awake_;
  std::vector<char> is_awake_;
  std::vector<Range> ranges_;  // It has one for each group of the row that is being revised.
  std::int64_t visits_left_;
};

}  // namespace amortix::detail
