// Correlation clustering, which is also called the multicut or the clique partitioning problem. An edge with
// a positive weight loses it if its items are *parted*, and one with a negative weight loses its size if they
// are *joined* in one cluster. An infinite weight decides its edge.
#pragma once

#include <span>
#include <vector>

#include "base/lists.h"
#include "model/layout.h"

namespace amortix::detail::cluster {

struct Edge {
  int a;
  int b;
  double weight;
};

/// An edge as one of its items sees it.
struct Link {
  int item;
  int edge;
};

/// A number for each item's cluster, which is less than the number of items.
using Clusters = std::vector<int>;

struct Graph {
  /// The links of each item, among the edges that `is_kept(edge)` chooses.
  template <class IsKept>
  [[nodiscard]] Lists<Link> links(const IsKept& is_kept) const {
    Lists<Link> all;
    all.assign(items, [&](const auto& put) {
      for (int e = static_cast<int>(edges.size()) - 1; e >= 0; --e) {
        if (!is_kept(e)) continue;
        put(edges[e].a, {edges[e].b, e});
        put(edges[e].b, {edges[e].a, e});
      }
    });
    return all;
  }
  [[nodiscard]] Lists<Link> links() const {
    return links([](int /*edge*/) { return true; });
  }

  [[nodiscard]] double loss(const Clusters& clusters) const;

  int items = 0;
  std::vector<Edge> edges;
};

/// A graph with one item for each cluster of another, and at most one edge between two items.
struct Quotient {
  Graph graph;
  std::vector<int> edge_of;  ///< It says what each of the other's edges became, or has −1 within a cluster.
  double loss = 0;           ///< The other graph loses this much more, whatever is decided.
};

[[nodiscard]] Clusters singletons(int items);

/// The clusters must be numbered below `count`.
[[nodiscard]] Quotient contract(const Graph& graph, const Clusters& clusters, int count);

}  // namespace amortix::detail::cluster
