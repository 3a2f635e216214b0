#pragma once

#include <cstdint>
#include <vector>

#include "model/rows.h"

namespace amortix::detail {

/// No sum of a `WholeRow`'s coefficients comes near this, and adding one to it cannot overflow.
inline constexpr std::int64_t kBeyondSums = std::int64_t{1} << 62U;

/// A row in whole numbers, whose sums do not depend on the order of their terms.
///
/// It admits every labelling that `Row::holds` admits. If the row's sums are exact in a double, it admits no
/// other. Otherwise it also admits those that miss a limit by less than a sum can be rounded. The rule of
/// model/row_rule.h has moved the limits away from the sums that meet them on paper, so such a labelling is
/// rare, and the check of each answer catches it.
struct WholeRow {
  explicit WholeRow(const Row& row);

  std::vector<std::int64_t> coefficients;  ///< There is one for each of the row's terms.
  std::int64_t lower;
  std::int64_t upper;
};

}  // namespace amortix::detail
