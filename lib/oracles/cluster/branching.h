// Branch and reduce. A node is a graph of its own, which shrinks as its edges are decided:
//
//  1. Items that an optimum keeps together become one (oracles/cluster/reductions.h).
//  2. Parts that no positive edge connects are solved apart.
//  3. Local moves find a clustering, and the linear program a bound (oracles/cluster/cut_bound.h).
//  4. The edges that the bound decides are fixed, and the node goes back to 1.
//  5. Otherwise it branches on the edge that is most in doubt.
#pragma once

#include "oracles/cluster/effort.h"
#include "oracles/cluster/graph.h"

namespace amortix::detail::cluster {

struct Solution {
  double loss = kInfinity;  ///< It is infinite if there are no clusters.
  Clusters clusters = {};

  /// No clustering that has not been ruled out loses less. It is infinite once the search has finished.
  double open_bound = kInfinity;
};

/// There is a clustering even if the effort runs out, unless the infinite weights allow none. The graph may
/// have loops, and several edges between two items.
[[nodiscard]] Solution solve(const Graph& graph, Effort& effort);

}  // namespace amortix::detail::cluster
