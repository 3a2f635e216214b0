// Finds the blocks of a structure: sets of groups that only a few linking rows join.
//
// Branching settles linking rows, and its cost grows with the variables that they link. So the rows
// that are tried as links first are the shortest, not the densest.
#pragma once

#include <vector>

#include "model/structure.h"

namespace amortix::detail {

struct Blocks {
  std::vector<std::vector<int>> groups;  ///< Of each block. A group that no row joins to another is in none.
  bool sparse = false;                   ///< There are several blocks, and few variables link them.
};

/// The pieces that remain without the rows that `linking` marks.
[[nodiscard]] Blocks blocks_without(const Structure& structure, const std::vector<bool>& linking);

/// Chooses the linking rows itself. The result does not depend on the order of groups or rows.
[[nodiscard]] Blocks find_blocks(const Structure& structure);

}  // namespace amortix::detail
