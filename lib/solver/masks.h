// Networks mask a label with a large finite score such as −1e12. A mask that is not used costs no
// precision. But where the constraints force one into the answer, it swamps the loss, and with it
// the differences between all other scores. Such a problem is solved again with smaller masks that
// rank the labellings in the same way: by the number of masks first, and then by the rest.
#pragma once

#include <vector>

#include "model/layout.h"

namespace amortix::detail {

/// If the optimum `labels` uses a mask, writes the equivalent objective and returns true.
bool soften_masks(const Layout& layout, Objective scores, Labels argmax, Labels labels,
                  std::vector<double>& softened);

}  // namespace amortix::detail
