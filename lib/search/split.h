// Cuts a problem into components, and writes the structure that identifies each one's class. A row that lies
// within one component belongs to it, unless its constraint says otherwise. Any other row is a coupling row,
// and so is every row of a constraint with a class key, which is never listed here.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "model/instance.h"
#include "model/oracle.h"
#include "model/structure.h"

namespace amortix::detail {

/// The class of the whole problem; none if the deadline passes first, or if it has more than `most_terms`.
[[nodiscard]] std::optional<Structure> whole_structure(const Instance& instance,
                                                       const Deadline& deadline = kNoDeadline,
                                                       Listing listing = Listing::without_keyed,
                                                       std::int64_t most_terms = kEndless);

// These two replace `components`. A group that is in none stands alone.

/// What the constraints offer or, if they offer nothing, one component for each list of items.
void write_coarse_components(const Instance& instance, Objective scores, Subproblems& components);

/// One component for each group.
void write_fine_components(const Instance& instance, Subproblems& components);

struct Division {
  const Deadline* deadline = &kNoDeadline;
  std::function<void(RowId)> on_coupling_row = nullptr;
};

/// A structure for each component; none if the deadline passes first.
[[nodiscard]] std::optional<std::vector<Structure>> divide(const Instance& instance,
                                                           std::span<const Subproblem> components,
                                                           const Division& division = {});

}  // namespace amortix::detail
