#include "oracles/cluster/branching.h"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "base/disjoint_sets.h"
#include "model/unit.h"
#include "oracles/cluster/inequalities.h"
#include "oracles/cluster/local_moves.h"
#include "oracles/cluster/reductions.h"

namespace amortix::detail::cluster {
namespace {

// A node's tolerance adds to those of the nodes above it.
constexpr double kShareOfTolerance = 1.0 / 16;
constexpr double kShareOfUnit = 0.99;

// Another round of reductions, or a return to them, pays if one in so many items or edges has gone.
constexpr int kItemsPerReduction = 32;
constexpr int kEdgesPerFixing = 5;

// The bound has stalled once this many rounds together have closed less than this share of the gap.
constexpr int kRoundsOfTrial = 4;
constexpr double kLeastProgress = 0.2;

// The nodes above the present one may hold this many edges and terms, which is about half a gigabyte.
constexpr std::size_t kMostHeld = 16'000'000;
constexpr int kMostDepth = 2000;

// Each reduction may split a part off and so begin another level, which must not go on along a whole chain.
constexpr int kMostDepthToReduce = 40;

/// What all nodes of one search share.
struct Context {
  Effort& effort;
  double unit;
  std::size_t held = 0;
  int depth = 0;
};

class Node {
 public:
  /// Only clusterings that lose less than `cutoff` are of interest.
  Node(Context& context, Graph graph, CutBound bound, double cutoff)
      : context_{context},
        effort_{context.effort},
        graph_{std::move(graph)},
        bound_{std::move(bound)},
        cutoff_{cutoff},
        places_{singletons(graph_.items)} {}

  Solution solve() && {
    for (bool is_new = true; reduce() && !solve_parts(); is_new = false) {
      if (is_new) find_clusters();
      const Progress progress = tighten();
      if (progress == Progress::stalled) find_clusters();
      if (floor_ >= cutoff_) break;
      if (progress == Progress::spent || (!fix_edges() && !branch())) {
        best_.open_bound = floor_;
        break;
      }
    }
    return std::move(best_);
  }

 private:
  enum class Progress { decisive, stalled, spent };

  /// Joins the items of the edges that have been fixed, and then others for as long as that pays. Returns
  /// whether the node is still open.
  bool reduce() {
    for (bool pays = context_.depth < kMostDepthToReduce; paid_ < cutoff_;) {
      const bool has_fixed = std::ranges::count(graph_.edges, kInfinity, &Edge::weight) > 0;
      if (!has_fixed && !pays) return true;
      Clusters clusters = sure_clusters(graph_, context_.unit, effort_);
      const int count = renumber(clusters);
      if (count == graph_.items) return true;
      if (!has_fixed) pays = (graph_.items - count) * kItemsPerReduction >= graph_.items;
      join(clusters, count);
    }
    return false;
  }

  void join(const Clusters& clusters, int count) {
    Quotient quotient = contract(graph_, clusters, count);
    effort_.add(20 * graph_.edges.size());
    paid_ += quotient.loss;
    for (int& place : places_) place = clusters[place];
    graph_ = std::move(quotient.graph);
    if (bound_.parted.empty()) return;
    std::vector<CutBound::Home> homes(quotient.edge_of.size());
    std::ranges::transform(quotient.edge_of, homes.begin(), [this](int edge) -> CutBound::Home {
      if (edge < 0) return {CutBound::Home::kJoined};
      return {graph_.edges[edge].weight == kForbidden ? CutBound::Home::kParted : 0, edge};
    });
    const CutBound old = std::exchange(bound_, {});
    bound_.parted.assign(graph_.edges.size(), 1);
    old.hand_on(homes, {&bound_, 1}, effort_);
  }

