#include "model/linear_program.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "amortix/error.h"
#include "model/layout.h"

namespace amortix::detail {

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

}  // namespace amortix::detail
