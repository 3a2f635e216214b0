#pragma once

#include <vector>

#include "model/rows.h"

namespace amortix::detail {

/// Whether a solver with absolute tolerances may prune the optimum over this row. GLPK does so about once in
/// 500 problems whose rows mix 1 with a million or have large numbers that differ by little, and once in
/// 5,000 where they mix 1 with 900. So a row is doubtful unless it is a multiple of whole numbers up to 100.
[[nodiscard]] bool is_doubtful(const Row& row);

/// Rewrites  lower <= values·x <= upper  over binaries for a simplex with absolute tolerances. The
/// largest coefficient lies in [1, 2), and all numbers lie on a grid that is coarse enough for the
/// simplex to tell its points apart. Every 0-1 solution stays one. Where coefficients had to be
/// rounded there may be new ones, so check what the solver finds.
void condition_row(std::vector<double>& values, double& lower, double& upper);

}  // namespace amortix::detail
