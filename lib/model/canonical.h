// A canonical order for a structure's groups, labels and rows, so that structures that differ only
// in order become equal. Colour refinement finds the order, but equality of the reordered structures
// is what decides, so a weak colouring can miss a match and never make a false one.
//
// Saved caches hold structures in this order. A change to it needs a migration.
#pragma once

#include <vector>

#include "base/deadline.h"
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

/// The structure in the order that it has.
[[nodiscard]] Canonical as_given(const Structure& structure);

/// A structure with a class key keeps its order, since the class key speaks of the groups in that order. The
/// result is of no use if the deadline has passed.
[[nodiscard]] Canonical canonical(const Structure& structure, const Deadline& deadline = kNoDeadline);

}  // namespace amortix::detail
