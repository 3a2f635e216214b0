#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace amortix::detail {

/// Splits one row of a table into cells, without their quotes or the spaces around them. Returns
/// false if a quote is not closed.
bool split_row(std::string_view line, char separator, std::vector<std::string>& cells);

/// The text as a cell, in quotes if any reader could take it for something else.
[[nodiscard]] std::string quoted_cell(std::string text);

}  // namespace amortix::detail
