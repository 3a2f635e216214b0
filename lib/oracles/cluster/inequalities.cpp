#include "oracles/cluster/inequalities.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "base/hash.h"

namespace amortix::detail::cluster {
namespace {

// The sweeps do not converge, so x violates many inequalities a little. Adding those only slows the sweeps.
constexpr double kLeastViolation = 0.05;
constexpr double kLeastStarViolation = 0.03;

// Each edge counts as this much longer, so that of two nearly equal paths the one with fewer edges wins.
constexpr double kLengthOfHop = 0.01;

// Stars need a table of all pairs of items.
constexpr int kMostItemsForStars = 1000;
constexpr int kMostStarsOfItem = 6;

Lists<Link> unparted_links(const Graph& graph, const CutBound& bound) {
  return graph.links([&](int edge) { return bound.parted[edge] < 1 - kLeastViolation; });
}

/// Finds the cycles of one item's edges at a time.
class CycleFinder {
 public:
  CycleFinder(const Graph& graph, CutBound& bound, Effort& effort)
      : x_{bound.parted},
        bound_{bound},
        effort_{effort},
        links_{graph.links([this](int edge) { return x_[edge] > kLeastViolation; })},
        near_{unparted_links(graph, bound)},
        targets_(graph.items),
        visits_(graph.items),
        is_complete_{2 * graph.edges.size() == static_cast<std::size_t>(graph.items) * (graph.items - 1)} {}

  void add_cycles_of(int source) {
    int open = 0;
    for (const auto [item, edge] : links_[source]) {
      if (item < source) continue;
      targets_[item] = {edge};
      ++open;
    }
    if (open > 0) open -= add_triangles(source);
    if (open > 0 && !is_complete_) add_paths(source, open);
    for (const Link link : links_[source]) targets_[link.item] = {};
  }

 private:
  /// The other end of one of the source's edges, with the best triangle so far.
  struct Target {
    int edge = -1;
    int first = -1;
    int second = -1;
    double merit = 0;
  };
  struct Visit {
    int source = -1;
    Link back = {};
    double distance = 0;  // It counts the hops too.
    double length = 0;
  };

  /// Many triangles are violated alike. A hash picks among them, so that they are spread over the edges.
  int add_triangles(int source) {
    for (const auto [middle, first] : near_[source]) {
      for (const auto [item, second] : near_[middle]) {
        Target& target = targets_[item];
        if (target.edge < 0) continue;
        const double violation = x_[target.edge] - x_[first] - x_[second];
        if (violation < kLeastViolation) continue;
        const std::uint64_t hash = mixed(mixed(effort_.work(), target.edge), middle);
        const double merit = violation * static_cast<double>(1024 + (hash >> 54U));
        if (merit > target.merit) target = {target.edge, first, second, merit};
      }
      effort_.add(3 * near_[middle].size());
    }
    int count = 0;
    for (const Link link : links_[source]) {
      Target& target = targets_[link.item];
      if (target.first < 0) continue;
      terms_ = {{std::exchange(target.edge, -1), 1}, {target.first, -1}, {target.second, -1}};
      bound_.add(terms_, 0);
      ++count;
    }
    effort_.add(50 * count);
    return count;
  }

  /// Dijkstra's search, until it has met the `open` targets that are left.
  void add_paths(int source, int open) {
    double reach = 0;
    for (const auto [item, edge] : links_[source])
      reach = std::max(reach, targets_[item].edge < 0 ? 0 : x_[edge]);
    visits_[source] = {source};
    heap_.assign(1, {0, source});
    while (!heap_.empty() && open > 0) {
      std::ranges::pop_heap(heap_, std::greater{});
      const auto [distance, item] = heap_.back();
      heap_.pop_back();
      if (distance > visits_[item].distance) continue;
      if (const int edge = targets_[item].edge; edge >= 0) {
        --open;
        if (x_[edge] - visits_[item].length >= kLeastViolation) add_path(edge, item, source);
      }
      for (const auto [next, edge] : near_[item]) {
        const Visit visit{
            source, {item, edge}, distance + x_[edge] + kLengthOfHop, visits_[item].length + x_[edge]};
        if (visit.length > reach - kLeastViolation) continue;
        if (visits_[next].source == source && visits_[next].distance <= visit.distance) continue;
        visits_[next] = visit;
        heap_.emplace_back(visit.distance, next);
        std::ranges::push_heap(heap_, std::greater{});
      }
      effort_.add(30 + 4 * near_[item].size());
    }
  }

