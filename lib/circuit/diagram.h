// A layered decision diagram is a class's feasible set in compiled form. It has a layer of nodes for each
// group, and each node has an arc for each of that group's labels, which leads to a node of the next layer.
// The paths from the root through all layers are the feasible labellings, so an optimum is a shortest path.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "model/layout.h"

namespace amortix::detail {

/// A layer's nodes are numbered from 1. The end of all paths is node 1 of one more layer, which is not
/// stored.
using Node = std::uint32_t;

/// An arc to this node is no arc: no feasible labelling goes on with that label.
inline constexpr Node kDead = 0;

/// It is immutable once it is built, so threads share it.
struct Diagram {
  struct Layer {
    int group;
    int labels;
    std::vector<Node> arcs;  ///< They are listed node by node, with one for each label.

    [[nodiscard]] std::size_t width() const { return arcs.size() / labels; }
    [[nodiscard]] const Node* arcs_of(Node node) const { return &arcs[std::size_t{node - 1} * labels]; }
  };

  [[nodiscard]] std::size_t nodes() const;
  [[nodiscard]] std::size_t arcs() const;
  [[nodiscard]] std::size_t widest() const;
  [[nodiscard]] std::size_t bytes() const;

  /// Whether it has one layer for each of those groups, every arc leads to a node that exists, and every
  /// layer has nodes if the root is alive.
  [[nodiscard]] bool fits(const Layout& layout) const;

  std::vector<Layer> layers;
  Node root = 1;  ///< It is `kDead` if no labelling is feasible.
};

}  // namespace amortix::detail
