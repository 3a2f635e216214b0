// Cuts a problem's rows into the structures of its parts. A row that lies within one part belongs
// to that part's structure; any other row is a coupling row.
#pragma once

#include <span>
#include <vector>

#include "model/structure.h"
#include "model/view.h"

namespace amortix::detail {

/// All groups under all rows.
[[nodiscard]] Structure whole_structure(const View& view);

/// One part for each group.
[[nodiscard]] std::vector<Part> fine_parts(const View& view);

/// One structure for each part.
[[nodiscard]] std::vector<Structure> divide(const View& view, std::span<const Part> parts);

}  // namespace amortix::detail
