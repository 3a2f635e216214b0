#pragma once

#include "oracles/cluster/graph.h"
#include "oracles/cluster/meter.h"

namespace amortix::detail::cluster {

/// Moves single items to the cluster that draws them most, and joins whole clusters in the same way, for as
/// long as that gains. No weight may be +∞, and no edge of −∞ may be joined to begin with.
void improve(const Graph& graph, Clusters& clusters, Meter& meter);

}  // namespace amortix::detail::cluster
