#include "oracles/cluster/local_moves.h"

#include <utility>

#include "base/disjoint_sets.h"

namespace amortix::detail::cluster {
namespace {

// Later passes gain little, and rounding could make two moves undo each other for ever.
constexpr int kMostPasses = 16;

/// Returns whether any item has moved.
bool move_items(const Graph& graph, const Lists<Link>& links, Clusters& clusters, Effort& effort) {
  std::vector<int> sizes(graph.items), empty;
  for (const int own : clusters) ++sizes[own];
  for (int c = 0; c < graph.items; ++c) {
    if (sizes[c] == 0) empty.push_back(c);
  }
  std::vector<double> pulls(graph.items);
  int pass = 0;
  for (bool moved = true; std::exchange(moved, false) && pass < kMostPasses; pass += moved ? 1 : 0) {
    for (int item = 0; item < graph.items; ++item) {
      for (const auto [other, edge] : links[item]) pulls[clusters[other]] += graph.edges[edge].weight;
      const int own = clusters[item];
      int best = pulls[own] < 0 ? empty.back() : own;
      for (const Link link : links[item])
        best = pulls[clusters[link.item]] > pulls[best] ? clusters[link.item] : best;
      for (const Link link : links[item]) pulls[clusters[link.item]] = 0;
      if (best == own) continue;
      if (sizes[best]++ == 0) empty.pop_back();
      if (--sizes[own] == 0) empty.push_back(own);
      clusters[item] = best;
      moved = true;
    }
    effort.add(5 * links.items());
  }
  return pass > 0;
}

}  // namespace

void improve(const Graph& graph, Clusters& clusters, Effort& effort) {
  const Lists<Link> links = graph.links();
  for (int pass = 0; pass < kMostPasses; ++pass) {
    move_items(graph, links, clusters, effort);
    const int count = renumber(clusters);
    const Graph joinable = contract(graph, clusters, count).graph;
    Clusters joined = singletons(count);
    effort.add(10 * links.items());
    if (!move_items(joinable, joinable.links(), joined, effort)) return;
    for (int& own : clusters) own = joined[own];
  }
}

}  // namespace amortix::detail::cluster
