#pragma once

#include <fmt/core.h>

#include <array>
#include <string_view>
#include <utility>

#include "io/json/parser.h"
#include "model/text.h"

namespace amortix::detail {

/// Whether `key` is `name` in another letter case, or in the singular.
inline bool is_like(std::string_view key, std::string_view name) {
  if (name.ends_with('s') && key.size() + 1 == name.size()) name.remove_suffix(1);
  return same_word(key, name);
}

/// Calls `read(index, value)` for each field that `names` lists, and skips the others. The first
/// `required` names must be there. Another is missed only if a key is like it.
template <std::size_t Count, class Read>
void read_fields(Json& object, const std::array<std::string_view, Count>& names, std::size_t required,
                 const Read& read) {
  std::array<bool, Count> seen{};
  std::array<std::string_view, Count> lookalikes{};
  object.each_field([&](std::string_view key, Json& value) {
    for (std::size_t i = 0; i < Count; ++i) {
      if (key == names[i]) {
        if (std::exchange(seen[i], true)) value.fail("the field stands twice");
        read(i, value);
        return;
      }
      if (is_like(key, names[i])) lookalikes[i] = key;
    }
    value.skip();
  });
  for (std::size_t i = 0; i < Count; ++i) {
    if (seen[i]) continue;
    if (!lookalikes[i].empty() && names[i] != "id") {
      object.fail(fmt::format(R"(the field "{}" must be written "{}")", lookalikes[i], names[i]));
    }
    if (i < required) object.fail(fmt::format(R"(the field "{}" is missing)", names[i]));
  }
}

}  // namespace amortix::detail
