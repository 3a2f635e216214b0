// The one Lagrangian engine: subgradient steps at each node of a depth-first branch and bound.
// A feasible iterate is only an incumbent. It is optimal once every node's bound has met it.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "model/oracle.h"
#include "search/lagrangian/relaxation.h"

namespace amortix::detail {

/// How hard the engine tries.
struct Effort {
  int steps_per_node;
  std::int64_t work;  ///< The most that all nodes may cost, in the units of `Relaxation::take_work`.
  int branches_before_steps = 0;
  std::int64_t work_while_far = kEndless;  ///< The same, while the best answer is far from the bound.
};

/// One run of the engine.
struct Stage {
  std::span<const Subproblem> components;  ///< Each has an oracle. A group in none stands alone.
  Effort effort;
  bool argmax_separated = false;  ///< The argmax is infeasible, and the pool already has its rows.

  /// If this is set, it is asked before the first branch, and the engine pauses there if it says true.
  const std::function<bool()>* pauses_at_root = nullptr;
};

class LagrangianSearch {
 public:
  struct Totals {
    std::int64_t steps = 0;
    std::int64_t branches = 0;
  };

  /// `pool` must outlive it.
  explicit LagrangianSearch(RowPool& pool) : relaxation_{pool} {}

  /// The query must have its `argmax`, and its `work` also limits what the components' oracles spend.
  /// `labels` gets the best feasible labelling, if there is one: the incumbent, or a better.
  Outcome solve(const Layout& layout, const Query& query, const Stage& stage, std::span<int> labels);

  /// After `solve`, the relaxation is back where the first branch was made.
  [[nodiscard]] Relaxation& root() { return relaxation_; }

  Totals totals;  ///< Over all runs.

 private:
  /// A branch whose first side is being searched, or its second.
  struct Fork {
    Branch branch;
    Relaxation::Mark mark;
    double bound;
    bool second;
  };

  std::optional<Branch> tighten(double& bound);
  void check_bound(Status status) const;
  bool backtrack(double& bound);
  void repair();
  [[nodiscard]] std::int64_t spent() const;
  void keep_if_best();
  void show(double bound) const;
  [[nodiscard]] bool is_below_floor(double bound);
  [[nodiscard]] bool beaten(double bound) const;

  Relaxation relaxation_;
  std::vector<Fork> forks_;
  Effort effort_{};
  const Layout* layout_ = nullptr;
  const Query* query_ = nullptr;
  const std::function<bool()>* pauses_at_root_ = nullptr;
  std::int64_t work_ = 0;  // It is in the units of `Effort::work`.
  std::int64_t next_repair_ = 0;
  std::span<int> best_;
  double best_value_ = 0;
  double open_bound_ = 0;  // This is the largest bound of a node that was left without a proof.
  std::int64_t branches_ = 0;
  bool finished_ = true;  // It turns false when the effort or the time runs out.
};

}  // namespace amortix::detail
