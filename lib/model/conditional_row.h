// A row  Σ a y ≤ b  that has to hold only where some literals ℓ all do is *lifted* by the most M that its sum
// can exceed b:
//
//     Σ a y + M Σ ℓ  ≤  b + M |ℓ|.
//
// A large M rounds the small coefficients away. So a coefficient that alone breaks the row, or alone makes it
// hold, is first cut down to a size that does so too.
#pragma once

#include <cstdint>
#include <optional>

#include "model/rows.h"

namespace amortix::detail {

struct Lift {
  double size;      ///< This is M.
  double limit;     ///< This is b.
  bool is_precise;  ///< A double can still tell the labellings that keep the row from those that do not.
};

/// Adds the terms a of a judged row's upper side or, with a `sign` of −1, of its lower one. The caller adds
/// that many literals, and closes the row. There is nothing to add if the side always holds.
[[nodiscard]] std::optional<Lift> add_liftable_side(const Row& row, double sign, std::int64_t literals,
                                                    Rows& rows);

}  // namespace amortix::detail
