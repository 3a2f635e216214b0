#include "io/tables/tuple_tables.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <optional>
#include <tuple>
#include <unordered_map>

#include "io/tables/table_reader.h"
#include "model/json_strings.h"
#include "model/layout.h"
#include "model/lists.h"
#include "model/text.h"

namespace amortix::detail {
namespace {

constexpr std::string_view kScoreColumn = "score";
constexpr std::string_view kEmptyScore = "write a score, or -inf to forbid it";

// Solving that many takes some tens of gigabytes.
constexpr std::size_t kMostTableRows = 100'000'000;

}  // namespace

/// Reads one table. Whether a column holds numbers is known only at its end, so its cells are kept as text.
class TupleTables::File {
 public:
  File(TupleTables& owner, const rules::Predicate& predicate, LineReader& lines, Tuples& tuples)
      : owner_{owner},
        predicate_{predicate},
        lines_{lines},
        tuples_{tuples},
        probabilities_{owner.program_.scores == ScoreKind::probabilities} {}

  void read() {
    read_header();
    for (std::string_view line; lines_.next(line);) {
      const std::int64_t first = lines_.number();
      try {
        table_.split(line, lines_);
        if (table_.is_blank()) continue;
        read_row();
      } catch (const BadLine&) {
        throw;
      } catch (const Error& error) {
        lines_.fail(first, error.what());
      }
      origin_.lines.push_back(first);
    }
    if (table_.totals.last_is_total() && predicate_.arity() == 1)
      lines_.warn(origin_.lines.back(), kLastRowIsTotal);
    tuples_.arity = predicate_.arity();
    tuples_.arguments.resize(origin_.lines.size() * arguments_.size());
    for (std::size_t a = 0; a < arguments_.size(); ++a) convert(a);
    origin_.file = lines_.name();
    tuples_.origin = std::make_shared<const Tuples::Origin>(std::move(origin_));
  }

 private:
  struct Argument {
    std::size_t column;
    Lists<char> cells = {};
  };

  /// The names that each score's column may have, of which the first is preferred. The last is Splink's.
  [[nodiscard]] std::vector<std::vector<std::string_view>> score_names() const {
    if (predicate_.kind == rules::Kind::given) return {};
    if (predicate_.kind == rules::Kind::flag)
      return {{kScoreColumn, probabilities_ ? "match_probability" : "match_weight"}};
    if (predicate_.label_names.size() == 1) return {{predicate_.label_names[0], kScoreColumn}};
    std::vector<std::vector<std::string_view>> names(predicate_.label_names.size());
    for (std::size_t label = 0; label < names.size(); ++label) names[label] = {predicate_.label_names[label]};
    return names;
  }

  void read_header() {
    std::vector<std::vector<std::string_view>> wanted = score_names();
    for (auto place = wanted.begin(); const std::string& name : predicate_.arguments)
      place = wanted.insert(place, {name}) + 1;
    Interner<char> folded;
    for (const auto& names : wanted) {
      for (const std::string_view name : names) folded.add(lower_case(name));
    }
    const auto is_known = [&](const std::string& name) { return folded.find(lower_case(name)) >= 0; };
    header_ =
        table_.read_header(lines_, is_known, std::ssize(wanted), [](const std::string&) { return true; });
    for (std::size_t c = 0; c < header_.names.size(); ++c)
      by_lower_case_.emplace(lower_case(header_.names[c]), c);

    std::vector<bool> is_taken(header_.names.size());
    for (const auto& names : wanted) {
      std::optional<std::size_t> column;
      for (const std::string_view name : names) column = column ? column : find_column(name);
      if (!column) refuse_header(names[0], wanted);
      if (is_taken[*column])
        lines_.fail(header_.line,
                    fmt::format("{} needs the column {:?} for two things; rename one in the rules",
                                predicate_.name, names[0]));
      is_taken[*column] = true;
      arguments_.size() < predicate_.arguments.size() ? arguments_.push_back({*column})
                                                      : scores_.push_back(*column);
      needed_ = std::max(needed_, *column + 1);
    }
    const auto verdicts = by_lower_case_.find(lower_case(predicate_.name));
    if (predicate_.kind == rules::Kind::given && verdicts != by_lower_case_.end() &&
        !is_taken[verdicts->second])
      lines_.warn(
          header_.line,
          fmt::format(
              "the column {:?} is ignored, and every row counts as true; list only the rows that hold",
              header_.names[verdicts->second]));
  }

