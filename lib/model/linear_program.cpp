#include "model/linear_program.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "amortix/error.h"
#include "model/layout.h"

namespace amortix::detail {
namespace {

// Whole numbers stay exact in sums up to about this size.
constexpr double kLargestCoefficient = 1e15;

}  // namespace

void validate_limits(const Limits& limits) {
  if (limits.lower <= limits.upper && limits.lower < kInfinity && limits.upper > -kInfinity) return;
  throw Error{fmt::format("no number lies between {} and {}", limits.lower, limits.upper)};
}

void validate_coefficient(double coefficient) {
  if (std::abs(coefficient) <= kLargestCoefficient) return;
  throw Error{
      fmt::format("the coefficient {} is not a number within ±{:g}", coefficient, kLargestCoefficient)};
}

void validate_row(std::string_view name, std::span<const amortix::Term> terms, const Limits& limits,
                  int variables) {
  try {
    validate_limits(limits);
    for (const auto& [coefficient, variable] : terms) {
      if (variable.index < 0 || variable.index >= variables)
        throw Error{fmt::format("there is no variable {}", variable.index)};
      validate_coefficient(coefficient);
    }
  } catch (const Error& error) {
    throw Error{fmt::format("{}: {}", name, error.what())};
  }
}

Limits without_constant(const Limits& limits, double constant, double magnitude) {
  constexpr int kDigits = 14;
  if (magnitude <= 1) return {limits.lower - constant, limits.upper - constant};
  const double scale = std::pow(10.0, std::max(0.0, kDigits - std::floor(std::log10(magnitude))));
  const auto moved = [&](double limit) {
    const double difference = limit - constant;
    return std::abs(difference) < magnitude ? std::round(difference * scale) / scale : difference;
  };
  return {moved(limits.lower), moved(limits.upper)};
}

}  // namespace amortix::detail
