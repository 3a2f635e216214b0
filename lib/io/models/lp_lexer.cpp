#include "io/models/lp_lexer.h"

#include <fmt/core.h>

#include <charconv>

#include "base/text.h"

namespace amortix::detail {
namespace {

using Kind = LpToken::Kind;

/// A name ends at an operator, but not inside its own brackets, as in Gurobi's x[-1,a:b].
std::size_t name_length(std::string_view text) {
  std::size_t length = 0;  // The name reaches to the last point that lies outside all brackets.
  int depth = 0;
  for (std::size_t i = 0; i < text.size() && kBlanks.find(text[i]) == std::string_view::npos; ++i) {
    if (depth == 0 && std::string_view{"+-*^<>=:\\]"}.find(text[i]) != std::string_view::npos) break;
    if (text[i] == '[' || text[i] == '(') ++depth;
    if ((text[i] == ']' || text[i] == ')') && depth > 0) --depth;
    if (depth == 0) length = i + 1;
  }
  return depth == 0 ? length : std::min(text.size(), text.find_first_of(" \t+-*^<>=:\\", length));
}

}  // namespace

LpToken LpLexer::next() {
  bool starts_line = false;
  bool indented = false;
  for (rest_ = trimmed(rest_); rest_.empty() || rest_[0] == '\\'; rest_ = trimmed(rest_)) {
    if (lines_.empty()) return {Kind::end_of_file, "the end of the file", line_};
    rest_ = lines_.front().text;
    line_ = lines_.front().number;
    lines_ = lines_.subspan(1);
    starts_line = true;
    indented = kBlanks.find(rest_[0]) != std::string_view::npos;
  }
  LpToken token = cut();
  token.starts_line = starts_line;
  token.indented = indented;
  rest_.remove_prefix(token.text.size());
  return token;
}

LpToken LpLexer::cut() const {
  const auto token = [this](Kind kind, std::size_t length, double value = 0) {
    return LpToken{kind, rest_.substr(0, length), line_, value};
  };
  const char first = rest_[0];
  if (rest_.starts_with("->")) return token(Kind::other, 2);
  if (rest_.starts_with("<->")) return token(Kind::other, 3);
  if (first == '+' || first == '-') return token(Kind::sign, 1, first == '+' ? 1 : -1);
  if (first == ':') return token(Kind::colon, 1);
  if (first == '*' || first == '^' || first == '[' || first == ']') return token(Kind::other, 1);
  for (const std::string_view text : {"<=", "=<", ">=", "=>", "==", "<", ">", "="}) {
    if (!rest_.starts_with(text)) continue;
    const auto has = [text](char c) { return text.find(c) == std::string_view::npos ? 0 : 1; };
    return token(Kind::comparison, text.size(), has('>') - has('<'));
  }
  // Before a colon, even a word that starts with a digit is a row's name.
  const std::size_t length = name_length(rest_);
  if (((first >= '0' && first <= '9') || first == '.') && !trimmed(rest_.substr(length)).starts_with(':')) {
    double value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    const std::string_view after = rest_.substr(end - rest_.data());
    if (error != std::errc{} || after.starts_with(',') || after.starts_with('.')) {
      throw LineError{line_, fmt::format("{:?} is not a number such as 1.5",
                                         rest_.substr(0, rest_.find_first_of(kBlanks)))};
    }
    return token(Kind::number, end - rest_.data(), value);
  }
  return token(Kind::name, length);
}

}  // namespace amortix::detail
