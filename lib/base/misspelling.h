// Which name someone has meant, where what they wrote names nothing.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace amortix::detail {

/// The index of the candidate that is the fewest edits from the word; −1 if there is none.
[[nodiscard]] int nearest(std::string_view word, std::span<const std::string> candidates);

/// Whether a slip or two would turn the name into the word, as they would into its plural or another letter
/// case.
[[nodiscard]] bool is_nearly(std::string_view word, std::string_view name);

}  // namespace amortix::detail
