// Generated tasks in the rule language.
#pragma once

#include <cstddef>

#include "bench/workloads/workload.h"

namespace amortix::bench {

/// Documents of three to eight events, whose order is transitive.
[[nodiscard]] Workload event_orders(std::size_t count);

/// One of 4,000 labels has up to three parents. With a lower `lead` of the true labels, more are wrongly on.
[[nodiscard]] Workload hierarchy(double lead, std::size_t count);

/// 245 clauses over 40 labels, which say what a thing in a scene can be and do.
[[nodiscard]] Workload clauses(std::size_t count);

/// All ordered pairs of some items, under transitivity, with an argmax that keeps it. The pairs that are on
/// are those within runs of `run` items, in the items' order.
[[nodiscard]] Workload transitive_pairs(int items, int run, std::size_t count);

}  // namespace amortix::bench
