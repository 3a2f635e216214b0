#pragma once

#include <span>
#include <string>
#include <vector>

#include "amortix/detail/access.h"
#include "amortix/result.h"

namespace amortix {

namespace detail {
std::vector<std::string> check(ProblemRef problem, const Result& answer);
}

/// Names each constraint that the answer's labels break; none means that they are feasible.
/// It evaluates every row of the problem and uses no part of the solver, so the labels may come
/// from anywhere. It cannot see into a `Component`. Throws if there are too few or too many, or if one is out
/// of range.
template <class Task>
[[nodiscard]] std::vector<std::string> check(const Task& task, const typename Task::Problem& problem,
                                             const typename Task::Answer& answer) {
  return detail::check(detail::Access::refer(task, problem), answer);
}

}  // namespace amortix
