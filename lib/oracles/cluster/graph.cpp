#include "oracles/cluster/graph.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace amortix::detail::cluster {

double Graph::loss(const Clusters& clusters) const {
  double sum = 0;
  for (const auto [a, b, weight] : edges) sum += std::max(0.0, clusters[a] == clusters[b] ? -weight : weight);
  return sum;
}

Clusters singletons(int items) {
  Clusters clusters(items);
  std::iota(clusters.begin(), clusters.end(), 0);
  return clusters;
}

Quotient contract(const Graph& graph, const Clusters& clusters, int count) {
  Quotient result{{count, {}}, std::vector<int>(graph.edges.size(), -1)};
  Lists<Link> onward;
  onward.assign(count, [&](const auto& put) {
    for (int e = static_cast<int>(graph.edges.size()) - 1; e >= 0; --e) {
      const auto [first, second] = std::minmax(clusters[graph.edges[e].a], clusters[graph.edges[e].b]);
      put(first, {second, e});
    }
  });
  std::vector<Edge>& edges = result.graph.edges;
  edges.reserve(graph.edges.size());
  std::vector<int> edge_to(count, -1);
  for (int a = 0; a < count; ++a) {
    const auto first_edge = std::ssize(edges);
    for (const auto [b, e] : onward[a]) {
      const double weight = graph.edges[e].weight;
      if (a == b) {
        result.loss += std::max(0.0, -weight);
        continue;
      }
      if (edge_to[b] < first_edge) {
        edge_to[b] = static_cast<int>(edges.size());
        edges.push_back({a, b, 0});
      }
      double& sum = edges[result.edge_of[e] = edge_to[b]].weight;
      if ((sum < 0) != (weight < 0)) result.loss += std::min(std::abs(sum), std::abs(weight));
      sum = std::min(sum, weight) == kForbidden ? kForbidden : sum + weight;  // ∞ − ∞ has already lost all.
    }
  }
  return result;
}

}  // namespace amortix::detail::cluster
