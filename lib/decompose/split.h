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

/// The part of `count` groups in a row.
[[nodiscard]] Part consecutive_part(std::string_view kind, int first, int count);

/// One part for each group.
[[nodiscard]] std::vector<Part> fine_parts(const View& view);

struct Division {
  std::vector<Structure> structures;  ///< One for each part.
  std::vector<RowKey> coupling;
};

[[nodiscard]] Division divide(const View& view, std::span<const Part> parts);

}  // namespace amortix::detail
