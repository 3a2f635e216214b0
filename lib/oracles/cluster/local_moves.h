#pragma once

#include "oracles/cluster/effort.h"
#include "oracles/cluster/graph.h"

namespace amortix::detail::cluster {

/// Moves single items to the cluster that draws them most, and joins whole clusters in the same way, for as
/// long as that gains. No weight may be +∞, and no edge of −∞ may be joined to begin with.
void improve(const Graph& graph, Clusters& clusters, Effort& effort);

}  // namespace amortix::detail::cluster
