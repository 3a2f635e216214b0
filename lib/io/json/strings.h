// What other files need of the JSON parser without its header, which is slow to compile.
#pragma once

#include <string>
#include <string_view>

namespace amortix::detail {

[[nodiscard]] bool is_utf8(std::string_view text);

/// What a JSON string says; any other JSON text as it is.
[[nodiscard]] std::string plain_text(std::string_view json);

}  // namespace amortix::detail
