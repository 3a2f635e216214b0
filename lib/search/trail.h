// The trail records which labels a search has struck out, why, and the way back. It also *propagates* rows:
// it strikes out each label with which some row could not hold, whatever labels its other groups take, and
// repeats that until nothing changes. Rows may be added at any depth of the search.
//
// Each side of a row is written as  Σ w ℓ ≤ b  with positive weights w. A *literal* ℓ says that a label is
// chosen, or that it is struck out. The side's *slack* is b less the weights of the literals that are true,
// and a literal that weighs more than the slack must be false.
#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "base/columns.h"
#include "base/interner.h"
#include "model/reach.h"
#include "model/rows.h"
#include "model/status.h"

namespace amortix::detail {

/// Why a literal is true. A search's decisions are counted from 1, and that count is their *depth*.
struct Reason {
  enum class Kind {
    path,        ///< It follows from the objective and the decisions down to the depth `number`.
    decision,    ///< It is part of the decision at the depth `number`.
    refutation,  ///< It follows from the blame that `Trail::keep` has stored under `number`.
    side,        ///< The side `number` has forced it.
    group,       ///< The group has no other label left.
    rival,       ///< Another label of the group has been chosen.
    nogood,      ///< The nogood `number` of a learning search has forced it.
    loss,        ///< With this label, a learning search could find no better answer.
  };

  Kind kind = Kind::path;
  int number = 0;
};

/// The decisions under which a node holds nothing that is wanted.
struct Blame {
  [[nodiscard]] int deepest() const { return decisions.empty() ? path : decisions.back(); }

  /// Leaves out the deepest decision, whose other side then follows from the rest.
  void drop_deepest() { decisions.empty() ? static_cast<void>(--path) : decisions.pop_back(); }

  int path = 0;                     ///< All decisions down to this depth are among them,
  std::vector<int> decisions = {};  ///< and so are those at these greater depths, which ascend.
};

class Trail {
 public:
  struct Mark {
    std::size_t literals = 0;
    std::size_t changes = 0;
    int sides = 0;
    std::size_t refutations = 0;
  };

  struct Entry {
    int literal;
    Reason reason;
  };

  // A literal's opposite differs from it in the lowest bit.
  static int chosen(int variable) { return 2 * variable; }
  static int struck(int variable) { return 2 * variable + 1; }

  /// Drops all rows and strikes. `layout` must outlive the trail's use.
  void reset(const Layout& layout);

  /// Makes sure that the trail knows the first `groups` groups. The later ones cost it nothing, and must not
  /// be asked about.
  void cover(int groups);

  /// Covers the row's groups. The row takes effect in `propagate`, and stays when strikes are undone.
  void add(const Row& row);

  /// Adds a row that was not written beforehand, unless it has been added like this. Returns whether it is
  /// new.
  bool add_if_new(const Row& row);

  // These take effect on the variable's group at once, and on the rows in `propagate`.
  void strike(int variable, Reason reason = {});
  void choose(int variable, Reason reason = {});
  void make_true(int literal, Reason reason) {
    literal % 2 == 0 ? choose(literal / 2, reason) : strike(literal / 2, reason);
  }

  /// Returns false if some row cannot hold, or some group has no label left. Only `find_blame` and `undo` may
  /// follow then. It overlooks a miss that rounding could explain, so a labelling that it lets pass must
  /// still be checked.
  [[nodiscard]] bool propagate();

  /// Follows the reasons of a failure back to the decisions. `depth` is that of the latest decision, and
  /// `root` is the mark from before the first.
  void find_blame(int depth, const Mark& root, Blame& blame);

  /// Appends earlier literals from which a true one follows. Its reason must be a side, its group or a rival.
  void explain(int literal, std::vector<int>& causes);

  /// Appends true literals that cannot hold together, after a failure whose reason is a side.
  void explain_failure(std::vector<int>& causes) { explain_side(failure_.reason.number, -1, causes); }

  /// Makes a reason of those decisions, which lasts until an earlier mark is returned to.
  [[nodiscard]] Reason keep(const Blame& blame);

