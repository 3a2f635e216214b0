// Networks mask a label with a large finite score such as −1e12, and people pin one with a large
// bonus. Either costs no precision while the answer obeys it. But where the constraints force a mask
// into the answer, it swamps the loss, and with it the differences between all other scores. Such a
// problem is solved again with smaller masks that rank the labellings in the same way: by the number
// of masks first, and then by the rest.
#pragma once

#include <vector>

#include "model/layout.h"

namespace amortix::detail {

/// `labels` must be optimal up to the tolerance. If it uses a mask, writes an objective with the same
/// optimum and returns the size of the masks in it. Otherwise returns infinity.
double soften_masks(const Layout& layout, Objective scores, Labels argmax, Labels labels,
                    std::vector<double>& softened);

}  // namespace amortix::detail
