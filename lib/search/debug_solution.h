// A wrong row, strike or bound usually shows only much later, as an answer that is a little too low, and
// often not at all. So a test can give a query its known optimum, and the search then throws at the first
// step that cuts that labelling off. Without one, each check costs a comparison.
#pragma once

#include <stdexcept>
#include <string_view>

#include "model/oracle.h"
#include "model/rows.h"

namespace amortix::detail {

struct CutOff : std::logic_error {
  explicit CutOff(std::string_view step);
};

class DebugSolution {
 public:
  /// It checks nothing if the query has no debug solution, or forbids or excludes it. The arguments must
  /// outlive it.
  DebugSolution(const Layout& layout, const Query& query) : layout_{layout} {
    if (!query.debug_solution.empty()) [[unlikely]]
      take(query);
  }

  /// The same for one node of a search, which has it only if `is_allowed(group, label)` says so of each
  /// label.
  template <class IsAllowed>
  DebugSolution(const Layout& layout, const Query& query, const IsAllowed& is_allowed)
      : DebugSolution{layout, query} {
    if (is_active() && !is_within(is_allowed)) loss_ = kInfinity;
  }

  /// Its labels must still be allowed, unless it loses `cutoff` or more.
  template <class IsAllowed>
  void expect_allowed(const IsAllowed& is_allowed, double cutoff, std::string_view step) const {
    if (loss_ < cutoff && !is_within(is_allowed)) throw CutOff{step};
  }

  void expect_loss_from(double least, std::string_view step) const {
    if (is_active() && least > loss_ + kSlack * loss_) throw CutOff{step};
  }

  void expect_holding(const Rows& rows, std::string_view step) const {
    if (is_active() && !rows.hold(labels_)) throw CutOff{step};
  }

  /// Checks the bound and the status. `labels` is the outcome's answer, if it has one.
  void expect_true(const Outcome& outcome, Labels labels, std::string_view step) const;

 private:
  /// A cache may rest on a thousand times the tolerance.
  static constexpr double kSlack = 2e3 * kTolerance;

  void take(const Query& query);
  [[nodiscard]] bool is_active() const { return loss_ < kInfinity; }
  [[nodiscard]] double loss_of(Labels labels) const;

  template <class IsAllowed>
  [[nodiscard]] bool is_within(const IsAllowed& is_allowed) const {
    for (int g = 0; g < layout_.groups(); ++g) {
      if (!is_allowed(g, labels_[g])) return false;
    }
    return true;
  }

  const Layout& layout_;
  Objective scores_;
  Labels labels_;
  double loss_ = kInfinity;
};

}  // namespace amortix::detail
