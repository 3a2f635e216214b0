#pragma once

#include <cstddef>

#include "bench/workloads/workload.h"

namespace amortix::bench {

/// What makes a generated problem hard. The defaults are near the real streams.
struct Shape {
  int scale = 1;       ///< Times 4 entities, 10 candidates or 20 tokens.
  int labels = 0;      ///< Relations, roles or tags; 0 for 6, 29 or 17.
  double lead = 4;     ///< Of the hidden label, in standard deviations of the noise.
  int types = 1;       ///< That a signature allows on each side.
  bool local = false;  ///< No rule spans the problem, and only neighbouring entities are paired.
};

[[nodiscard]] Workload synthetic_relations(const Shape& shape, std::size_t count);
[[nodiscard]] Workload synthetic_roles(const Shape& shape, std::size_t count);
[[nodiscard]] Workload synthetic_tags(const Shape& shape, std::size_t count);

}  // namespace amortix::bench
