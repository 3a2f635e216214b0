#pragma once

#include <string_view>
#include <unordered_map>
#include <vector>

#include "model/linear_program.h"
#include "model/structure.h"
#include "model/view.h"

namespace amortix::detail {

/// A 0-1 program, checked and put in the library's form. Disjoint rows "exactly one of these" become
/// groups, any other binary becomes a group of two labels (0 and 1), and fixed variables go.
/// A user's component gets a copy of each variable that is not its own binary, tied by a row.
struct ModelRules {
  struct Place {
    int group = -1;  ///< −1 for a fixed variable.
    int label = 0;
  };

  explicit ModelRules(LinearProgram given);
  ModelRules(const ModelRules&) = delete;
  ModelRules& operator=(const ModelRules&) = delete;

  LinearProgram program;
  std::unordered_map<std::string_view, int> by_name;

  Structure structure;
  std::vector<Place> places;          ///< By column.
  std::vector<int> columns;           ///< By the structure's variable; −1 for a binary's 0.
  std::vector<int> group_constraint;  ///< By group; −1 for a binary.
  std::vector<int> row_constraint;    ///< By the structure's row; −1 for the tie of a copy.
  int decisions = 0;                  ///< The groups before the copies.

  std::vector<Part> parts;
  Plan plan;
};

}  // namespace amortix::detail