  /// If the positive edges leave the graph in several parts, or have no conflict, this settles the node and
  /// returns true.
  bool solve_parts() {
    DisjointSets sets{graph_.items};
    for (const auto [a, b, weight] : graph_.edges) {
      if (weight > 0) sets.join(a, b);
    }
    Clusters parts = sets.roots();
    const int count = renumber(parts);
    if (graph_.loss(parts) == 0) {
      keep(parts, 0);
      return true;
    }
    if (count == 1) return false;

    std::vector<Graph> graphs(count);
    std::vector<CutBound> bounds(count);
    std::vector<int> locals(graph_.items);
    for (int item = 0; item < graph_.items; ++item) locals[item] = graphs[parts[item]].items++;
    std::vector<CutBound::Home> homes(graph_.edges.size(), {CutBound::Home::kParted});
    for (std::size_t e = 0; e < homes.size(); ++e) {
      const auto [a, b, weight] = graph_.edges[e];
      if (parts[a] != parts[b]) continue;
      std::vector<Edge>& edges = graphs[parts[a]].edges;
      if (weight != kForbidden) homes[e] = {parts[a], static_cast<int>(edges.size())};
      edges.push_back({locals[a], locals[b], weight});
      if (!bound_.parted.empty()) bounds[parts[a]].parted.push_back(1);
    }
    std::exchange(bound_, {}).hand_on(homes, bounds, effort_);

    const std::vector<Solution> solutions = solve_each(graphs, bounds);
    if (std::ssize(solutions) < count) return true;
    std::vector<int> offsets(count);
    for (int part = 1; part < count; ++part)
      offsets[part] = offsets[part - 1] + static_cast<int>(solutions[part - 1].clusters.size());
    for (int item = 0; item < graph_.items; ++item)
      parts[item] = offsets[parts[item]] + solutions[parts[item]].clusters[locals[item]];
    keep(parts, graph_.loss(parts));
    return true;
  }

  /// Stops at a part that has no clustering within what the others leave of the cutoff.
  std::vector<Solution> solve_each(std::vector<Graph>& graphs, std::vector<CutBound>& bounds) {
    std::vector<double> later(graphs.size() + 1);  // later[p] bounds the loss of the parts from p on.
    for (std::size_t p = graphs.size(); p-- > 0;)
      later[p] = later[p + 1] + std::max(0.0, bounds[p].evaluate(graphs[p]));
    std::vector<Solution> solutions;
    double lost = paid_, least = paid_;
    bool finished = true;
    for (std::size_t p = 0; p < graphs.size(); ++p) {
      const double cutoff = cutoff_ - lost - later[p + 1];
      Solution own = descend(std::move(graphs[p]), std::move(bounds[p]), cutoff);
      finished &= own.open_bound == kInfinity;
      least += std::max(0.0, std::min({own.open_bound, own.loss, cutoff}));
      lost += own.loss;
      if (!finished) best_.open_bound = std::max(floor_, least + later[p + 1]);
      if (own.loss == kInfinity) break;
      solutions.push_back(std::move(own));
    }
    return solutions;
  }

  Solution descend(Graph graph, CutBound bound, double cutoff) {
    const std::size_t size = graph_.edges.size() + bound_.size();
    context_.held += size;
    ++context_.depth;
    Solution solution = Node{context_, std::move(graph), std::move(bound), cutoff}.solve();
    --context_.depth;
    context_.held -= size;
    return solution;
  }

  /// Takes a clustering of the present graph, if it is the best so far.
  void keep(const Clusters& clusters, double own_loss) {
    const double loss = paid_ + own_loss;
    if (!(loss < cutoff_)) return;
    best_.loss = loss;
    best_.clusters.resize(places_.size());
    std::ranges::transform(places_, best_.clusters.begin(), [&](int place) { return clusters[place]; });
    cutoff_ = loss - std::max(kShareOfTolerance * effort_.query().tolerance(loss),
                              loss < kLargestWholeLoss ? kShareOfUnit * context_.unit : 0);
  }

  /// Rounds the linear program's x, once there is one.
  void find_clusters() {
    Clusters clusters = singletons(graph_.items);
    if (!bound_.parted.empty()) {
      Graph leanings = graph_;
      for (std::size_t e = 0; e < leanings.edges.size(); ++e) {
        if (double& weight = leanings.edges[e].weight; weight != kForbidden) weight = 0.5 - bound_.parted[e];
      }
      improve(leanings, clusters, effort_);
    }
    improve(graph_, clusters, effort_);
    keep(clusters, graph_.loss(clusters));
    if (bound_.parted.empty()) bound_.start(graph_, clusters);
  }

