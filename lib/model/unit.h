#pragma once

#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <utility>

#include "model/layout.h"

namespace amortix::detail {

/// A double holds every whole number below this one.
inline constexpr double kLargestWhole = 0x1p53;

/// Whole losses up to this size are told apart by a bound's rounding.
inline constexpr double kLargestWholeLoss = 1e7;

/// The greatest common divisor of the items' finite sizes, or 0 unless they are whole. A bound then has to
/// come only within that of an answer.
template <class Items, class SizeOf>
[[nodiscard]] double unit_of(const Items& items, const SizeOf& size_of) {
  double unit = 0;
  for (const auto& item : items) {
    double size = size_of(item);
    if (size == kInfinity) continue;
    if (size != std::floor(size)) return 0;
    while (unit != 1 && size != 0) unit = std::exchange(size, std::fmod(unit, size));
  }
  return unit;
}

/// The most that adding up a few numbers can round away, which is nothing if they are whole.
[[nodiscard]] inline double rounding_of_sum(std::initializer_list<double> numbers) {
  double size = 0;
  for (const double number : numbers) size += std::abs(number);
  for (const double number : numbers) {
    if (!(size < kLargestWhole) || number != static_cast<double>(static_cast<std::int64_t>(number)))
      return std::numeric_limits<double>::epsilon() * size;
  }
  return 0;
}

}  // namespace amortix::detail
