#pragma once

#include <limits>
#include <string_view>

namespace amortix {

enum class Status {
  optimal,     ///< Proven: no answer scores more, up to the tolerance in docs/method.md.
  bounded,     ///< Feasible, and the optimum lies between `score` and `bound`.
  infeasible,  ///< Proven: no labelling keeps every constraint.
  unknown,     ///< A limit came before any answer was found. `bound` still holds, if there is one.
};

/// What settled a problem or, where a limit came first, what was at work on it.
enum class By {
  argmax,     ///< Each part's best label was taken on its own.
  dual,       ///< An answer met the bound without a branch, or oracles of several kinds gave it.
  branching,  ///< Branching closed the gap that the multipliers left.
  cache,      ///< A reuse condition vouched for an earlier solution.
  table,      ///< It is no longer given: such problems are settled by a diagram.
  glpk,       ///< GLPK solved the whole problem, or every component.
  viterbi,    ///< The best path kept the counts.
  oracle,     ///< A user's oracle solved every component.
  spans,      ///< The best choice of spans that do not clash kept the other constraints.
  diagram,    ///< The best path through the decision diagram of the whole problem, or of every component.
};

[[nodiscard]] std::string_view to_string(Status status);
[[nodiscard]] std::string_view to_string(By by);

/// What the answers of all tasks have in common. A number that does not exist is NaN.
struct Result {
  Status status = Status::unknown;
  double score = std::numeric_limits<double>::quiet_NaN();
  double bound = std::numeric_limits<double>::quiet_NaN();
  By by = By::argmax;

  /// Whether there are labels and a score.
  [[nodiscard]] bool feasible() const { return status == Status::optimal || status == Status::bounded; }
};

}  // namespace amortix
