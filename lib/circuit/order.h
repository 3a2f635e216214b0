// The order of the layers decides a diagram's size. A row is *open* at a cut between two layers if it has
// groups on both sides, and the nodes at that cut must tell apart the sums of all open rows. So a good order
// keeps few rows open, and puts large coefficients first.
#pragma once

#include <span>
#include <vector>

#include "base/budget.h"
#include "model/structure.h"

namespace amortix::detail {

/// It counts the infeasible ones too, and may be infinite.
[[nodiscard]] double count_labellings(const Layout& layout);

/// Whether there are so few labellings that a diagram in any order costs less than a few searches.
[[nodiscard]] bool is_tiny(const Layout& layout);

/// A few orders of the groups that are worth a try, the most promising first. `written` is the order in which
/// a user wrote them, or empty.
[[nodiscard]] std::vector<std::vector<int>> promising_orders(const Structure& structure,
                                                             std::span<const int> written, Budget& budget);

}  // namespace amortix::detail
