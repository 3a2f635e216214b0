#include "oracle/row_conditioning.h"

#include <algorithm>
#include <cmath>

#include "model/layout.h"

namespace amortix::detail {
namespace {

// On random rows with a wider range, GLPK begins to lose feasible solutions.
constexpr double kSmallestCoefficient = 1e-6;

/// Shrinks big-M coefficients. In `sign` a·x <= `sign` b
/// over binaries, no coefficient needs to exceed the most by which the row can be broken.
void tighten(std::vector<double>& values, double& limit, double sign) {
  long double excess = -sign * limit;
  for (const double value : values) excess += std::max(sign * value, 0.0);
  if (excess <= 0) return;
  long double reduced = sign * limit;
  const auto most = static_cast<double>(excess);
  for (double& value : values) {
    if (sign * value > most) reduced -= sign * value - excess;
    value = std::clamp(value, -most, most);
  }
  limit = sign * static_cast<double>(reduced);
}

}  // namespace

void condition_row(std::vector<double>& values, double& lower, double& upper) {
  if (lower == -kInfinity) tighten(values, upper, +1);
  if (upper == kInfinity) tighten(values, lower, -1);
  double largest = 0;
  for (const double value : values) largest = std::max(largest, std::abs(value));
  if (largest == 0) return;
  const int exponent = -std::ilogb(largest);
  lower = std::ldexp(lower, exponent);
  upper = std::ldexp(upper, exponent);
  bool dropped = false;
  for (double& value : values) {
    value = std::ldexp(value, exponent);
    if (value == 0 || std::abs(value) >= kSmallestCoefficient) continue;
    (value > 0 ? lower : upper) -= value;
    value = 0;
    dropped = true;
  }
  if (!dropped) return;
  // Limits that solutions miss by less than the simplex can see would mislead it just as well.
  lower -= kSmallestCoefficient;
  upper += kSmallestCoefficient;
}

}  // namespace amortix::detail
