#pragma once

#include <string>

#include "amortix/detail/access.h"

namespace amortix {

namespace detail {
std::string to_lp(const View& view);
}

/// One problem of any task, as the text of an LP file with the same optimum.
template <class Task>
[[nodiscard]] std::string to_lp(const Task& task, const typename Task::Problem& problem) {
  detail::ViewSlot slot;
  return detail::to_lp(detail::Access::view(task, problem, slot));
}

}  // namespace amortix
