// A trellis is a layered graph whose paths are the feasible labellings: a chain of tags, a choice of spans,
// or a decision diagram. Unlike a diagram, it may use one list of arcs in many places, so a chain needs no
// memory for the arcs of each token. Its passes are the forward-backward algorithm.
#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <memory>
#include <span>
#include <type_traits>
#include <vector>

#include "base/lists.h"
#include "circuit/sums/weight.h"

namespace amortix::detail::sum {

struct Arc {
  int label;
  int to;
};

/// The arcs of each node in a block of nodes, which lead into another block.
using Arcs = Lists<Arc>;

class Trellis {
 public:
  /// Each node takes up to 64 bytes in a pass.
  static constexpr std::int64_t kMostNodes = 20'000'000;

  /// Begins a trellis of one node. `arcs` is kept alive for the moves to refer to.
  void reset(int groups, std::shared_ptr<const void> arcs);

  /// Begins a layer whose arcs choose one of the `labels` of `group`, and whose weights start at `weights`.
  /// Arcs that choose nothing have the group −1, the label 0 and the last weight, which is 1.
  void begin_layer(int group, int weights, int labels = 0);

  /// Gives `nodes` nodes of the layer, starting at `from`, the first of these lists of arcs. They lead into
  /// the block of the next layer that starts at `to`.
  /// A move is *dense* if each node's labels are consecutive, and so are the nodes that they lead to.
  void add_move(const Arcs& arcs, int nodes, int from = 0, int to = 0, bool is_dense = false);

  /// Says how many nodes the next layer has, and returns false if all are then too many. The last has one.
  bool end_layer(std::int64_t nodes);

  [[nodiscard]] std::int64_t work() const { return work_; }

  /// Sets each node's `inside`, which is the weight of the paths from it to the end. With doubles it may also
  /// lift some of the weights.
  template <class Weight>
  Weight total(Pass<Weight>& pass) const {
    pass.inside.assign(nodes_, Weight{});
    pass.inside.back() = Weight{1};
    for (auto layer = layers_.size(); layer-- > 0;) {
      pull(layer, pass);
      if constexpr (std::is_same_v<Weight, double>) lift_if_small(static_cast<int>(layer), pass);
    }
    return pass.inside[0];
  }

  /// Follows `total`. It also sets each node's `outside`, which is the weight of the paths that lead to it.
  template <class Weight>
  void share(Pass<Weight>& pass) const {
    pass.outside.assign(nodes_, Weight{});
    pass.outside[0] = Weight{1};
    for (std::size_t layer = 0; layer < layers_.size(); ++layer) {
      const Weight* __restrict weights = &pass.weights[layers_[layer].weights];
      Weight* __restrict shares = &pass.shares[layers_[layer].weights];
      each_node(layer, [&](int node, std::span<const Arc> arcs, const Move& move) {
        const Weight before = pass.outside[node];
        if (before == Weight{}) return;
        const Weight* __restrict inside = &pass.inside[move.to];
        Weight* __restrict outside = &pass.outside[move.to];
        const auto follow = [&](int label, int to) {
          const Weight through = before * weights[label];
          outside[to] += through;
          shares[label] += through * inside[to];
        };
        if (move.is_dense) {
          const auto [label, to] = arcs[0];
          for (int i = 0; i < std::ssize(arcs); ++i) follow(label + i, to + i);
        } else {
          for (const auto [label, to] : arcs) follow(label, to);
        }
      });
    }
  }

  /// Follows `share`, and gives the total once the weights of some groups have changed. It passes only over
  /// the layers from the first of those to the last.
  template <class Weight>
  Weight total_after_change(std::span<const int> groups, Pass<Weight>& pass) const {
    const auto layer_of = [this](int group) { return layer_of_group_[group]; };
    const auto [early, late] = std::ranges::minmax(groups, {}, layer_of);
    const int first = layer_of(early), last = layer_of(late);
    const auto changed = std::span{pass.inside}.first(first_node(last + 1)).subspan(first_node(first));
    const std::vector<Weight> kept(changed.begin(), changed.end());
    std::ranges::fill(changed, Weight{});
    for (int layer = last; layer >= first; --layer) pull(layer, pass);
    Weight sum{};
    for (int node = first_node(first); node < first_node(first + 1); ++node)
      sum += pass.outside[node] * pass.inside[node];
    std::ranges::copy(kept, changed.begin());
    return sum;
  }