  void add_path(int edge, int item, int source) {
    terms_ = {{edge, 1}};
    for (; item != source; item = visits_[item].back.item) terms_.push_back({visits_[item].back.edge, -1});
    effort_.add(20 * terms_.size());
    bound_.add(terms_, 0);
  }

  const std::vector<double>& x_;
  CutBound& bound_;
  Effort& effort_;
  Lists<Link> links_;  // These edges are parted at least a little,
  Lists<Link> near_;   // and these are joined at least a little.
  std::vector<Target> targets_;
  std::vector<Visit> visits_;
  bool is_complete_;
  std::vector<std::pair<double, int>> heap_;
  std::vector<CutTerm> terms_;
};

class StarFinder {
 public:
  StarFinder(const Graph& graph, CutBound& bound)
      : bound_{bound}, items_{graph.items}, edges_(static_cast<std::size_t>(items_) * items_, -1) {
    for (int e = 0; const Edge& edge : graph.edges) {
      edges_[edge.a * items_ + edge.b] = edges_[edge.b * items_ + edge.a] = e;
      ++e;
    }
  }

  /// Grows T from one of the centre's links, and returns whether that has given a new inequality.
  bool add_star(std::span<const Link> links, std::size_t next, Effort& effort) {
    gains_.resize(links.size());
    std::ranges::transform(links, gains_.begin(), [this](Link link) { return joined(link.edge); });
    members_.clear();
    terms_.clear();
    double sum = 0;
    for (; gains_[next] > kLeastViolation; next = std::ranges::max_element(gains_) - gains_.begin()) {
      const int* const edges = &edges_[links[next].item * items_];
      sum += gains_[next];
      terms_.push_back({links[next].edge, -1});
      for (const int member : members_) terms_.push_back({edges[member], 1});
      members_.push_back(links[next].item);
      for (std::size_t i = 0; i < links.size(); ++i) gains_[i] -= joined(edges[links[i].item]);
      effort.add(4 * links.size());
    }
    const int size = static_cast<int>(members_.size());
    return size > 2 && sum > 1 + kLeastStarViolation && bound_.add(terms_, (size - 1) * (size - 2) / 2);
  }

 private:
  /// Items without an edge may be joined, so they cannot both be in T.
  [[nodiscard]] double joined(int edge) const { return edge < 0 ? 1 : 1 - bound_.parted[edge]; }

  CutBound& bound_;
  int items_;
  std::vector<int> edges_;
  std::vector<double> gains_;
  std::vector<int> members_;
  std::vector<CutTerm> terms_;
};

}  // namespace

void add_cycles(const Graph& graph, CutBound& bound, Effort& effort) {
  CycleFinder finder{graph, bound, effort};
  effort.add(15 * graph.edges.size());
  for (int source = 0; source < graph.items && !effort.is_spent(); ++source) finder.add_cycles_of(source);
}

void add_stars(const Graph& graph, CutBound& bound, Effort& effort) {
  if (graph.items > kMostItemsForStars) return;
  const Lists<Link> near = unparted_links(graph, bound);
  StarFinder finder{graph, bound};
  for (int centre = 0; centre < graph.items && !effort.is_spent(); ++centre) {
    const std::span<const Link> links = near[centre];
    const std::uint64_t offset = mixed(effort.work(), centre) >> 32U;
    int found = 0;
    for (std::size_t i = 0; i < links.size() && found < kMostStarsOfItem; ++i) {
      const std::size_t first = (offset + i) % links.size();
      if (bound.parted[links[first].edge] > kLeastViolation && finder.add_star(links, first, effort)) ++found;
    }
  }
}

}  // namespace amortix::detail::cluster
