// A variable's *margin* is by how much the best labelling that differs from the optimum in that variable
// trails it. One pass gives all margins of a part that sum/ can reach. Each other group is solved again with
// its label forbidden.
#pragma once

#include <vector>

#include "circuit/sums/marginaliser.h"
#include "search/search.h"

namespace amortix::detail {

/// Writes a margin for each variable of the decisions that is on in `optimum`, and for all those of a model.
/// The others get theirs or infinity. Returns false if the deadline passes first.
[[nodiscard]] bool write_margins(const Instance& instance, Labels optimum, Search& search,
                                 sum::Marginaliser& marginaliser, const Deadline& deadline,
                                 std::vector<double>& margins);

}  // namespace amortix::detail
