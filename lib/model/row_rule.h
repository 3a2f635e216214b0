// The one rule by which a row of users' numbers is judged. It is applied once, when the row is written, and
// every later test of the row is a plain comparison. It measures a row against its own coefficients, never
// against 1.
//
//  - A row is *exact* if its coefficients are whole, or are a power of two times whole numbers below 2^32.
//    Its limits hold as they are written: x + y ≤ 1.999999999 does not admit both.
//  - Any other row has fractions that a double may not hold. It may miss its limits by 1e-9 of its smallest
//    coefficient, and by what summing rounds away: 0.1 x + 0.2 y ≤ 0.3 admits both. Amounts with two decimals
//    hold to the cent, up to a total of a trillion.
#pragma once

#include <algorithm>
#include <span>
#include <string_view>

#include "amortix/row_limits.h"
#include "model/rows.h"

namespace amortix::detail {

/// Appends a row under that rule. `constants` are the terms of its fixed variables, which move to its limits.
/// An exact row is stored with whole numbers, and a tiny one is scaled up. Returns false if the row is whole,
/// but so large that a double would round its sums. It must then be refused for the reason below.
bool append_judged(const Row& given, Rows& rows, std::span<const double> constants = {});

/// How far a sum is within its limits.
[[nodiscard]] inline double slack_of(double sum, const Limits& limits) {
  return std::min(sum - limits.lower, limits.upper - sum);
}

inline constexpr std::string_view kTooLargeRow =
    "its whole numbers add up to 9e15 or more, which cannot be checked exactly; use a larger unit, or "
    "split it into several rows";

/// Moves a constant from a row's sum to its limits. Unless the numbers are exact, it keeps only the decimal
/// digits that numbers of the given magnitude can have, so that what cancels on paper cancels here.
[[nodiscard]] Limits without_constant(const Limits& limits, double constant, double magnitude);

}  // namespace amortix::detail
