#pragma once

#include <functional>
#include <span>
#include <vector>

#include "oracle/closure.h"
#include "oracle/matching.h"
#include "search/conflicts.h"

namespace amortix::detail {

/// One conflict that has to be solved, and what is known of it so far.
struct OpenConflict {
  int root;
  Outcome outcome = {Status::unknown, By::dual};
  double loss = 0;  ///< Its present labels lose this much. It is set only if they are feasible.
};

/// What one thread needs in order to solve conflicts. Threads may write the labels of different ones at once.
class ConflictSolver {
 public:
  /// Solves a conflict that has no quick oracle.
  using Search = std::function<Outcome(const Instance& conflict, const Query& query, std::span<int> labels)>;

  /// Whether an oracle solves the conflict without a search.
  [[nodiscard]] bool is_quick(Conflicts& conflicts, int root);

  /// Must be called when the conflicts have changed.
  void forget() { matched_root_ = -1; }

  /// Changes the conflict's `labels` only if it finds better feasible ones. `whole` is the query for the
  /// whole problem. At a `first_try`, a hard conflict gets only what it takes to find an answer.
  void solve(Conflicts& conflicts, OpenConflict& open, const Query& whole, bool first_try,
             std::span<int> labels);

  Search search;

 private:
  [[nodiscard]] bool write(Conflicts& conflicts, int root);
  Outcome solve_excerpt(Conflicts& conflicts, int root, Query query, bool first_try);
  Objective gather(const Layout& layout, Objective scores, std::span<const int> groups);

  Excerpt excerpt_;
  ClosureOracle closure_;
  MatchingOracle matching_;
  int matched_root_ = -1;  // The excerpt and the matching are this conflict's already.
  std::vector<int> found_;
};

}  // namespace amortix::detail
