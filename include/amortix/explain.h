#pragma once

#include <span>
#include <string>
#include <vector>

#include "amortix/detail/access.h"
#include "amortix/result.h"

namespace amortix {

/// Why an answer is not the argmax: each part's own best label or, for a sequence with transition
/// scores, the best path under no constraint.
struct Explanation {
  std::vector<std::string> broken;  ///< The constraints that the argmax breaks; none if it is feasible.
  double cost;                      ///< How much worse the answer scores; NaN if there is no answer.
};

namespace detail {
Explanation explain(ProblemRef problem, const Result& answer);
}

template <class Task>
[[nodiscard]] Explanation explain(const Task& task, const typename Task::Problem& problem,
                                  const typename Task::Answer& answer) {
  return detail::explain(detail::Access::refer(task, problem), answer);
}

}  // namespace amortix
