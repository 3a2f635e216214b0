#pragma once

#include <string>

#include "amortix/detail/access.h"

namespace amortix {

namespace detail {
std::string to_lp(ProblemRef problem);
}

/// Returns one problem of any task as the text of an LP file with the same optimum, which other solvers can
/// read. Throws `Error` for a model with a `Component`.
template <class Task>
[[nodiscard]] std::string to_lp(const Task& task, const typename Task::Problem& problem) {
  return detail::to_lp(detail::Access::refer(task, problem));
}

}  // namespace amortix
