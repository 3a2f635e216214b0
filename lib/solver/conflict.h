// Why a problem is infeasible. A *conflict* is a set of named constraints that cannot all hold, of which none
// can be left out. Its members are rows, forbidden labels and users' components. Those that share a name are
// one member.
// Rows come first and forbidden labels last, and an unnamed row is called "row 1", "row 2" and so on.
//
// It is found in two steps, without listing a task's rows. The first solves under the members found so far,
// and adds those that the labelling breaks, until they cannot all hold. The second drops what is not needed,
// by halving (Junker's QuickXplain): k members among n take about 2 k log(n / k) small solves.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "amortix/detail/access.h"
#include "amortix/options.h"
#include "base/deadline.h"

namespace amortix::detail {

/// Returns the names of the members, which are none if the problem is feasible. Returns nothing if that could
/// not be settled, as when the deadline passes.
[[nodiscard]] std::optional<std::vector<std::string>> find_conflict(ProblemRef problem,
                                                                    const Deadline& deadline);

}  // namespace amortix::detail
