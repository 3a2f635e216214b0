// If conflicts have nothing to do with each other, branching multiplies their costs. Solved apart, their
// costs only add up. A *conflict* here is a set of groups that the pool's rows connect. Each is solved under
// those rows alone, so the labelling that they make together bounds the optimum, and is optimal if it is
// feasible. Otherwise its violated rows join the pool, and the conflicts that they touch are solved again.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "model/disjoint_sets.h"
#include "model/row_pool.h"
#include "oracle/closure.h"
#include "search/excerpt.h"

namespace amortix::detail {

class ConflictsApart {
 public:
  /// Solves one conflict, whose instance has its scores.
  using Solve = std::function<Outcome(const Instance& conflict, std::span<int> labels)>;

  /// `pool` must outlive it.
  explicit ConflictsApart(RowPool& pool) : pool_{pool} {}

  /// Finds the pool's conflicts. Returns whether they are worth solving apart: they are at least `fewest` and
  /// each is a small share of the problem, or else those that are not have a quick oracle.
  [[nodiscard]] bool find(const Layout& layout, int fewest);

  /// Goes on from `find`. It gives up, with a bound, once the conflicts have grown together.
  Outcome maximise(const Query& query, const Solve& solve, std::span<int> labels);

 private:
  /// What is known of a conflict stands at its root.
  struct Conflict {
    int last_row = -1;
    bool is_closure = true;
  };

  [[nodiscard]] bool take_new_rows();
  Outcome maximise(int root, const Query& query, const Solve& solve, std::span<int> labels);

  RowPool& pool_;
  const Layout* layout_ = nullptr;
  int known_rows_ = 0;
  DisjointSets sets_;
  std::vector<Conflict> conflicts_;
  std::vector<int> next_rows_;  // The rows of a conflict form a ring.
  std::vector<int> stale_;      // These are the roots of the conflicts that have to be solved.

  Excerpt excerpt_;
  std::vector<int> found_;
  ClosureOracle closure_;
};

}  // namespace amortix::detail
