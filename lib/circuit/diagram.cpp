#include "circuit/diagram.h"

#include <algorithm>

namespace amortix::detail {

std::size_t Diagram::nodes() const {
  std::size_t count = 0;
  for (const Layer& layer : layers) count += layer.width();
  return count;
}

std::size_t Diagram::arcs() const {
  std::size_t count = 0;
  for (const Layer& layer : layers) count += layer.arcs.size();
  return count;
}

std::size_t Diagram::widest() const {
  std::size_t widest = 1;
  for (const Layer& layer : layers) widest = std::max(widest, layer.width());
  return widest;
}

std::size_t Diagram::bytes() const { return layers.size() * sizeof(Layer) + arcs() * sizeof(Node); }

bool Diagram::fits(const Layout& layout) const {
  if (std::ssize(layers) != layout.groups()) return false;
  std::vector<bool> seen(layers.size());
  std::size_t highest = root;  // This is the highest node that an arc into the next layer leads to.
  for (const auto& [group, labels, arcs] : layers) {
    if (group < 0 || group >= layout.groups() || seen[group] || labels != layout.size(group)) return false;
    if (arcs.size() % labels != 0 || highest > arcs.size() / labels) return false;
    if (arcs.empty() != (root == kDead)) return false;
    seen[group] = true;
    highest = arcs.empty() ? kDead : std::ranges::max(arcs);
  }
  return highest <= 1;
}

}  // namespace amortix::detail
