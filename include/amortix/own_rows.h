// Rows of your own on a problem of a built-in task, such as "this person works for one firm at most".
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "amortix/detail/access.h"
#include "amortix/row_limits.h"

namespace amortix {

/// The 0-1 variable "this part has this label". A task's `Problem` makes them: `entity_is`,
/// `relation_is`, `role_is` and `tag_is`.
struct Choice {
  int list;
  int item;
  int label;
};

/// The base of every built-in task's `Problem`.
class OwnRows {
 public:
  struct Term {
    double coefficient;
    Choice choice;
  };

  /// The name is what `check` and `explain` call the row. A choice that the problem does not have is
  /// an error when it is solved.
  void add_row(std::vector<Term> terms, Limits limits, std::string name = {});

 protected:
  friend struct detail::Access;
  detail::ProblemPointer data_;
};

}  // namespace amortix
