// Propagation strikes out each label with which some row could not hold, whatever labels its other groups
// take, and repeats that until nothing changes. A trail records every change, so that a search can undo it.
//
// Each side of a row is written as  Σ w ℓ ≤ b  with positive weights w. A *literal* ℓ says that a label is
// chosen, or that it is struck out. The side's *slack* is b less the weights of the literals that are true,
// and a literal that weighs more than the slack must be false.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "base/lists.h"
#include "model/rows.h"
#include "model/status.h"

namespace amortix::detail {

class Propagation {
 public:
  struct Mark {
    std::size_t literals;
    std::size_t sides;
  };

  /// `layout` must outlive it. Nothing is propagated yet.
  Propagation(const Layout& layout, const Rows& rows);

  // These two take effect on the variable's group at once, and on the rows in `propagate`.
  void strike(int variable);
  void choose(int variable);

  /// Returns false if some row cannot hold, or some group has no label left. Only `undo` may follow then.
  /// It overlooks a miss that rounding could explain, so a labelling that it lets pass must still be checked.
  [[nodiscard]] bool propagate();

  /// Call it after `propagate` has returned true.
  [[nodiscard]] Mark mark() const { return {trail_.size(), changed_sides_.size()}; }
  void undo(const Mark& mark);

  [[nodiscard]] const Layout& layout() const { return layout_; }
  [[nodiscard]] int group_of(int variable) const { return groups_[variable]; }
  [[nodiscard]] bool is_allowed(int variable) const { return struck_[variable] == 0; }

  /// The variables of a group that are not struck out, in no particular order. Striking one out moves only
  /// those after it.
  [[nodiscard]] std::span<const int> allowed(int group) const {
    return {&members_[layout_.variable(group, 0)], static_cast<std::size_t>(counts_[group])};
  }

  /// The work since the last call, as in `Outcome::work`.
  [[nodiscard]] std::int64_t take_work() { return std::exchange(work_, 0); }
  [[nodiscard]] std::size_t bytes() const;

 private:
  /// A literal of a side, or a side of a literal.
  struct Weighted {
    int index;
    double weight;
  };
  struct Side {
    double slack;
    int next;  // The literals before this one weigh more than the slack, and have been seen to.
    int index;
  };

  static int chosen(int variable) { return 2 * variable; }
  static int struck(int variable) { return 2 * variable + 1; }

  void add_side(const Row& row, double sign, double limit);
  void enforce(Side& side);

  const Layout& layout_;
  std::vector<int> groups_;
  Lists<Weighted> literals_;  // Each side's literals come heaviest first.
  Lists<Weighted> sides_of_;

  std::vector<int> members_;  // Each group's variables are here, with the allowed ones first.
  std::vector<int> places_;   // This is the inverse of `members_`.
  std::vector<int> counts_;
  std::vector<char> struck_;
  std::vector<Side> sides_;
  bool failed_ = false;

  std::vector<int> trail_;  // It holds the true literals, in the order that they became true.
  std::size_t propagated_ = 0;
  std::vector<Side> changed_sides_;
  std::int64_t work_ = 0;
};

/// Gives one group after another its best label that is left, propagating each time, and never takes a choice
/// back. The status is `bounded` if `labels` is feasible, `infeasible` if propagation alone has shown that,
/// and otherwise `unknown`.
Status dive(const Layout& layout, const Rows& rows, Objective scores, std::span<int> labels);

}  // namespace amortix::detail
