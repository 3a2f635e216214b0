// Some edges are joined in an optimum whatever the others do (Böcker, Briesemeister and Klau, 2011; Lange,
// Karrenbauer and Andres, 2018). Take a clustering that parts the edge uv. It gets no worse by one of these
// moves if the edge weighs at least:
//
//  - the sizes of all other weights at u, by moving u to v's cluster;
//  - the other positive weights at u and at v, by making a cluster of just those two;
//  - Σ_x |α w_ux − (1 − α) w_vx| for some α from 0 to 1, by moving u to v or v to u. This finds items that
//    relate to the others alike.
//
// Joining other items only lowers those sums, so many edges can be joined at once.
#pragma once

#include "oracles/cluster/effort.h"
#include "oracles/cluster/graph.h"

namespace amortix::detail::cluster {

/// Clusters that some optimum keeps whole. If any weight is +∞, they are the components of those edges.
/// Every finite weight is a multiple of `unit`, unless that is 0.
[[nodiscard]] Clusters sure_clusters(const Graph& graph, double unit, Effort& effort);

}  // namespace amortix::detail::cluster