  /// Call it after `propagate` has returned true.
  [[nodiscard]] Mark mark() const {
    return {entries_.size(), changes_.size(), active_sides_, refutations_.size()};
  }
  void undo(const Mark& mark);

  /// Calls `visit(variable)` for each strike since the trail had that `length`.
  template <class Visit>
  void each_strike_since(std::size_t length, const Visit& visit) const {
    for (const Entry& entry : std::span{entries_}.subspan(length)) {
      if (entry.literal % 2 == 1) visit(entry.literal / 2);
    }
  }

  [[nodiscard]] std::size_t length() const { return entries_.size(); }
  [[nodiscard]] const Entry& operator[](std::size_t position) const { return entries_[position]; }
  [[nodiscard]] int position_of(int literal) const { return positions_[literal]; }  ///< It must be true.
  [[nodiscard]] bool is_true(int literal) const {
    const int variable = literal / 2;
    if (literal == struck(variable)) return struck_[variable] != 0;
    return struck_[variable] == 0 && counts_[groups_[variable]] == 1;
  }
  [[nodiscard]] int groups() const { return static_cast<int>(counts_.size()); }
  [[nodiscard]] std::size_t terms() const { return literals_.items(); }
  [[nodiscard]] int group_of(int variable) const { return groups_[variable]; }
  [[nodiscard]] bool is_allowed(int variable) const { return struck_[variable] == 0; }

  /// The variables of a group that are not struck out, in no particular order. Striking one out moves only
  /// those after it.
  [[nodiscard]] std::span<const int> allowed(int group) const {
    return {&members_[layout_->variable(group, 0)], static_cast<std::size_t>(counts_[group])};
  }

  /// What one group, whose terms these are, may still add to a row.
  [[nodiscard]] Reach reach_of(std::span<const Term> terms) const {
    const int group = terms[0].group;
    return {terms, counts_[group], [&](int label) { return is_allowed(layout_->variable(group, label)); }};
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

  /// A reason that has asked for the opposite of a true literal. A side that cannot hold has no such literal.
  struct Failure {
    Reason reason;
    int literal = -1;
  };

  void add_side(const Row& row, double sign, double limit);
  void record(int literal, Reason reason);
  void remove(int variable, Reason reason);
  void fail(const Failure& failure);
  void follow_entries();
  void activate_sides();
  void enforce(Side& side);
  void explain_side(int side, int forced, std::vector<int>& causes);
  void follow_reason(const Entry& entry, Blame& blame);

  const Layout* layout_ = nullptr;
  std::vector<int> groups_;
  Lists<Weighted> literals_;  // Each side's literals come heaviest first.
  Columns<Weighted> sides_of_;
  std::vector<double> limits_;
  Interner<std::uint64_t> late_rows_;  // These are the hashes of the rows that `add_if_new` has had.

  std::vector<int> members_;  // Each group's variables are here, with the allowed ones first.
  std::vector<int> places_;   // This is the inverse of `members_`.
  std::vector<int> counts_;
  std::vector<char> struck_;
  std::vector<Side> sides_;
  int active_sides_ = 0;  // The later sides are new, or younger than the mark that was last returned to.

  std::vector<Entry> entries_;  // It holds the true literals, in the order that they became true.
  std::vector<int> positions_;  // This is the inverse of `entries_`.
  std::size_t followed_ = 0;
  std::vector<Side> changes_;
  std::vector<int> refutations_;  // Each has its path, its number of decisions, and then those.
  bool failed_ = false;
  Failure failure_;

  std::vector<std::int64_t> suspected_;  // For each literal, it has the number of the last blame that did.
  std::int64_t blames_ = 0;
  std::vector<int> causes_;
  std::int64_t work_ = 0;
};

/// Gives one group after another its best label that is left, propagating each time, and never takes a choice
/// back. The status is `bounded` if `labels` is feasible, `infeasible` if propagation alone has shown that,
/// and otherwise `unknown`.
Status dive(const Layout& layout, const Rows& rows, Objective scores, std::span<int> labels);

}  // namespace amortix::detail
