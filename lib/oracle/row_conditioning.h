#pragma once

#include <vector>

namespace amortix::detail {

/// Rewrites  lower <= values·x <= upper  over binaries for a simplex with absolute tolerances: the
/// largest coefficient lies in [1, 2), and none is a million times smaller. Every 0-1 solution stays
/// one. Where coefficients had to be dropped there may be new ones, so check what the solver finds.
void condition_row(std::vector<double>& values, double& lower, double& upper);

}  // namespace amortix::detail