  /// Follows `total`, and picks a labelling with the probability of its weight.
  template <class Weight>
  void draw(const Pass<Weight>& pass, Random& random, std::span<int> labels) const {
    for (int layer = 0, node = 0; layer < std::ssize(layers_); ++layer) {
      Sampler sampler{random};
      Arc taken{};
      for (const Move& move : moves_of(layer)) {
        if (node < move.from || node >= move.from + move.nodes) continue;
        for (const auto [label, to] : (*move.arcs)[node - move.from]) {
          const Weight weight = pass.weights[layers_[layer].weights + label] * pass.inside[move.to + to];
          if (sampler.takes(static_cast<double>(weight / pass.inside[node]))) taken = {label, move.to + to};
        }
      }
      if (layers_[layer].group >= 0) labels[layers_[layer].group] = taken.label;
      node = taken.to;
    }
  }

 private:
  struct Move {
    const Arcs* arcs;
    int nodes;
    int from;
    int to;
    bool is_dense;
  };
  struct Layer {
    int group;
    int weights;
    int labels;
    int first_node;
    int first_move;
    int moves = 0;
  };

  [[nodiscard]] int first_node(int layer) const {
    return layer < std::ssize(layers_) ? layers_[layer].first_node : last_layer_;
  }
  [[nodiscard]] std::span<const Move> moves_of(std::size_t layer) const {
    return std::span{moves_}.subspan(layers_[layer].first_move, layers_[layer].moves);
  }

  template <class Visit>
  void each_node(std::size_t layer, const Visit& visit) const {
    for (const Move& move : moves_of(layer)) {
      for (int node = 0; node < move.nodes; ++node) visit(move.from + node, (*move.arcs)[node], move);
    }
  }

  template <class Weight>
  void pull(std::size_t layer, Pass<Weight>& pass) const {
    const Weight* weights = &pass.weights[layers_[layer].weights];
    each_node(layer, [&](int node, std::span<const Arc> arcs, const Move& move) {
      const Weight* inside = &pass.inside[move.to];
      if constexpr (std::is_same_v<Weight, double>) {
        using Run = Eigen::Map<const Eigen::VectorXd>;
        if (const auto size = std::ssize(arcs); move.is_dense) {
          pass.inside[node] += Run{weights + arcs[0].label, size}.dot(Run{inside + arcs[0].to, size});
          return;
        }
      }
      Weight sum = pass.inside[node];
      for (const auto [label, to] : arcs) sum += weights[label] * inside[to];
      pass.inside[node] = sum;
    });
  }

  /// A group's weights serve one layer only, so a lift needs only that layer to be summed again.
  template <class Weight>
  void lift_if_small(int layer, Pass<Weight>& pass) const {
    constexpr int kGroupsBetweenLooks = 8;  // A look costs about as much as a sparse layer.
    const Layer& own = layers_[layer];
    if (own.group % kGroupsBetweenLooks != kGroupsBetweenLooks - 1) return;
    const auto inside = std::span{pass.inside}.first(first_node(layer + 1)).subspan(own.first_node);
    if (inside.empty() || std::ranges::max(inside) * kLift >= 1) return;
    for (Weight& weight : std::span{pass.weights}.subspan(own.weights, own.labels)) weight *= kLift;
    std::ranges::fill(inside, 0);
    pull(layer, pass);
    ++pass.lifts;
  }

  std::shared_ptr<const void> owner_;
  std::vector<Layer> layers_;
  std::vector<Move> moves_;
  std::vector<int> layer_of_group_;
  int last_layer_ = 0;  // The nodes of the last layer so far start here.
  int nodes_ = 0;
  std::int64_t work_ = 0;
};

}  // namespace amortix::detail::sum
