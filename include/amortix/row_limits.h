#pragma once

#include <limits>

namespace amortix {

/// What the sum of a row's terms must lie within, such as `{.upper = 1}`.
struct Limits {
  double lower = -std::numeric_limits<double>::infinity();
  double upper = std::numeric_limits<double>::infinity();
};

}  // namespace amortix
