// The bound of the Lagrangian relaxation, raised by subgradient steps. It asks the constraints for the rows
// that each iterate violates, so it needs no written rows. A feasible iterate is offered as an answer, and
// now and then an infeasible one is repaired.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "search/bounds/bound.h"
#include "search/incumbent.h"
#include "search/lagrangian/relaxation.h"

namespace amortix::detail {

/// How hard the Lagrangian search tries.
struct Effort {
  int steps_per_node;
  std::int64_t work;  ///< It pauses once all nodes have cost this, in the units of `Relaxation::take_work`.
  int branches_before_steps = 0;
  std::int64_t work_while_far = kEndless;  ///< The same, while the best answer is far from the bound.
  std::int64_t rows_to_pause = kEndless;   ///< With this many rows, it pauses before its first branch.
  int branches_before_propagation = 0;
  bool repairs = true;
};

class LagrangianBound final : public Bound {
 public:
  /// The arguments must outlive it.
  LagrangianBound(RowPool& pool, Incumbent& best) : relaxation{pool}, pool_{pool}, best_{best} {}

  /// Begins a problem at λ = 0; see `Relaxation::reset`. The arguments must outlive the problem.
  void reset(const Layout& layout, const Query& query, std::span<const Subproblem> components,
             bool argmax_separated);

  State raise(const Trail& trail, double cutoff) override;
  [[nodiscard]] std::optional<Decision> decide(const Trail& trail) override;
  void descend(std::size_t depth, const Decision& decision) override;
  void take_second_side(std::size_t depth) override;

  /// The group that the next decision splits, once `raise` has left the node open.
  [[nodiscard]] int branch_group() const { return branch_.group; }
  [[nodiscard]] bool is_paused_at_root() const { return is_paused_at_root_; }

  Effort effort{};
  Relaxation relaxation;
  std::int64_t steps = 0;  ///< These are the present problem's.

 private:
  /// What the second side of a decision returns to.
  struct Saved {
    Relaxation::Mark mark;
    std::size_t trail_length;
    double value;
  };

  std::optional<State> evaluate(const Trail& trail);
  State move_on();
  void repair();
  [[nodiscard]] bool is_below_floor();
  [[nodiscard]] bool has_spent_effort() const;
  void take_work();

  RowPool& pool_;
  Incumbent& best_;
  const Layout* layout_ = nullptr;
  const Query* query_ = nullptr;

  std::vector<Saved> saved_;
  std::size_t trail_length_ = 0;  // The relaxation knows of the strikes up to here.
  bool is_evaluated_ = false;     // The labels, the rows and `value` are those of the present multipliers.
  bool is_paused_at_root_ = false;
  int node_steps_ = 0;
  int stalled_steps_ = 0;
  Branch branch_{};
  std::vector<int> kept_;
  std::int64_t branches_ = 0;
  std::int64_t spent_ = 0;  // It is in the units of `Effort::work`.
  std::int64_t next_repair_ = 0;
};

}  // namespace amortix::detail
