// A canonical order for a structure's groups, labels and rows, so that structures that differ only
// in order become equal. Colour refinement finds the order, but equality of the reordered structures
// is what decides, so a weak colouring can miss a match and never make a false one.
//
// Saved caches hold structures in this order. A change to it needs a migration.
#pragma once

#include <vector>

#include "model/structure.h"

namespace amortix::detail {

/// Where the groups and variables of a reordered structure came from.
struct Renaming {
  /// The reordered structure's groups, in the order that they had before.
  [[nodiscard]] std::vector<int> former_order() const {
    std::vector<int> order(groups.size());
    for (int g = 0; const int former : groups) order[former] = g++;
    return order;
  }

  std::vector<int> groups;
  std::vector<int> variables;
};

struct Canonical {
  Structure structure;
  Renaming renaming;
};

/// A structure with a class key keeps its order, since the class key speaks of the groups in that order.
[[nodiscard]] Canonical canonical(const Structure& structure);

}  // namespace amortix::detail
