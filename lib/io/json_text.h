#pragma once

#include <string>
#include <string_view>

namespace amortix::detail {

/// `text` as a JSON string, with its quotes. Bytes that are not UTF-8 become U+FFFD.
[[nodiscard]] std::string json_string(std::string_view text);

/// What a JSON string says; any other JSON text as it is.
[[nodiscard]] std::string plain_text(std::string_view json);

}  // namespace amortix::detail
