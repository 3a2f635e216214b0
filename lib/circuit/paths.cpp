#include "circuit/paths.h"

#include <algorithm>
#include <cassert>
#include <map>

#include "model/argmax.h"

namespace amortix::detail {
namespace {

/// For a layer of `kLabels` labels; 0 stands for any number.
template <int kLabels>
void measure_layer(const Diagram::Layer& layer, const double* __restrict losses,
                   const double* __restrict below, double* __restrict distance) {
  const int labels = kLabels > 0 ? kLabels : layer.labels;
  const Node* const end = layer.arcs.data() + layer.arcs.size();
#pragma GCC unroll 2
  for (const Node* arcs = layer.arcs.data(); arcs != end; arcs += labels) {
    double least = losses[0] + below[arcs[0]];
    for (int label = 1; label < labels; ++label) least = std::min(least, losses[label] + below[arcs[label]]);
    *++distance = least;
  }
}

}  // namespace

bool Paths::measure(Objective scores) {
  if (starts_.empty()) {
    assert(diagram_.fits(layout_));
    starts_.push_back(0);
    for (const Diagram::Layer& layer : diagram_.layers) starts_.push_back(starts_.back() + layer.width() + 1);
    distances_.assign(starts_.back() + 2, kInfinity);
    distances_.back() = 0;
    losses_.resize(layout_.variables());
  }
  if (!write_losses(layout_, scores, losses_)) return false;
  for (std::size_t i = diagram_.layers.size(); i-- > 0;) {
    const Diagram::Layer& layer = diagram_.layers[i];
    (layer.labels == 2 ? measure_layer<2> : measure_layer<0>)(layer, losses_of(i), distances_of(i + 1),
                                                              &distances_[starts_[i]]);
  }
  return distances_[diagram_.root] < kInfinity;
}

/// Writes the labels of the shortest path from a node to the end.
void Paths::follow(std::size_t layer, Node node, std::span<int> labels) const {
  for (; layer < diagram_.layers.size(); ++layer) {
    const Diagram::Layer& own = diagram_.layers[layer];
    const Node* arcs = own.arcs_of(node);
    const double *losses = losses_of(layer), *below = distances_of(layer + 1);
    int best = 0;
    double least = losses[0] + below[arcs[0]];
    for (int label = 1; label < own.labels; ++label) {
      const double length = losses[label] + below[arcs[label]];
      best = length < least ? label : best;
      least = std::min(least, length);
    }
    labels[own.group] = best;
    node = arcs[best];
  }
}

/// Every path but the shortest follows an earlier one down to some layer, takes another arc there, and then
/// the shortest way to the end. The distances give that detour's length without another pass.
void Paths::each_shortest(int count, const std::function<bool(Labels, double)>& visit) const {
  struct Detour {
    std::size_t path;
    std::size_t layer;
    int label;
  };
  std::multimap<double, Detour> detours;  // It keeps only as many as may still be wanted.
  std::vector<std::vector<int>> paths(1, std::vector<int>(layout_.groups()));
  shortest(paths[0]);
  double length = distances_[diagram_.root];
  for (std::size_t first_free = 0; visit(paths.back(), length) && std::ssize(paths) < count;) {
    Node node = diagram_.root;
    for (std::size_t i = 0; const Diagram::Layer& layer : diagram_.layers) {
      const int taken = paths.back()[layer.group];
      for (int label = 0; i >= first_free && label < layer.labels; ++label) {
        const double extra =
            losses_of(i)[label] + distances_of(i + 1)[layer.arcs_of(node)[label]] - distances_of(i)[node];
        if (label == taken || extra == kInfinity) continue;
        detours.emplace(length + extra, Detour{paths.size() - 1, i, label});
        if (std::ssize(detours) + std::ssize(paths) > count) detours.erase(std::prev(detours.end()));
      }
      node = layer.arcs_of(node)[taken];
      ++i;
    }
    if (detours.empty()) return;
    const auto next = detours.extract(detours.begin());
    std::vector<int>& path = paths.emplace_back(paths[next.mapped().path]);
    path[diagram_.layers[next.mapped().layer].group] = next.mapped().label;
    first_free = next.mapped().layer + 1;
    node = diagram_.root;
    for (const Diagram::Layer& layer : std::span{diagram_.layers}.first(first_free))
      node = layer.arcs_of(node)[path[layer.group]];
    follow(first_free, node, path);
    length = next.key();
  }
}

}  // namespace amortix::detail
