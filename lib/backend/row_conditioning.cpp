#include "backend/row_conditioning.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>

#include "model/layout.h"

namespace amortix::detail {
namespace {

// With more grid steps to a coefficient, GLPK begins to lose feasible solutions on random rows.
// A row that has to be rounded anyway gets a coarser grid, on which it is safer still.
constexpr double kMostSteps = 1e6;
constexpr double kMostRoundedSteps = 1e4;
constexpr double kRoundingOfRow = 1e-6;  // This is measured in steps of the grid.

// On a fine grid, rows can be so nearly parallel that a solution on their limits is lost to rounding.
// A quarter of a step makes it an inner point, and lets no other solution in.
constexpr double kFineGrid = 1000;
constexpr double kLeewayOfRow = 0.25;

/// Shrinks big-M coefficients. In `sign` a·x <= `sign` b
/// over binaries, no coefficient needs to exceed the most by which the row can be broken.
void tighten(std::vector<double>& values, double& limit, double sign) {
  long double excess = -sign * limit;
  for (const double value : values) excess += std::max(sign * value, 0.0);
  if (excess <= 0) return;
  const auto most = static_cast<double>(excess);
  double reach = 0;
  for (double& value : values) {
    value = std::clamp(value, -most, most);
    reach += std::max(sign * value, 0.0);
  }
  // The row can still be broken by as much. This form of its limit holds no M to cancel.
  limit = sign *
          (reach * (1 + std::numeric_limits<double>::epsilon() * static_cast<double>(values.size())) - most);
}

/// Makes the coefficients whole, in units of a power of ten, so that short decimals stay exact.
void round_to_grid(std::vector<double>& values, double& lower, double& upper, double largest) {
  const auto scale_for = [largest](long double steps) {
    return std::pow(10.0L, std::floor(std::log10(steps / largest)));
  };
  const long double fine = scale_for(kMostSteps);
  const auto on_grid = [fine](double value) {
    return std::abs(value * fine - std::round(value * fine)) <= kRoundingOfRow;
  };
  const long double scale = std::ranges::all_of(values, on_grid) ? fine : scale_for(kMostRoundedSteps);
  long double least = lower * scale;
  long double most = upper * scale;
  std::int64_t divisor = 0;
  for (double& value : values) {
    const long double exact = value * scale;
    value = static_cast<double>(std::round(exact));
    (value > exact ? most : least) += value - exact;
    divisor = std::gcd(divisor, static_cast<std::int64_t>(value));
  }
  const auto unit = static_cast<double>(divisor);
  for (double& value : values) value /= unit;
  lower = static_cast<double>(std::ceil((least - kRoundingOfRow) / unit));
  upper = static_cast<double>(std::floor((most + kRoundingOfRow) / unit));
  // If no point of the grid is allowed, the limits go between two points.
  if (lower > upper) lower = upper = upper + 0.5;
}

double largest_of(const std::vector<double>& values) {
  double largest = 0;
  for (const double value : values) largest = std::max(largest, std::abs(value));
  return largest;
}

}  // namespace

double trusted_step(const Row& row) {
  constexpr int kMostTrustedSteps = 100;
  double largest = 0;
  for (const Term& term : row.terms) largest = std::max(largest, std::abs(term.coefficient));
  for (int steps = 1; steps <= kMostTrustedSteps; ++steps) {
    const auto is_on_grid = [&](const Term& term) {
      const double size = std::abs(term.coefficient) / largest * steps;
      return std::abs(size - std::round(size)) <= 4 * std::numeric_limits<double>::epsilon() * size;
    };
    if (std::ranges::all_of(row.terms, is_on_grid)) return row.terms.empty() ? 1 : largest / steps;
  }
  return 0;
}

void condition_row(double step, std::vector<double>& values, double& lower, double& upper) {
  if (step > 0 && step != 1) {
    for (double& value : values) value = std::round(value / step);
    lower = std::ceil(lower / step - kRoundingOfRow);
    upper = std::floor(upper / step + kRoundingOfRow);
    if (lower > upper) lower = upper = upper + 0.5;
  }
  // Cancelling a big M must not take the last digits of the limits with it.
  double rounding = 0;
  for (const double value : values) rounding += 2 * std::numeric_limits<double>::epsilon() * std::abs(value);
  lower -= rounding;
  upper += rounding;
  if (lower == -kInfinity) tighten(values, upper, +1);
  if (upper == kInfinity) tighten(values, lower, -1);
  if (largest_of(values) == 0) return;
  round_to_grid(values, lower, upper, largest_of(values));
  if (largest_of(values) > kFineGrid) {
    lower -= kLeewayOfRow;
    upper += kLeewayOfRow;
  }
  const int exponent = -std::ilogb(largest_of(values));
  lower = std::ldexp(lower, exponent);
  upper = std::ldexp(upper, exponent);
  for (double& value : values) value = std::ldexp(value, exponent);
}

}  // namespace amortix::detail
