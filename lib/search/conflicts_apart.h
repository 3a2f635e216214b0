// If conflicts have nothing to do with each other, branching multiplies their costs. Solved apart, their
// costs only add up, and threads can share them. Each is solved under its own rows and components alone, so
// the labelling that they make together bounds the optimum, and is optimal if it is feasible. Otherwise its
// violated rows join the pool, and the conflicts that they touch are solved again.
#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "search/conflict_solver.h"

namespace amortix::detail {

class ConflictsApart {
 public:
  /// How the conflicts without a quick oracle are solved: in this thread, and in each of the other threads
  /// that a large problem may have.
  struct Searches {
    ConflictSolver::Search own;
    std::function<ConflictSolver::Search()> make_other;
    const Options& options;
  };

  /// The arguments must outlive it.
  explicit ConflictsApart(RowPool& pool) : pool_{pool}, conflicts_{pool} {}

  /// Finds the conflicts of the pool and the components, which must have oracles of their own. Returns
  /// whether they are worth solving apart: each that is a large share of the problem has a quick oracle, and
  /// so have all unless they are at least `fewest`.
  [[nodiscard]] bool find(const Layout& layout, std::span<const Subproblem> components, int fewest);

  /// Goes on from `find`. It gives up, with a bound, once the conflicts have grown together.
  Outcome maximise(const Instance& instance, const Query& query, const Searches& searches,
                   std::span<int> labels);

 private:
  [[nodiscard]] bool take_new_members();
  void solve_stale(const Searches& searches);
  void solve_open(const Searches& searches, bool first_try);
  void solve_in_threads(const Searches& searches, bool first_try);
  void take_stock();
  void keep_if_feasible();
  void show(double bound) const;

  RowPool& pool_;
  Conflicts conflicts_;
  ConflictSolver solver_;
  std::deque<ConflictSolver> others_;

  // These serve one call of `maximise`.
  const Instance* instance_ = nullptr;
  const Query* query_ = nullptr;
  std::span<int> labels_;
  std::vector<OpenConflict> open_;
  Outcome all_{};
  std::optional<By> by_;
  std::vector<int> best_;  // It is empty until `labels_` has been feasible.
  double best_loss_ = kInfinity;
};

}  // namespace amortix::detail
