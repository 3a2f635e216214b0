// Rows of your own on one problem of a task, such as "this person works for one firm at most".
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "amortix/detail/access.h"
#include "amortix/row_limits.h"

namespace amortix {

/// The 0-1 variable "this part has this label". A task's `Problem` makes them: `entity_is`,
/// `relation_is`, `role_is`, `tag_is` and `has`.
struct Choice {
  int list;
  int item;
  int label;
};

/// The base of every task's `Problem`.
class OwnRows {
 public:
  struct Term {
    double coefficient;
    Choice choice;
  };

  OwnRows() = default;
  OwnRows(const OwnRows&) = default;
  OwnRows(OwnRows&&) = default;

  /// Replaces the rows, and keeps the rest of the problem.
  OwnRows& operator=(const OwnRows& other);

  /// The name is what `check` and `explain` call the row. A choice that the problem does not have is
  /// an error when it is solved.
  void add_row(std::vector<Term> terms, Limits limits, std::string name = {});

 protected:
  friend struct detail::Access;
  void clear_rows();

  detail::ProblemPointer data_;
};

namespace detail {

/// Unlike its base, it is assigned as a whole.
struct WholeProblem : OwnRows {
  WholeProblem() = default;
  WholeProblem(const WholeProblem&) = default;
  WholeProblem(WholeProblem&&) = default;
  WholeProblem& operator=(const WholeProblem& other) {
    if (this != &other) data_ = other.data_;
    return *this;
  }
  WholeProblem& operator=(WholeProblem&& other) noexcept {
    data_ = std::move(other.data_);
    return *this;
  }
};

}  // namespace detail

}  // namespace amortix
