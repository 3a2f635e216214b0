#include "oracles/cluster/reductions.h"

#include <algorithm>
#include <cmath>

#include "base/disjoint_sets.h"

namespace amortix::detail::cluster {
namespace {

// A sum of weights is wrong by less than this share of their sizes.
constexpr double kSumRounding = 1e-10;

// Comparing an item with a neighbour that has this many times its links could take quadratic time.
constexpr std::size_t kMostLinkRatio = 8;

class Reducer {
 public:
  Reducer(const Graph& graph, double unit) : graph_{graph}, unit_{unit}, sums_(graph.items) {
    for (int e = 0; const auto [a, b, weight] : graph.edges) {
      for (Sums* own : {&sums_[a], &sums_[b]}) {
        own->is_barred |= weight == kForbidden;
        own->sizes += weight == kForbidden ? 0 : std::abs(weight);
        own->positive += std::max(0.0, weight);
        if (weight > 0 && (own->heaviest < 0 || weight > graph.edges[own->heaviest].weight))
          own->heaviest = e;
      }
      ++e;
    }
  }

  /// Tries the heaviest edge of each item. Looking for alike items costs more, so it comes last.
  void join_into(DisjointSets& sets) {
    bool any = false;
    for (const bool compares : {false, true}) {
      if (compares && any) return;
      if (compares) links_ = graph_.links();
      for (int u = 0; u < graph_.items; ++u) {
        if (sums_[u].heaviest < 0 || sets.size(u) > 1) continue;
        const auto [a, b, weight] = graph_.edges[sums_[u].heaviest];
        const int v = a + b - u;
        const bool is_sure = compares ? sets.size(v) == 1 && are_alike(u, v, weight)
                                      : is_heavy(u, weight) || (sets.size(v) == 1 && is_heavy(u, v, weight));
        if (is_sure) sets.join(u, v);
        any |= is_sure;
      }
    }
  }

 private:
  struct Sums {
    double sizes = 0;  // It leaves out the edges of −∞.
    double positive = 0;
    int heaviest = -1;
    bool is_barred = false;  // The item has an edge of −∞.
  };

  /// A move that loses less than the unit loses nothing.
  [[nodiscard]] bool outweighs(double weight, double sum, double sizes) const {
    return weight + unit_ / 2 >= sum + kSumRounding * sizes;
  }

  [[nodiscard]] bool is_heavy(int u, double weight) const {
    return !sums_[u].is_barred && outweighs(weight, sums_[u].sizes - weight, sums_[u].sizes);
  }

  [[nodiscard]] bool is_heavy(int u, int v, double weight) const {
    const double positive = sums_[u].positive + sums_[v].positive;
    return outweighs(weight, positive - 2 * weight, positive);
  }

  /// α evens out the sizes of the two items' weights, which differ once one stands for several.
  [[nodiscard]] bool are_alike(int u, int v, double weight) {
    if (links_[v].size() > kMostLinkRatio * links_[u].size()) return false;
    const double at_u = sums_[u].sizes - weight, at_v = sums_[v].sizes - weight;
    const double alpha = at_u > 0 && at_v > 0 ? std::clamp(at_v / (at_u + at_v), 0.01, 0.99) : 0.5;
    differences_.resize(graph_.items);
    for (const auto [x, edge] : links_[u]) differences_[x] = alpha * graph_.edges[edge].weight;
    for (const auto [x, edge] : links_[v]) {
      const double own = (1 - alpha) * graph_.edges[edge].weight;
      differences_[x] = differences_[x] == own ? 0 : differences_[x] - own;  // Both may be −∞.
    }
    differences_[u] = differences_[v] = 0;
    double sum = 0;
    for (const int end : {u, v}) {
      for (const Link link : links_[end]) sum += std::abs(std::exchange(differences_[link.item], 0));
    }
    return outweighs(weight, sum, sums_[u].sizes + sums_[v].sizes);
  }

  const Graph& graph_;
  double unit_;
  std::vector<Sums> sums_;
  Lists<Link> links_;
  std::vector<double> differences_;
};

}  // namespace

Clusters sure_clusters(const Graph& graph, double unit, Effort& effort) {
  DisjointSets sets{graph.items};
  bool any_decided = false;
  for (const auto [a, b, weight] : graph.edges) {
    if (weight == kInfinity) sets.join(a, b);
    any_decided |= weight == kInfinity;
  }
  if (!any_decided) Reducer{graph, unit}.join_into(sets);
  effort.add(20 * graph.edges.size());
  return sets.roots();
}

}  // namespace amortix::detail::cluster
