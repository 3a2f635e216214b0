#pragma once

#include <vector>

#include "base/budget.h"
#include "circuit/incidence.h"

namespace amortix::detail {

/// Improves an order by moving each group in turn to the place nearby where the cuts cost least. Returns the
/// cost of all cuts, which grows with the nodes that they are estimated to need.
double sift(std::vector<int>& order, const Incidence& incidence, Budget& budget);

}  // namespace amortix::detail