  /// A name in another letter case will do if none is exactly right.
  [[nodiscard]] std::optional<std::size_t> find_column(std::string_view name) const {
    std::vector<std::size_t> exact, alike;
    for (auto [own, end] = by_lower_case_.equal_range(lower_case(name)); own != end; ++own)
      (header_.names[own->second] == name ? exact : alike).push_back(own->second);
    const std::vector<std::size_t>& found = exact.empty() ? alike : exact;
    if (found.size() > 1) lines_.fail(header_.line, fmt::format("the column {:?} stands twice", name));
    return found.empty() ? std::nullopt : std::optional{found[0]};
  }

  [[noreturn]] void refuse_header(std::string_view missing,
                                  const std::vector<std::vector<std::string_view>>& wanted) const {
    if (missing == kScoreColumn && !probabilities_ && by_lower_case_.contains("match_probability"))
      lines_.fail(
          header_.line,
          R"(the column "score" is missing; to use match_probability, add the line "scores probabilities" to the rules)");
    std::vector<std::string_view> names(wanted.size());
    std::ranges::transform(wanted, names.begin(), [](const auto& own) { return own[0]; });
    lines_.fail(header_.known > 0 ? header_.line : 1,
                fmt::format("{}; {} needs a header with {:?}, and a row for each tuple",
                            header_.names.empty() ? "the file is empty"
                                                  : fmt::format("the column {:?} is missing", missing),
                            predicate_.name, fmt::join(names, ", ")));
  }

  void read_row() {
    std::vector<std::string>& cells = table_.cells;
    const std::size_t columns = header_.names.size();
    while (cells.size() > columns && cells.back().empty()) cells.pop_back();
    if (cells.size() > columns || cells.size() < needed_)
      throw Error{fmt::format("expected {} cells as in the header on line {}, but found {}", columns,
                              header_.line, cells.size())};
    if (origin_.lines.size() == kMostTableRows)
      throw Error{fmt::format("the table has more than {} rows", kMostTableRows)};
    for (Argument& own : arguments_) {
      const std::string& cell = cells[own.column];
      if (cell.empty())
        throw Error{fmt::format("column {:?} is empty; give it a value, or remove the row",
                                header_.names[own.column])};
      if (!is_utf8(cell)) throw Error{"this is not UTF-8 text; save the table as UTF-8"};
      for (const char c : cell) own.cells.add(c);
      own.cells.close();
    }
    row_.resize(scores_.size());
    std::ranges::transform(scores_, row_.begin(),
                           [&](std::size_t c) { return score(header_.names[c], cells[c]); });
    if (!row_.empty()) tuples_.scores.add(predicate_.name, row_);
    table_.end_row();
  }

  double score(std::string_view column, const std::string& cell) {
    const double value = same_word(cell, "null") ? kForbidden : table_.number(column, cell, kEmptyScore);
    if (value == kInfinity)
      throw Error{
          fmt::format("column {:?}: {:?} is not a score; write a large number instead", column, cell)};
    if (probabilities_ && value != kForbidden && (value < 0 || value > 1))
      throw Error{
          fmt::format("column {:?}: {:?} is not from 0 to 1, but the rules say that scores are probabilities",
                      column, cell)};
    return value;
  }

  /// Makes an argument's cells numbers if they all are, and otherwise strings.
  void convert(std::size_t index) {
    const Argument own = std::move(arguments_[index]);
    const auto text_of = [&](int row) {
      return std::string_view{own.cells[row].data(), own.cells[row].size()};
    };
    std::vector<double> numbers;
    int first_text = -1;
    std::string text;
    for (int row = 0; row < own.cells.size(); ++row) {
      text = text_of(row);
      if (table_.has_decimal_comma()) std::ranges::replace(text, ',', '.');
      const std::optional<double> value = to_number(text);
      if (value && std::isfinite(*value)) {
        numbers.push_back(*value);
      } else if (first_text < 0) {
        first_text = row;
      }
    }
    Symbols& symbols = owner_.problem_.symbols;
    for (int row = 0; row < own.cells.size(); ++row) {
      tuples_.arguments[row * arguments_.size() + index] =
          first_text < 0 ? symbols.number(text_of(row), numbers[row]) : symbols.string(text_of(row));
    }
    for (int row = 0; first_text < 0 && row < own.cells.size(); ++row) {
      if (text_of(row).size() < 2 || text_of(row)[0] != '0' || std::isdigit(text_of(row)[1]) == 0) continue;
      return lines_.warn(
          origin_.lines[row],
          fmt::format("{:?} is read as the number {}; to keep such ids as text, put a letter before each",
                      text_of(row), numbers[row]));
    }
    if (first_text < 0 || numbers.empty()) return;
    std::ranges::sort(numbers);
    owner_.mixed_.push_back(
        {fmt::format("{}:{}: {:?} makes the column {:?} text, so its numbers are other items than the same "
                     "numbers in other columns; if they are ids, put a letter before each",
                     lines_.name(), origin_.lines[first_text], text_of(first_text),
                     header_.names[own.column]),
         std::move(numbers)});
  }

