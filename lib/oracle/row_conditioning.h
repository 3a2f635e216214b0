#pragma once

#include <vector>

namespace amortix::detail {

/// Rewrites  lower <= values·x <= upper  over binaries for a simplex with absolute tolerances. The
/// largest coefficient lies in [1, 2), and all numbers lie on a grid that is coarse enough for the
/// simplex to tell its points apart. Every 0-1 solution stays one. Where coefficients had to be
/// rounded there may be new ones, so check what the solver finds.
void condition_row(std::vector<double>& values, double& lower, double& upper);

}  // namespace amortix::detail
