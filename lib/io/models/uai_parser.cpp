// The format of the UAI inference competitions. After the word MARKOV or BAYES come the number of variables
// and the states of each, the number of factors and the scope of each, and then each factor's values. Line
// ends mean nothing. A Bayesian network's factor has the child last in its scope. A line that begins with "c"
// or "#" is a comment.
#include "io/models/uai_parser.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/text.h"
#include "io/models/logic_draft.h"
#include "model/tables.h"

namespace amortix::detail {
namespace {

class UaiWords {
 public:
  explicit UaiWords(const std::vector<SourceLine>& lines) : next_line_{lines.begin()}, end_{lines.end()} {}

  /// It is empty at the end of the file.
  std::string_view next() {
    while ((rest_ = trimmed(rest_)).empty() && next_line_ != end_) {
      line = next_line_->number;
      if (!is_uai_comment(next_line_->text)) rest_ = next_line_->text;
      ++next_line_;
    }
    const std::string_view word = rest_.substr(0, rest_.find_first_of(kBlanks));
    rest_.remove_prefix(word.size());
    return word;
  }

  /// A value is read as a `long double`, since a probability may be too small for a double while its
  /// logarithm is not.
  template <class Number>
  Number number(std::string_view wanted) {
    const std::string_view word = next();
    if (word.empty()) throw Error{fmt::format("expected {}, but the file ends; it may be cut off", wanted)};
    Number value{};
    const auto result =
        std::from_chars(word.data() + (word.starts_with('+') ? 1 : 0), word.data() + word.size(), value);
    if (result.ec != std::errc{} || result.ptr != word.data() + word.size() || !(value >= 0) ||
        std::isinf(value))
      throw Error{fmt::format("expected {}, 0 or more, but found {}", wanted, shown_word(word))};
    return value;
  }

  /// The list grows only as far as the file goes, whatever count it claims.
  std::vector<int> counted_list(std::string_view count, std::string_view item) {
    std::vector<int> list;
    for (int left = number<int>(count); left > 0; --left) list.push_back(number<int>(item));
    return list;
  }

  std::int64_t line = 1;

 private:
  std::vector<SourceLine>::const_iterator next_line_;
  std::vector<SourceLine>::const_iterator end_;
  std::string_view rest_;
};

/// Whether the probabilities of the scope's last variable add up to 1, if it varies fastest or else slowest.
bool is_conditional(const LinearProgram::Table& table, std::size_t states, bool is_child_slowest) {
  constexpr double kRounding = 0.02;
  const std::size_t cases = table.scores.size() / states;
  for (std::size_t own = 0; own < cases; ++own) {
    double sum = 0;
    for (std::size_t state = 0; state < states; ++state)
      sum += std::exp(table.scores[is_child_slowest ? state * cases + own : own * states + state]);
    if (std::abs(sum - 1) > kRounding) return false;
  }
  return true;
}

/// pgmpy writes a Bayesian network's values with the first variable of each scope varying fastest. That is
/// plain where only this order makes all of them conditional probabilities.
void mend_order_of_pgmpy(const std::vector<int>& states, std::vector<LinearProgram::Table>& tables) {
  const auto all_fit = [&](bool is_child_slowest) {
    return std::ranges::all_of(tables, [&](const LinearProgram::Table& own) {
      return !own.scope.empty() && is_conditional(own, states[own.scope.back()], is_child_slowest);
    });
  };
  if (all_fit(false) || !all_fit(true)) return;
  for (LinearProgram::Table& own : tables) std::ranges::reverse(own.scope);
}

LinearProgram read_network(UaiWords& words) {
  const std::string_view kind = words.next();
  if (!begins_uai(kind)) throw Error{fmt::format("expected MARKOV or BAYES, but found {}", shown_word(kind))};
  LinearProgram program =
      LinearProgram::of_network(words.counted_list("the number of variables", "a number of states"));
  std::vector<LinearProgram::Table> tables;
  std::vector<int> sizes;
  std::int64_t all_entries = 0;
  for (int left = words.number<int>("the number of factors"); left > 0; --left) {
    tables.push_back({words.counted_list("the size of a scope", "a variable"), {}});
    all_entries +=
        sizes.emplace_back(program.entries_over(fmt::format("factor {}", sizes.size()), tables.back().scope));
    if (all_entries > kMostEntriesOfTable)
      throw Error{fmt::format("the factors up to here have over {} values", kMostEntriesOfTable)};
  }
  for (std::size_t f = 0; f < tables.size(); ++f) {
    if (const int count = words.number<int>("the number of a factor's values"); count != sizes[f])
      throw Error{
          fmt::format("factor {} has {} combinations of states, but this says {}", f, sizes[f], count)};
    while (std::ssize(tables[f].scores) < sizes[f])
      tables[f].scores.push_back(
          static_cast<double>(std::log(words.number<long double>("a factor's value"))));
  }
  if (const std::string_view more = words.next(); !more.empty())
    throw Error{
        fmt::format("expected the end after {} factors, but found {}", tables.size(), shown_word(more))};
  if (same_word(kind, "BAYES")) mend_order_of_pgmpy(program.states, tables);
  for (auto& [scope, scores] : tables) program.add_table(std::move(scope), std::move(scores));
  return program;
}

}  // namespace

bool is_uai_comment(std::string_view line) { return trimmed(line).find_first_of("cC#") == 0; }

bool begins_uai(std::string_view line) {
  line = trimmed(line);
  return is_among(line.substr(0, line.find_first_of(kBlanks)), {"MARKOV", "BAYES"});
}

LinearProgram parse_uai(const std::vector<SourceLine>& lines) {
  UaiWords words{lines};
  try {
    return read_network(words);
  } catch (const Error& error) {
    throw LineError{words.line, error.what()};
  }
}

}  // namespace amortix::detail
