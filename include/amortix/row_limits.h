#pragma once

#include <limits>

namespace amortix {

/// The range that the sum of a linear constraint must lie in, such as `{.upper = 1}`. Both ends are included,
/// and an end that is left out is infinite.
struct Limits {
  double lower = -std::numeric_limits<double>::infinity();  ///< The least that the sum may be.
  double upper = std::numeric_limits<double>::infinity();   ///< The most that the sum may be.
};

}  // namespace amortix
