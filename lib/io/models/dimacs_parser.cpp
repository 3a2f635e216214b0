// DIMACS CNF, and both forms of the MaxSAT evaluations' WCNF. The older has a line "p wcnf", whose last
// number is the weight that makes a clause hard. The newer has no such line, and begins a hard clause with
// "h". Without that line, a weighted clause must stand on one line.
#include <fmt/core.h>

#include <charconv>
#include <optional>

#include "base/fuzzing.h"
#include "base/text.h"
#include "io/models/logic_draft.h"

namespace amortix::detail {
namespace {

class DimacsParser {
 public:
  DimacsParser(const std::vector<SourceLine>& lines, bool is_weighted) : is_weighted_{is_weighted} {
    for (const auto& [number, text] : lines) {
      const std::vector<std::string_view> words = words_of(text);
      if (words.empty() || words[0][0] == 'c' || words[0][0] == 'C') continue;
      if (words[0] == "%") break;  // SATLIB's files end like this.
      line_ = number;
      if (same_word(words[0], "p")) {
        read_header(words);
      } else {
        for (const std::string_view word : words) read(word);
        // The next weight would pass for a literal, and no count of clauses would show that.
        if (is_in_clause_ && is_weighted_ && !declared_clauses_) fail("the clause does not end with 0");
      }
    }
    if (is_in_clause_) fail("the last clause does not end with 0; the file may be cut off");
    if (declared_clauses_ && *declared_clauses_ != std::ssize(clauses_)) {
      throw LineError{header_line_, fmt::format("this line declares {} clauses, but the file has {}",
                                                *declared_clauses_, clauses_.size())};
    }
  }

  LinearProgram build() && {
    std::vector<std::string> names(variables_);
    for (int i = 0; i < variables_; ++i) names[i] = fmt::format("x{}", i + 1);
    LogicDraft draft{std::move(names)};
    for (Clause& clause : clauses_) {
      draft.line = clause.line;
      LogicDraft::Sum sum;
      if (clause.cost) {
        for (LogicDraft::Literal& literal : clause.literals) literal.is_negated = !literal.is_negated;
        draft.add_product(*clause.cost, std::move(clause.literals), sum);
        draft.add_cost(sum);
      } else {
        for (const LogicDraft::Literal literal : clause.literals) sum.add(1, literal);
        draft.add_row(std::move(sum), {1, kInfinity});
      }
    }
    return std::move(draft).finish();
  }

 private:
  struct Clause {
    std::int64_t line;
    std::optional<double> cost = std::nullopt;  // A hard clause has none.
    std::vector<LogicDraft::Literal> literals = {};
  };

  [[noreturn]] void fail(const std::string& cause) const { throw LineError{line_, cause}; }

  /// A weight is read as a `long double`, since one just below the top may have 63 bits.
  template <class Number>
  [[nodiscard]] Number number(std::string_view word, std::string_view wanted) const {
    Number value{};
    const char* const end = word.data() + word.size();
    const auto result = std::from_chars(word.data() + (word.starts_with('+') ? 1 : 0), end, value);
    if (result.ec != std::errc{} || result.ptr != end)
      fail(fmt::format("expected {}, but found {}", wanted, shown_word(word)));
    return value;
  }

  [[nodiscard]] long double weight(std::string_view word) const {
    const auto value = number<long double>(word, "a weight, or h for a hard clause");
    if (!(value >= 0 && value < kInfinity))
      fail(fmt::format("expected a weight of 0 or more, but found {}", shown_word(word)));
    return value;
  }

  void count_variables(std::int64_t count) {
    if (count > lower_if_fuzzed(kMostLogicVariables))
      fail(fmt::format("the model has over {} variables", kMostLogicVariables));
    variables_ = std::max(variables_, static_cast<int>(count));
  }

  void read_header(const std::vector<std::string_view>& words) {
    if (declared_clauses_ || !clauses_.empty()) fail("the line with p must stand once, before the clauses");
    is_weighted_ = words.size() > 1 && same_word(words[1], "wcnf");
    if (!(words.size() == 4 && same_word(words[1], "cnf")) &&
        !(is_weighted_ && (words.size() == 4 || words.size() == 5)))
      fail(
          "expected p cnf VARIABLES CLAUSES, or p wcnf VARIABLES CLAUSES and perhaps the weight of hard "
          "clauses");
    count_variables(number<std::uint32_t>(words[2], "the number of variables"));
    declared_clauses_ = number<std::uint32_t>(words[3], "the number of clauses");
    if (words.size() == 5) top_ = weight(words[4]);
    header_line_ = line_;
  }

  void read(std::string_view word) {
    if (!std::exchange(is_in_clause_, true)) {
      clauses_.push_back({line_});
      if (is_weighted_) {
        if (!same_word(word, "h") && weight(word) < top_) clauses_.back().cost = weight(word);
        return;
      }
    }
    const std::int64_t literal = number<std::int32_t>(word, "a literal, or 0 to end the clause");
    is_in_clause_ = literal != 0;
    if (literal == 0) return;
    if (declared_clauses_ && std::abs(literal) > variables_)
      fail(fmt::format("there is no variable {}, since line {} declares {}", std::abs(literal), header_line_,
                       variables_));
    count_variables(std::abs(literal));
    clauses_.back().literals.push_back({static_cast<int>(std::abs(literal)) - 1, literal < 0});
  }

  bool is_weighted_;
  long double top_ = kInfinity;
  int variables_ = 0;
  std::optional<std::int64_t> declared_clauses_;
  std::int64_t header_line_ = 0;
  std::int64_t line_ = 0;
  std::vector<Clause> clauses_;
  bool is_in_clause_ = false;
};

}  // namespace

LinearProgram parse_dimacs(const std::vector<SourceLine>& lines, bool is_weighted) {
  return DimacsParser{lines, is_weighted}.build();
}

}  // namespace amortix::detail
