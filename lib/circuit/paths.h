// The shortest paths of a diagram under one objective. An arc's length is its label's loss, which is how far
// that label trails its group's best. So no length is negative, and a large constant costs no digits.
#pragma once

#include <functional>
#include <limits>
#include <span>
#include <vector>

#include "circuit/diagram.h"

namespace amortix::detail {

/// Whether a path of this length was told from the others as finely as search/masks.h asks. A mask that is
/// forced into a path can swamp the other scores.
[[nodiscard]] inline bool is_precise(double length, int layers) {
  return length * layers * std::numeric_limits<double>::epsilon() < kTolerance * kSmallestMask;
}

class Paths {
 public:
  /// The arguments must outlive it.
  Paths(const Diagram& diagram, const Layout& layout) : diagram_{diagram}, layout_{layout} {}

  /// Finds each node's distance from the end, in one pass. Returns whether any path has no forbidden label.
  bool measure(Objective scores);

  // These need a pass that has returned true.

  /// Writes the shortest path. Among equal arcs it takes the first.
  void shortest(std::span<int> labels) const { follow(0, diagram_.root, labels); }

  /// Calls `visit(labels, length)` for up to `count` paths, shortest first, for as long as it returns true.
  void each_shortest(int count, const std::function<bool(Labels, double)>& visit) const;

 private:
  [[nodiscard]] const double* losses_of(std::size_t layer) const {
    return &losses_[layout_.variable(diagram_.layers[layer].group, 0)];
  }
  [[nodiscard]] const double* distances_of(std::size_t layer) const { return &distances_[starts_[layer]]; }
  void follow(std::size_t layer, Node node, std::span<int> labels) const;

  const Diagram& diagram_;
  const Layout& layout_;
  std::vector<double> losses_;
  std::vector<std::size_t> starts_;  // Each layer's distances start here, with that of the dead node.
  std::vector<double> distances_;
};

}  // namespace amortix::detail
