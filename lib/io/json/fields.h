#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "base/misspelling.h"
#include "base/text.h"
#include "io/json/parser.h"

namespace amortix::detail {

/// Whether a field is most likely a misspelling of `name`, whose value is a list if it ends in s.
inline bool is_like(std::string_view key, const Json& value, std::string_view name) {
  const bool is_plural = name.ends_with('s');
  if (same_word(key, name) || (is_plural && same_word(key, name.substr(0, name.size() - 1)))) return true;
  return (is_plural ? value.is_list() : value.is_true()) && is_nearly(key, name);
}

/// Calls `read(index, value)` for each field that `names` lists, and `stray(key, value)` for the others. The
/// first `required` names must be there. Another is missed only if a key is like it.
template <std::size_t Count, class Read, class Stray>
void read_fields(Json& object, const std::array<std::string_view, Count>& names, std::size_t required,
                 const Read& read, const Stray& stray) {
  std::array<bool, Count> seen{};
  std::array<std::string_view, Count> lookalikes{};
  object.each_field([&](std::string_view key, Json& value) {
    for (std::size_t i = 0; i < Count; ++i) {
      if (key != names[i]) continue;
      if (std::exchange(seen[i], true)) value.fail("the field stands twice");
      read(i, value);
      return;
    }
    for (std::size_t i = 0; i < Count; ++i) {
      if (!seen[i] && is_like(key, value, names[i])) lookalikes[i] = key;
    }
    stray(key, value);
  });
  for (std::size_t i = 0; i < Count; ++i) {
    if (seen[i]) continue;
    if (!lookalikes[i].empty() && names[i] != "id") {
      object.fail(fmt::format(R"(the field "{}" must be written "{}")", lookalikes[i], names[i]));
    }
    if (i < required) object.fail(fmt::format(R"(the field "{}" is missing)", names[i]));
  }
}

/// The same, where other fields are skipped.
template <std::size_t Count, class Read>
void read_fields(Json& object, const std::array<std::string_view, Count>& names, std::size_t required,
                 const Read& read) {
  read_fields(object, names, required, read, [](std::string_view /*key*/, Json& value) { value.skip(); });
}

/// Skips a value, and returns which of `names` are keys in it, as bits, with one more for any other key.
template <std::size_t Count>
unsigned skip_noting_keys(Json& value, const std::array<std::string_view, Count>& names) {
  unsigned keys = 0;
  const auto note = [&](std::string_view key, Json& field) {
    keys |= 1U << (std::ranges::find(names, key) - names.begin());
    field.skip();
  };
  value.is_object() ? value.each_field(note) : value.skip();
  return keys;
}

}  // namespace amortix::detail
