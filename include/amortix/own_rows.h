// Rows of your own on one problem of a task, such as "this person works for one firm at most".
#pragma once

#include <string>
#include <vector>

#include "amortix/detail/access.h"
#include "amortix/row_limits.h"

namespace amortix {

/// The 0-1 variable "this part has this label". Get one from a task's `Problem`, with `entity_is`,
/// `relation_is`, `role_is`, `tag_is` or `has`.
struct Choice {
  int list;  ///< The kind of part: 1 for pairs of entities, a predicate's index under rules, and otherwise 0.
  int item;  ///< The part's index among those of its kind.
  int label;  ///< The label's index.
};

/// Lets one problem have linear constraints (rows) of its own, such as "this person works for one firm at
/// most". It is a base of the `Problem` of every task but `Model`.
class OwnRows {
 public:
  /// One summand of a row: a coefficient times a choice.
  struct Term {
    double coefficient;  ///< What the term adds to the sum when the choice is made.
    Choice choice;       ///< The part and the label that count.
  };

  /// Starts without rows.
  OwnRows() = default;

  /// Copies another problem with its rows.
  OwnRows(const OwnRows&) = default;

  /// Takes over the contents of another problem, with its rows.
  OwnRows(OwnRows&&) = default;

  /// Requires the sum of the terms to lie within the limits, in this problem only. `check` and `explain`
  /// refer to the row by `name`. A choice that the problem does not have is an error when the problem is
  /// solved.
  void add_row(std::vector<Term> terms, Limits limits, std::string name = {});

 protected:
  friend struct detail::Access;

  /// A problem is assigned as a whole, and not through this base.
  OwnRows& operator=(const OwnRows&) = default;
  OwnRows& operator=(OwnRows&&) = default;

  detail::ProblemPointer data_;  ///< The problem's storage, which is for amortix's own use.
};

}  // namespace amortix