  TupleTables& owner_;
  const rules::Predicate& predicate_;
  LineReader& lines_;
  Tuples& tuples_;
  bool probabilities_;
  TableReader table_;
  TableReader::Header header_;
  std::unordered_multimap<std::string, std::size_t> by_lower_case_;
  std::vector<Argument> arguments_;
  std::vector<std::size_t> scores_;  // It has the column of each label.
  std::size_t needed_ = 0;           // A row must have this many cells.
  std::vector<double> row_;
  Tuples::Origin origin_;
};

TupleTables::TupleTables(const rules::Program& program, ProblemData& problem)
    : program_{program}, problem_{problem} {
  for (const rules::Predicate& own : std::span{program.predicates}.first(program.listed))
    problem.tables.emplace_back().predicate = own.name;
}

void TupleTables::read(std::string_view predicate, LineReader& lines) {
  const int index = program_.find(predicate);
  const auto fail = [&](std::string_view cause) { throw Error{fmt::format("{}: {}", lines.name(), cause)}; };
  if (index < 0) fail(program_.unknown(predicate));
  if (index >= program_.listed) fail(rules::kFixedTable);
  Tuples& tuples = problem_.tables[index];
  if (tuples.origin)
    fail(fmt::format("{} has the table {} already; join the two into one", predicate, tuples.origin->file));
  File{*this, program_.predicates[index], lines, tuples}.read();
  warnings_.insert(warnings_.end(), lines.warnings().begin(), lines.warnings().end());
}

std::vector<std::string> TupleTables::warnings() const {
  std::vector<std::string> all = warnings_;
  for (const Tuples& tuples : problem_.tables) {
    if (!tuples.origin) all.push_back(fmt::format("{} has no table, and so no tuples", tuples.predicate));
  }
  for (const MixedColumn& column : mixed_) {
    const auto is_shared = [&](Value value) {
      return !value.is_symbol() && std::ranges::binary_search(column.numbers, value.number());
    };
    const auto shares = [&](const Tuples& tuples) {
      return std::ranges::any_of(tuples.arguments, is_shared);
    };
    if (std::ranges::any_of(problem_.tables, shares)) all.push_back(column.warning);
  }
  if (const auto slip = slip_of_letter_case()) all.push_back(*slip);
  return all;
}

/// A fact about a name that no decided tuple has is usually idle. It is a slip if only its letter case is
/// wrong.
std::optional<std::string> TupleTables::slip_of_letter_case() const {
  const auto each_string = [this](bool of_facts, const auto& visit) {
    for (int p = 0; p < program_.listed; ++p) {
      if ((program_.predicates[p].kind == rules::Kind::given) != of_facts) continue;
      const Tuples& tuples = problem_.tables[p];
      for (std::size_t i = 0; i < tuples.arguments.size(); ++i) {
        if (tuples.arguments[i].is_symbol())
          visit(tuples.arguments[i].symbol(), tuples, static_cast<int>(i / tuples.arity));
      }
    }
  };
  const auto text_of = [this](int symbol) { return problem_.symbols.plain(Value::of_symbol(symbol)).text; };
  std::vector<bool> is_decided(problem_.symbols.size());
  each_string(false, [&](int symbol, const Tuples&, int) { is_decided[symbol] = true; });
  std::unordered_map<std::string, std::tuple<int, const Tuples*, int>> idle;
  each_string(true, [&](int symbol, const Tuples& tuples, int row) {
    if (!is_decided[symbol]) idle.try_emplace(lower_case(text_of(symbol)), symbol, &tuples, row);
  });
  for (int symbol = 0; symbol < problem_.symbols.size() && !idle.empty(); ++symbol) {
    const auto alike = is_decided[symbol] ? idle.find(lower_case(text_of(symbol))) : idle.end();
    if (alike == idle.end()) continue;
    const auto [other, tuples, row] = alike->second;
    return fmt::format("{}: {:?} is not {:?}, since letter case counts", tuples->place_of(row),
                       text_of(other), text_of(symbol));
  }
  return std::nullopt;
}

}  // namespace amortix::detail
