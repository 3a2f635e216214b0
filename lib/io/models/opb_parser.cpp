// OPB and WBO, the formats of the pseudo-Boolean competitions. Each statement ends with ";":
//
//     min: +2 x1 -3 ~x2 x3 ;        an objective, in which literals side by side are multiplied
//     +1 x1 +2 x2 >= 2 ;            a constraint
//     soft: 9 ;                     in WBO: all broken constraints together must cost less than 9
//     [4] +1 x1 +1 x3 = 1 ;         in WBO: a constraint that may be broken at the cost 4
#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <optional>
#include <unordered_map>

#include "base/text.h"
#include "io/models/logic_draft.h"
#include "model/unit.h"

namespace amortix::detail {
namespace {

/// Cuts the lines into words and marks, without the comments.
class OpbLexer {
 public:
  explicit OpbLexer(std::span<const SourceLine> lines) : lines_{lines} { advance(); }

  /// It is empty at the end of the file.
  [[nodiscard]] std::string_view word() const { return word_; }
  [[nodiscard]] std::int64_t line() const { return line_; }

  [[nodiscard]] bool is_at_name() const {
    return !word_.empty() && (std::isalpha(static_cast<unsigned char>(word_[0])) != 0 || word_[0] == '_') &&
           !word_.ends_with(':');
  }

  void advance() {
    if (word_ == ";" && trimmed(rest_).starts_with('*')) rest_ = {};
    for (rest_ = trimmed(rest_); rest_.empty() && !lines_.empty(); lines_ = lines_.subspan(1)) {
      line_ = lines_[0].number;
      rest_ = trimmed(lines_[0].text);
      if (rest_.starts_with('*')) rest_ = {};
    }
    word_ = rest_.substr(0, length_of_word());
    rest_.remove_prefix(word_.size());
  }

 private:
  [[nodiscard]] std::size_t length_of_word() const {
    if (rest_.starts_with(">=") || rest_.starts_with("<=")) return 2;
    const std::size_t end = std::min(rest_.size(), rest_.find_first_of(" \t;[]~<>=+-*:"));
    return end == 0 || (end < rest_.size() && rest_[end] == ':') ? end + 1 : end;
  }

  std::span<const SourceLine> lines_;
  std::string_view rest_;
  std::string_view word_;
  std::int64_t line_ = 1;
};

/// Shorter names come first, which puts x2 before x10.
std::vector<std::string> variable_names_in(std::span<const SourceLine> lines,
                                           std::unordered_map<std::string_view, int>& indices) {
  std::vector<std::string_view> names;
  for (OpbLexer lexer{lines}; !lexer.word().empty(); lexer.advance()) {
    if (lexer.is_at_name() && indices.try_emplace(lexer.word()).second) names.push_back(lexer.word());
    if (names.size() > kMostLogicVariables)
      throw LineError{lexer.line(), fmt::format("the model has over {} variables", kMostLogicVariables)};
  }
  std::ranges::sort(names, {}, [](std::string_view name) { return std::pair{name.size(), name}; });
  for (int index = 0; const std::string_view name : names) indices[name] = index++;
  return {names.begin(), names.end()};
}

/// A file with fewer constraints than its first comment declares has probably been cut off.
void expect_declared(const SourceLine& header, double constraints) {
  const std::vector<std::string_view> words = words_of(header.text);
  const auto key = std::ranges::find(words, "#constraint=");
  const double declared = words.end() - key >= 2 ? to_number(key[1]).value_or(0) : 0;
  if (constraints < declared)
    throw LineError{header.number, fmt::format("this line declares {} constraints, but the file has {}",
                                               declared, constraints)};
}

class OpbParser {
 public:
  explicit OpbParser(std::span<const SourceLine> lines)
      : header_{lines[0]}, lexer_{lines}, draft_{variable_names_in(lines, indices_)} {}

  LinearProgram parse() && {
    const std::int64_t first_line = draft_.line = lexer_.line();
    std::optional<double> top;
    const bool maximises = take("max:");
    if (maximises || take("min:")) {
      draft_.add_cost(read_sum());
      expect(";", "a term, or ; to end the objective");
    } else if (take("soft:")) {
      has_soft_rows_ = true;
      if (lexer_.word() != ";") top = read_number("the cost that no answer may reach, or ;", true);
      expect(";", ";");
    }
    double constraints = 0;
    for (; !lexer_.word().empty(); ++constraints) read_constraint();
    expect_declared(header_, constraints);

    draft_.line = first_line;
    if (top && costs_.size >= *top) draft_.add_row(costs_, {-kInfinity, std::ceil(*top) - 1});
    LinearProgram program = std::move(draft_).finish();
    if (maximises) program.sense = Sense::maximise;
    return program;
  }

