// What other files need of the JSON parser without its header, which is slow to compile.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace amortix::detail {

[[nodiscard]] bool is_utf8(std::string_view text);

/// What a JSON string says, which is given with its quotes; nothing if the text is no such string.
[[nodiscard]] std::optional<std::string> unquoted(std::string_view json);

}  // namespace amortix::detail
