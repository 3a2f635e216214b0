#pragma once

#include <cstddef>

#include "bench/workloads/workload.h"

namespace amortix::bench {

/// Sentences of 50 tokens with all spans up to 10 wide and all pairs of the best 30, under 7 types and 6
/// relations whose signatures are unions.
[[nodiscard]] Workload enumerated_spans(EntityRelation::Overlap overlap, std::size_t count);

/// Documents of 40 entities with all their pairs, under 6 types and 96 relations that are on or off.
[[nodiscard]] Workload documents(std::size_t count);

}  // namespace amortix::bench
