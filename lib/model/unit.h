#pragma once

#include <cstdint>
#include <numeric>

#include "model/layout.h"

namespace amortix::detail {

/// Whole losses up to this size are summed without error, and told apart by a bound's rounding.
inline constexpr double kLargestWholeLoss = 1e7;

/// The greatest common divisor of the items' finite losses, or 0 unless they are whole. A bound then has to
/// come only within that of an answer.
template <class Items, class LossOf>
[[nodiscard]] double unit_of(const Items& items, const LossOf& loss_of_item) {
  std::int64_t unit = 0;
  for (const auto& item : items) {
    const double loss = loss_of_item(item);
    if (loss == kInfinity) continue;
    if (loss > kLargestWholeLoss) return 0;
    const auto whole = static_cast<std::int64_t>(loss);
    if (static_cast<double>(whole) != loss) return 0;
    if (unit != 1) unit = std::gcd(unit, whole);
  }
  return static_cast<double>(unit);
}

}  // namespace amortix::detail