 private:
  [[noreturn]] void refuse(std::string_view wanted) const {
    throw LineError{lexer_.line(),
                    fmt::format("expected {}, but found {}", wanted,
                                lexer_.word().empty() ? "the end of the file" : shown_word(lexer_.word()))};
  }

  bool take(std::string_view word) {
    const bool is_there = same_word(lexer_.word(), word);
    if (is_there) lexer_.advance();
    return is_there;
  }

  void expect(std::string_view word, std::string_view wanted) {
    if (!take(word)) refuse(wanted);
  }

  [[nodiscard]] bool is_at_number() const {
    const std::string_view word = lexer_.word();
    return word == "+" || word == "-" || (!lexer_.is_at_name() && to_number(word));
  }

  double read_number(std::string_view wanted, bool may_be_vast = false) {
    const double sign = take("-") ? -1 : (take("+"), 1);
    const std::optional<double> number = lexer_.is_at_name() ? std::nullopt : to_number(lexer_.word());
    if (!number) refuse(wanted);
    if (!(*number < kLargestWhole) && !may_be_vast)
      refuse("a number below 9e15, beyond which sums are not exact");
    is_whole_ &= *number == std::floor(*number);
    lexer_.advance();
    return sign * *number;
  }

  LogicDraft::Sum read_sum() {
    LogicDraft::Sum sum;
    while (is_at_number()) {
      const double coefficient = read_number("a coefficient");
      std::vector<LogicDraft::Literal> literals;
      for (take("*"); lexer_.word() == "~" || lexer_.is_at_name(); take("*")) {
        const bool is_negated = take("~");
        if (!lexer_.is_at_name()) refuse("a variable");
        literals.push_back({indices_.at(lexer_.word()), is_negated});
        lexer_.advance();
      }
      draft_.add_product(coefficient, std::move(literals), sum);
    }
    if (lexer_.is_at_name() || lexer_.word() == "~") refuse("a coefficient such as +1 before the variable");
    return sum;
  }

  void read_constraint() {
    draft_.line = lexer_.line();
    is_whole_ = true;
    if (lexer_.word().ends_with(':'))
      refuse("a constraint, since only the first statement may begin with min: or soft:");
    std::optional<double> cost;
    if (lexer_.word() == "[" && !has_soft_rows_)
      refuse("a hard constraint, since the file does not begin with soft:");
    if (take("[")) {
      if (lexer_.word() == "-") refuse("a cost of 0 or more");
      cost = read_number("a cost");
      expect("]", "]");
    }
    LogicDraft::Sum sum = read_sum();
    const std::string_view relation = lexer_.word();
    if (!take(">=") && !take("<=")) expect("=", "a term, or one of >=, = and <=");
    const double limit = read_number("the right-hand side");
    expect(";", "; to end the constraint");
    const Limits limits{relation == "<=" ? -kInfinity : limit, relation == ">=" ? kInfinity : limit};
    if (!cost) return draft_.add_row(std::move(sum), limits);

    if (!is_whole_) throw LineError{draft_.line, "the numbers of a soft constraint must be whole"};
    LogicDraft::Sum own;
    for (const LogicDraft::Literal breach : draft_.add_breaches(sum, limits)) own.add(*cost, breach);
    draft_.add_cost(own);
    costs_.terms.insert(costs_.terms.end(), own.terms.begin(), own.terms.end());
    costs_.size += own.size;
  }

  const SourceLine& header_;
  OpbLexer lexer_;
  std::unordered_map<std::string_view, int> indices_;
  LogicDraft draft_;
  bool has_soft_rows_ = false;
  bool is_whole_ = true;  // The present constraint has had only whole numbers.
  LogicDraft::Sum costs_;
};

}  // namespace

LinearProgram parse_opb(const std::vector<SourceLine>& lines) { return OpbParser{lines}.parse(); }

}  // namespace amortix::detail
