// Finds inequalities that the bound's x violates, and adds them to it.
#pragma once

#include "oracles/cluster/cut_bound.h"

namespace amortix::detail::cluster {

/// An edge is parted only if some edge of every other path between its items is: x_e ≤ Σ x_p. These alone
/// tell a clustering from any other choice of edges. Triangles are preferred, and then shortest paths.
void add_cycles(const Graph& graph, CutBound& bound, Effort& effort);

/// An item that is joined to several others joins them to each other. With y = 1 − x and a set T,
/// Σ_t y_st − Σ_{t < t'} y_tt' ≤ 1 (Grötschel and Wakabayashi, 1990). T is grown greedily.
void add_stars(const Graph& graph, CutBound& bound, Effort& effort);

}  // namespace amortix::detail::cluster
