#include "io/tables/text_order.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "amortix/error.h"
#include "base/typed_text.h"

namespace amortix::detail {
namespace {

/// The text with a 9 for each digit, and an a for each word. Texts of one pattern sort as their numbers do.
std::string pattern_of(std::string_view text) {
  std::string pattern;
  for (const unsigned char c : text) {
    if (std::isalpha(c) == 0) pattern += std::isdigit(c) != 0 ? '9' : static_cast<char>(c);
    if (std::isalpha(c) != 0 && !pattern.ends_with('a')) pattern += 'a';
  }
  return pattern;
}

}  // namespace

void TextOrder::add(std::string_view text, bool is_id) {
  const bool counts =
      is_id ? is_date_or_time(text) : text.find_first_of("0123456789") != std::string_view::npos;
  if (!counts || typed_number(text)) return;
  const std::string own = pattern_of(text), known = longest_.empty() ? own : pattern_of(longest_);
  const auto [shorter, longer] = std::minmax(own, known);
  const bool is_alike = longer.starts_with(shorter) && (longer == shorter || longer[shorter.size()] != '9');
  const bool has_year_last =
      is_date_or_time(text) && !own.starts_with("9999") && own.find("9999") != std::string::npos;
  if (!is_alike || has_year_last) {
    throw Error{
        fmt::format("the rules order or add {:?}, which is text and would not sort by its {}; write plain "
                    "numbers, or dates and times as 2024-03-01 09:00",
                    text, is_alike ? "year" : fmt::format("value beside {:?}", longest_))};
  }
  if (own.size() >= known.size()) longest_ = text;
}

}  // namespace amortix::detail
