// Cuts a problem's rows into the structures of its parts. A row that lies within one part belongs
// to that part's structure, unless the view says otherwise; any other row is a coupling row.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "model/structure.h"
#include "model/view.h"
#include "oracle/deadline.h"

namespace amortix::detail {

/// All groups under all rows; under only some if the deadline has passed by the end.
[[nodiscard]] Structure whole_structure(const View& view, const Deadline& deadline = {});

/// One part for each group.
[[nodiscard]] std::vector<Part> fine_parts(const View& view);

/// The sets of groups that these rows connect, if there are several and each is a small share of the problem.
[[nodiscard]] std::vector<Part> conflict_parts(const View& view, std::span<const RowKey> keys);

struct Division {
  std::vector<Structure> structures;  ///< One for each part.
  std::vector<RowKey> coupling;
};

/// Rows may be missing if the deadline has passed by the end.
[[nodiscard]] Division divide(const View& view, std::span<const Part> parts, const Deadline& deadline = {});

}  // namespace amortix::detail
