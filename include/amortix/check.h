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

/// Returns a sentence for each constraint that the answer's labels break, so an empty list means that they
/// are feasible. It uses no part of the solver, and the labels may come from anywhere. It does not check the
/// constraints inside a `Component`. Throws `Error` if there are too few or too many labels, or if one is out
/// of range.
template <class Task>
[[nodiscard]] std::vector<std::string> check(const Task& task, const typename Task::Problem& problem,
                                             const typename Task::Answer& answer) {
  return detail::check(detail::Access::refer(task, problem), answer);
}

}  // namespace amortix
