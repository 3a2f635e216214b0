// A *cut* is a row that every feasible labelling keeps and a solution of the linear program does not. These
// come from one row each, by mixed-integer rounding (Marchand and Wolsey, 2001). Measured from a reference
// label in each group and divided by any δ > 0, a row reads  Σ a y ≤ b  over whole numbers y ≥ 0. With f for
// fractional parts,
//
//     Σ (⌊a⌋ + max(0, f_a − f_b) / (1 − f_b)) y  ≤  ⌊b⌋
//
// follows from it. No score and no branch enters that, so a cut holds for every problem of its class.
#pragma once

#include <cstdint>
#include <span>

#include "model/rows.h"

namespace amortix::detail {

/// Appends the cut that `shares` violates most, if one is violated enough to be worth a row. It is made from
/// `sign` × row ≤ `sign` × limit, and `shares` has a value for each variable. Returns the work.
std::int64_t add_cut(const Layout& layout, const Row& row, int sign, std::span<const double> shares,
                     Rows& cuts);

}  // namespace amortix::detail
