#include "base/json_strings.h"

#include "base/json_library.h"

namespace amortix::detail {

bool is_utf8(std::string_view text) { return simdjson::validate_utf8(text); }

std::optional<std::string> unquoted(std::string_view json) {
  simdjson::dom::parser parser;
  std::string_view text;
  if (parser.parse(json.data(), json.size()).get(text) != simdjson::SUCCESS) return std::nullopt;
  return std::string{text};
}

}  // namespace amortix::detail
