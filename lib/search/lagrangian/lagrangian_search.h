// The tree search of one problem under the Lagrangian bound. It starts without rows, and most problems end at
// its root after a step or two. Only when it has to branch, or after a few branches where those are cheap, do
// the rows that the steps have found go to the trail. From then on they are propagated.
#pragma once

#include <cstdint>
#include <span>

#include "search/lagrangian/lagrangian_bound.h"
#include "search/tree_search.h"

namespace amortix::detail {

class LagrangianSearch final : public TreeSearch {
 public:
  /// `pool` must outlive it.
  explicit LagrangianSearch(RowPool& pool) : TreeSearch{bound, false}, bound{pool, best_}, pool_{pool} {}

  /// Begins a problem, whose query must have its `argmax`. Each component has an oracle, and a group in none
  /// stands alone. `argmax_separated` says that the argmax is infeasible and that the pool has its rows.
  void start(const Layout& layout, const Query& query, std::span<const Subproblem> components,
             bool argmax_separated = false);

  /// Goes on with that problem under `bound.effort`, and takes only the incumbent and the work from `turn`.
  /// The work includes what the components' oracles spend.
  Outcome maximise(const Query& turn, std::span<int> labels) override;

  LagrangianBound bound;

  // These count over all problems.
  std::int64_t all_steps = 0;
  std::int64_t all_branches = 0;

 private:
  Verdict examine(const Query& query, Bound::State state) override;

  RowPool& pool_;
  Query query_;
  bool has_components_ = false;
  bool has_begun_ = false;
  std::int64_t rows_seen_ = 0;  // This many of `RowPool::rows_added` have been offered to the trail.
};

}  // namespace amortix::detail
