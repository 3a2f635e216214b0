// The Lagrangian relaxation of one problem. With a multiplier λ_r for each coupling row r,
//
//     L(λ) = Σ_r λ_r b_r + Σ_k max over y_k of (c_k − A_kᵀ λ)·y_k
//
// bounds the optimum from above, where b_r is the row's upper limit if λ_r > 0 and its lower limit
// if λ_r < 0. A row gets a multiplier only once a labelling has violated it, and a component is
// solved again only once its scores have moved against its answer. A row that stays idle for long retires.
//
// Scores are measured from each group's best, so L(0) ≤ 0 and a constant costs no digits. A group that no
// such row and no component touches keeps its best label and adds 0, so the work follows the conflicts.
//
// Each multiplier has its own step length, since one length cannot suit both a near tie and a conflict
// between confident scores.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "model/oracle.h"
#include "model/row_pool.h"
#include "search/lagrangian/line_search.h"

namespace amortix::detail {

/// Splits a group's labels in two: those that move `row` in the way that it needs, and the rest.
struct Branch {
  int row;
  int group;
  double direction;
  double coefficient;  ///< The row's coefficient for the label that the group had.
};

class Relaxation {
 public:
  /// What the steps have done to the accuracy of L(λ).
  struct Drift {
    double error = 0;  ///< It bounds what the multipliers' own digits have lost.
    double moved = 0;  ///< The steps have moved the scores by this much in all.
    int steps = 0;
  };

  /// A point to return to after a branch.
  struct Mark {
    std::size_t changes;
    std::size_t labels;
    std::size_t touched;
    std::size_t numbers;
    std::size_t depth;  ///< This many marks were open before it.
    Drift drift;
  };

  /// `pool` must outlive it, and no other relaxation may let its rows retire.
  explicit Relaxation(RowPool& pool) : pool_{pool} {}

  /// Starts at λ = 0, with the rows that the pool has. A group in no component stands alone.
  /// `argmax_separated` says that the first call of `separate` would find nothing new, and return false.
  void reset(const Layout& layout, const Query& query, std::span<const Subproblem> components,
             bool argmax_separated);

  /// Gives a multiplier to each new row of the pool. It must be called after others have added some.
  void add_multipliers();

  /// Brings `labels()` up to date with λ. The status is `optimal` if that succeeded.
  Status maximise();

  /// Gives a multiplier to each row that `labels()` violates. Returns whether there was none.
  bool separate();

  /// Moves each multiplier along its part of the subgradient. Returns false on finding a row that
  /// no allowed labelling keeps.
  bool step();

  /// Whether the subgradient is zero: every row holds, and those with a multiplier are tight.
  [[nodiscard]] bool stationary() const;

  /// A branch on a violated row, or on a slack row with a multiplier. None if no such row has a choice.
  [[nodiscard]] std::optional<Branch> choose_branch();

  /// Writes the allowed variables that move the branch's row in the way that it needs.
  void write_movers(const Branch& branch, std::vector<int>& variables) const;

  /// Forbids a label, unless its component cannot be told so. Returns false if its group has no other.
  [[nodiscard]] bool forbid(int group, int label);

  /// Restricts the groups that mind it least to labels which relieve a violated row, until each such row
  /// would hold. Returns whether any group was moved.
  bool force_rows();

  /// Call it after `maximise`. Undoing a mark also drops all later ones.
  [[nodiscard]] Mark mark();
  void undo(const Mark& mark);

  /// Lets each multiplier find its step length anew.
  void forget_steps();

  /// The kind of oracle that has given all answers for the components; `dual` if there is no such one.
  [[nodiscard]] By answered_by() const { return answered_by_.value_or(By::dual); }

  [[nodiscard]] Labels labels() const { return labels_; }

  /// c − Aᵀλ for all groups.
  [[nodiscard]] Objective adjusted_scores();

  /// The score of `labels()`, and L(λ) with an allowance for rounding. The components' oracles may together
  /// miss half of the query's resolution, which the bound leaves out.
  [[nodiscard]] double value() const;
  [[nodiscard]] double bound() const;

  /// The score of the worst labelling of the touched groups. A bound below it proves a node infeasible.
  [[nodiscard]] double floor();

  /// The terms and groups that one step visits, and the scores that oracles got since the last call.
  [[nodiscard]] std::int64_t take_work();

  /// What the oracles and the constraints have reported since the last call.
  [[nodiscard]] std::int64_t take_oracle_work() { return std::exchange(oracle_work_, 0); }

 private:
  struct Multiplier {
    double value = 0;
    double bound_term = 0;  // It is λ_r b_r.
    double last_step = 0;
    bool coupled = false;  // Its row touches a component.
    int idle_steps = 0;    // For so many steps in a row, it was 0 and its row held.
  };
  struct Solved {
    bool stale = true;
    double gap = 0;
  };
  struct Change {
    int variable;
    double score;
  };

  [[nodiscard]] int owner(int group) const { return components_.empty() ? -1 : owners_[group]; }
  [[nodiscard]] bool is_fixable(int group) const {
    return owner(group) < 0 || components_[owner(group)].fixable();
  }
  [[nodiscard]] std::span<double> adjusted(int group) { return layout_->of(adjusted_, group); }

  void assign_owners();
  void touch(int group);
  void touch_all();
  void unshare_scores();
  void retire_idle_rows();
  Objective gather(std::span<const int> groups);
  Status maximise(int component);
  bool step(int row, const Pull& pull);
  [[nodiscard]] double step_length(const Multiplier& multiplier, const Pull& pull,
                                   const Crossing& crossing) const;
  void set_multiplier(int row, double value);
  void shift(int row, double delta);
  void mark_stale(std::span<const Term> terms, double delta);
  [[nodiscard]] bool moves(const Branch& branch, int label) const;
  void force(const Branch& branch);
  void choose_again(int group);
  void hold(const Row& row, double direction);
  void relabel(const Breakpoint& passed);
  void ban(int group, int label);
  void remember(int variable) { changes_.push_back({variable, adjusted_[variable]}); }
  [[nodiscard]] double smallest_loss() const;

  RowPool& pool_;
  const Layout* layout_ = nullptr;
  Objective scores_;
  Labels argmax_;
  std::span<const Subproblem> components_;
  const Deadline* deadline_ = nullptr;
  double epsilon_ = 0;
  double resolution_ = kInfinity;
  bool argmax_separated_ = false;
  bool is_undivided_ = false;  // One component has all groups, in their order.

  // `adjusted_` is c − Aᵀλ with the bans of the current branch, and is written only for the touched groups.
  // It ends where `scores_` ends, until a row touches one of the groups that share their scores.
  std::span<double> adjusted_;
  std::vector<double> room_;
  bool any_score_changed_ = false;
  std::vector<int> touched_;
  std::vector<char> is_touched_;
  double floor_ = 0;
  std::size_t floored_ = 0;  // `floor_` covers this many of `touched_`.
  std::vector<int> labels_;
  std::vector<int> owners_;
  std::vector<Solved> solved_;
  std::int64_t queried_ = 0;
  std::int64_t oracle_work_ = 0;
  std::optional<By> answered_by_;

  std::vector<Multiplier> multipliers_;  // One for each row of the pool.
  double largest_multiplier_ = 0;
  Drift drift_;

  std::vector<Change> changes_;
  std::vector<int> saved_labels_;
  std::vector<double> saved_numbers_;
  std::vector<int> marked_rows_;  // Each open mark refers to this many rows, which cannot retire.

  LineSearch line_;
  std::vector<double> query_scores_;
  std::vector<int> query_labels_;
};

}  // namespace amortix::detail
