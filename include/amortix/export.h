#pragma once

#include <string>

#include "amortix/detail/access.h"

namespace amortix {

namespace detail {
std::string to_lp(ProblemRef problem);
}

/// One problem of any task, as the text of an LP file with the same optimum.
template <class Task>
[[nodiscard]] std::string to_lp(const Task& task, const typename Task::Problem& problem) {
  return detail::to_lp(detail::Access::refer(task, problem));
}

}  // namespace amortix
