#pragma once

#include <cstdint>
#include <limits>

namespace amortix::detail {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// This much work is no limit at all.
inline constexpr std::int64_t kEndless = std::numeric_limits<std::int64_t>::max();

}  // namespace amortix::detail
