#include "circuit/lanes.h"

#include <algorithm>
#include <type_traits>
#include <utility>

#include "circuit/paths.h"

namespace amortix::detail {
namespace {

/// The number of a layer's arcs that are not their node's first. Most layers are spared the division.
std::size_t later_arcs(const Diagram::Layer& layer) {
  return layer.labels == 2 ? layer.arcs.size() / 2 : layer.arcs.size() - layer.width();
}

}  // namespace

Lanes::Lanes(const Structure& structure, const Diagram& diagram, const Layout& layout,
             const Renaming& renaming)
    : structure_{structure},
      diagram_{diagram},
      scores_(layout.variables()),
      distances_(2 * (diagram_.widest() + 1)),
      improvements_(diagram_.arcs() - diagram_.nodes()),
      class_labels_(layout.groups()),
      labels_(kLanes * class_labels_.size()) {
  for (const Diagram::Layer& layer : diagram_.layers) {
    groups_.push_back(renaming.groups[layer.group]);
    for (const int variable : structure_.layout.of(renaming.variables, layer.group)) {
      variables_.push_back(variable);
      outer_labels_.push_back(variable - layout.variable(groups_.back(), 0));
    }
  }
}

void Lanes::solve(std::span<const Objective> objectives) {
  // A lane without a problem repeats the last one, so that every loop has the same length.
  std::array<const double*, kLanes> given{};
  for (std::size_t lane = 0; lane < kLanes; ++lane)
    given[lane] = objectives[std::min(lane, objectives.size() - 1)].data();
  for (std::size_t i = 0; i < variables_.size(); ++i) {
    for (int lane = 0; lane < kLanes; ++lane) scores_[i][lane] = given[lane][variables_[i]];
  }
  const LaneNumbers losses = measure();
  follow();
  settled_.reset();
  for (std::size_t lane = 0; lane < objectives.size(); ++lane)
    settled_[lane] = losses[lane] > 0 && is_precise(losses[lane], static_cast<int>(groups_.size()));
  settled_ &= ~lanes_breaking(structure_.rows, class_labels_);
}

/// Returns the root's distances.
LaneNumbers Lanes::measure() {
  LaneNumbers *below = distances_.data(), *above = below + distances_.size() / 2;
  below[kDead].fill(kInfinity);
  above[kDead].fill(kInfinity);
  below[1].fill(0);
  LaneNumbers* scores = scores_.data() + scores_.size();
  std::uint8_t* improvements = improvements_.data() + improvements_.size();
  std::for_each(diagram_.layers.rbegin(), diagram_.layers.rend(), [&](const Diagram::Layer& layer) {
    scores -= layer.labels;
    improvements -= later_arcs(layer);
    measure_lanes(layer, scores, below, above, improvements);
    std::swap(below, above);
  });
  return below[diagram_.root];
}

/// Follows all lanes' paths side by side, so that their loads overlap.
void Lanes::follow() {
  if (diagram_.root == kDead) return;
  std::array<Node, kLanes> nodes{};
  nodes.fill(diagram_.root);
  const std::uint8_t* improvements = improvements_.data();
  const int* outer_labels = outer_labels_.data();
  for (const int* group = groups_.data(); const Diagram::Layer& layer : diagram_.layers) {
    LaneNumbers& class_labels = class_labels_[layer.group];
    int* const labels = &labels_[*group++];
    const auto step = [&, arcs = layer.arcs.data(), stride = groups_.size()](const auto width) {
      for (unsigned lane = 0; lane < kLanes; ++lane) {
        // A lane without a path may reach the dead node. It goes on from another, and its labels are never
        // read.
        const std::size_t node = std::max(nodes[lane], Node{1}) - 1;
        int best = 0;
        for (int label = 1; label < width; ++label)
          best = std::max(
              best, label * static_cast<int>(improvements[node * (width - 1) + label - 1] >> lane & 1U));
        nodes[lane] = arcs[node * width + best];
        class_labels[lane] = best;
        labels[lane * stride] = outer_labels[best];
      }
    };
    layer.labels == 2 ? step(std::integral_constant<int, 2>{}) : step(layer.labels);
    improvements += later_arcs(layer);
    outer_labels += layer.labels;
  }
}

std::size_t Lanes::bytes_for(const Diagram& diagram, const Layout& layout) {
  const std::size_t groups = layout.groups(), variables = layout.variables();
  return sizeof(LaneNumbers) * (variables + 2 * (diagram.widest() + 1) + groups) + diagram.arcs() -
         diagram.nodes() + sizeof(int) * ((1 + kLanes) * groups + 2 * variables);
}

}  // namespace amortix::detail
