#pragma once

#include "amortix/result.h"

namespace amortix::detail {

[[nodiscard]] constexpr bool is_proven(Status status) {
  return status == Status::optimal || status == Status::infeasible;
}

[[nodiscard]] inline bool has_labels(Status status) { return Result{status}.feasible(); }

}  // namespace amortix::detail