  /// Raises the bound until it closes the node or decides many edges, or gets no further.
  Progress tighten() {
    value_ = paid_ + bound_.evaluate(graph_);
    double highest = value_, before = value_;
    for (int round = 1; !effort_.is_spent(); ++round) {
      add_cycles(graph_, bound_, effort_);
      if (needs_stars_ || context_.depth > 0) add_stars(graph_, bound_, effort_);
      bound_.sweep(graph_, effort_);
      value_ = paid_ + bound_.evaluate(graph_);
      floor_ = std::max(floor_, value_);
      highest = std::max(highest, value_);
      if (context_.depth == 0) effort_.least_loss = floor_;
      if (floor_ >= cutoff_ || decides_many()) return Progress::decisive;
      if (round % kRoundsOfTrial != 0) continue;
      const bool is_slow = !(highest - before > kLeastProgress * (cutoff_ - highest));
      if (is_slow && (std::exchange(needs_stars_, true) || context_.depth > 0)) return Progress::stalled;
      if (is_slow) find_clusters();
      before = highest;
    }
    return Progress::spent;
  }

  /// Whether the bound reaches the cutoff if the edge goes against its reduced weight.
  [[nodiscard]] bool is_decided(std::size_t edge) const {
    const double weight = graph_.edges[edge].weight;
    return weight != kForbidden && value_ + std::abs(weight + bound_.shifts[edge]) >= cutoff_;
  }

  [[nodiscard]] bool decides_many() const {
    std::size_t decided = 0, open = 0;
    for (std::size_t e = 0; e < graph_.edges.size(); ++e) {
      decided += is_decided(e) ? 1 : 0;
      open += graph_.edges[e].weight != kForbidden ? 1 : 0;
    }
    return decided > 0 && decided * kEdgesPerFixing >= open;
  }

  /// Fixes every edge that the bound decides, and returns whether they were many.
  bool fix_edges() {
    const bool many = decides_many();
    for (std::size_t e = 0; e < graph_.edges.size(); ++e) {
      if (is_decided(e)) fix(graph_.edges[e], graph_.edges[e].weight + bound_.shifts[e] > 0);
    }
    return many;
  }

  void fix(Edge& edge, bool joined) {
    paid_ += std::max(0.0, joined ? -edge.weight : edge.weight);
    edge.weight = joined ? kInfinity : kForbidden;
  }

  /// Solves the side that joins an edge, and makes this node the other. Returns false if that is unfinished.
  bool branch() {
    int best = -1;
    double most = -1;
    for (int e = 0; e < std::ssize(graph_.edges); ++e) {
      const double weight = graph_.edges[e].weight, x = bound_.parted[e];
      const double doubt = (kTolerance + std::min(x, 1 - x)) * std::abs(weight);
      if (std::isfinite(weight) && doubt > most) std::tie(best, most) = std::pair{e, doubt};
    }
    if (best < 0) return true;  // Every edge is fixed, so the next reduction settles the node.
    if (context_.held > kMostHeld || context_.depth > kMostDepth) return false;
    effort_.has_branched = true;
    Graph joined = graph_;
    const double price = std::max(0.0, -std::exchange(joined.edges[best].weight, kInfinity));
    const Solution side = descend(std::move(joined), bound_, cutoff_ - paid_ - price);
    keep(side.clusters, price + side.loss);
    fix(graph_.edges[best], false);
    return side.open_bound == kInfinity;
  }

  Context& context_;
  Effort& effort_;
  Graph graph_;
  CutBound bound_;
  double cutoff_;
  std::vector<int> places_;  // It says which item of `graph_` each of the node's first items has become.
  double paid_ = 0;          // The decided edges lose this much, which `graph_` leaves out.
  double value_ = 0;         // This is the bound of the present multipliers,
  double floor_ = 0;         // and this the highest so far.
  bool needs_stars_ = false;
  Solution best_;
};

}  // namespace

Solution solve(const Graph& graph, Effort& effort) {
  Quotient simple = contract(graph, singletons(graph.items), graph.items);
  if (simple.loss == kInfinity) return {};
  Context context{effort,
                  unit_of(simple.graph.edges, [](const Edge& edge) { return std::abs(edge.weight); })};
  Solution solution = Node{context, std::move(simple.graph), {}, kInfinity}.solve();
  solution.loss += simple.loss;
  solution.open_bound += simple.loss;
  return solution;
}

}  // namespace amortix::detail::cluster
