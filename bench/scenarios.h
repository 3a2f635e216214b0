// Generated streams at the sizes of real models, known by name.
#pragma once

#include <cstddef>
#include <string_view>

#include "bench/workload.h"

namespace amortix::bench {

/// Up to `limit` seeded problems. Throws if the name is unknown.
[[nodiscard]] Workload scenario(std::string_view name, std::size_t limit);

}  // namespace amortix::bench
