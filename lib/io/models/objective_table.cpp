// A table of objectives for a model: a header of variable names, and then one problem a row.
#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <unordered_map>

#include "amortix/error.h"
#include "io/json/writer.h"
#include "io/models/totals.h"
#include "io/problem_format.h"
#include "io/text/cells.h"
#include "model/json_strings.h"
#include "model/text.h"
#include "tasks/model_form.h"

namespace amortix::detail {
namespace {

constexpr std::string_view kSeparators = ",;\t|";
constexpr int kMostTitleLines = 20;
constexpr std::string_view kOpenQuote =
    "a quote is not closed on its line; if a cell has a line break inside its quotes, remove that break";

/// Gurobi's x[0,1] is one name, even where nobody thought to quote it.
std::vector<std::string> header_cells(const ModelForm& model, std::string_view line, char separator) {
  std::vector<std::string> cells;
  split_row(line, separator, cells);
  std::vector<std::string> names;
  for (const std::string& cell : cells) {
    const auto count = [&](char c) { return std::ranges::count(names.back(), c); };
    const bool open =
        !names.empty() && count('[') + count('(') > count(']') + count(')') && !model.find(names.back());
    if (open) names.back().append(1, separator).append(cell);
    if (!open) names.emplace_back(trimmed(cell));
  }
  return names;
}

/// Whether "1,234" or "1.234" could as well be a thousand and something.
bool looks_grouped(std::string_view cell, std::size_t mark) {
  const std::size_t first = cell.find_first_not_of("+-");
  return cell.size() - mark == 4 && mark > first && mark - first <= 3 && cell[first] != '0' &&
         cell.find_first_not_of("0123456789", mark + 1) == std::string_view::npos;
}

class ObjectiveTable final : public ProblemFormat {
 public:
  explicit ObjectiveTable(const ModelForm& model) : model_{model} {}

  /// It parses too, since the first number sets the decimal mark for all later ones.
  bool take(LineReader& lines, Record& record) override {
    try {
      if (columns_.empty() && !read_header(lines)) return false;
    } catch (const BadLine& bad) {  // The line may have been the header, so the stream cannot go on.
      lines.fail(bad.cause);
    }
    for (std::string_view line; lines.next(line);) {
      record.reset(lines.number());
      try {
        if (!split_row(line, separator_, cells_)) throw Error{std::string{kOpenQuote}};
        if (std::ranges::all_of(cells_, &std::string::empty)) continue;
        read_cells(record, lines);
      } catch (const Error& error) {
        record.fault = error.what();
      }
      last_line_ = record.fault.empty() ? record.line : 0;
      return true;
    }
    if (const auto line = std::exchange(last_line_, 0); line > 0 && totals_.last_is_total())
      lines.warn(
          line,
          "the last row is the sum of the others, and was solved like them; remove it if it is a total");
    return false;
  }

  void parse(Record& /*record*/) override {}

 private:
  struct Column {
    std::string name;
    std::optional<Variable> variable;
    bool is_id = false;
    bool ignored = false;  // It holds notes.
  };

  /// The header is the first line that names a variable or the id; what is above it is a title.
  bool read_header(LineReader& lines) {
    for (int j = 0; const auto& column : model_.program.columns)
      folded_.emplace(lower_case(column.name), Variable{j++});
    const auto known = [&](const std::string& name) {
      return folded_.contains(lower_case(name)) || same_word(name, "id");
    };
    std::vector<std::string> best;
    std::pair<std::ptrdiff_t, std::size_t> best_rank{};
    bool closed = true;
    std::string_view line;
    for (int count = 0; best_rank.first == 0 && count <= kMostTitleLines && lines.next(line); ++count) {
      for (const char separator : kSeparators) {
        std::vector<std::string> names = header_cells(model_, line, separator);
        const std::pair rank{std::ranges::count_if(names, known), names.size()};
        if (rank <= best_rank) continue;
        best_rank = rank;
        best = std::move(names);
        header_line_ = lines.number();
        separator_ = separator;
        closed = split_row(line, separator, cells_);
      }
    }
    if (!closed) lines.fail(header_line_, kOpenQuote);
    seen_.resize(model_.places.size() + 1);
    for (const std::string& name : best) add_column(name, lines);
    ignore_notes(lines);
    if (!best.empty() && best_rank.first == 0)
      lines.fail(header_line_, "expected a header with the names of variables");
    return !best.empty();
  }

  void add_column(const std::string& name, const LineReader& lines) {
    const auto fail = [&](const std::string& cause) { lines.fail(header_line_, cause); };
    // pandas writes "Unnamed: " for a column without a name.
    Column column{name.starts_with("Unnamed: ") ? "" : name, model_.find(name)};
    column.is_id = !column.variable && same_word(name, "id");
    if (!column.variable && !column.is_id && !column.name.empty()) {
      const auto [first, last] = folded_.equal_range(lower_case(name));
      if (first != last && std::next(first) != last)
        fail(fmt::format("the column {:?} fits several variables that differ only in letter case", name));
      if (first != last) column.variable = first->second;
      column.ignored = first == last;
    }
    if (column.variable || column.is_id) {
      auto seen = seen_[column.is_id ? model_.places.size() : column.variable->index];
      if (seen) fail(fmt::format("the column {:?} stands twice", name));
      seen = true;
    }
    columns_.push_back(std::move(column));
  }

  /// An unknown column may be a variable with a misspelt name, unless every variable has its column.
  void ignore_notes(LineReader& lines) {
    complete_ = true;
    for (std::size_t j = 0; j < model_.places.size(); ++j)
      complete_ &= seen_[j] || model_.program.columns[j].fixed;
    std::vector<std::string_view> unknown;
    for (const Column& column : columns_) {
      if (column.ignored) unknown.emplace_back(column.name);
    }
    if (unknown.empty()) return;
    if (!complete_)
      lines.fail(header_line_,
                 fmt::format("unknown column {:?}: the model has no such variable", unknown[0]));
    lines.warn(header_line_,
               fmt::format("the model has no variable {:?}, so {} ignored", fmt::join(unknown, " or "),
                           unknown.size() == 1 ? "that column is" : "those columns are"));
  }

  void read_cells(Record& record, LineReader& lines) {
    const bool too_long = cells_.size() > columns_.size();
    while (cells_.size() > columns_.size() && cells_.back().empty()) cells_.pop_back();
    const auto may_be_missing = [](const Column& column) { return column.ignored || column.name.empty(); };
    while (cells_.size() < columns_.size() && may_be_missing(columns_[cells_.size()])) cells_.emplace_back();
    if (cells_.size() != columns_.size())
      throw Error{fmt::format("expected {} cells as in the header on line {}, but found {}", columns_.size(),
                              header_line_, cells_.size())};
    for (std::size_t i = 0; i < cells_.size(); ++i) {
      if (!columns_[i].is_id || cells_[i].empty()) continue;
      if (!is_utf8(cells_[i])) throw Error{"the id is not UTF-8 text; save the table as UTF-8"};
      record.id = json_string(cells_[i]);
    }
    totals_.begin_row();
    for (std::size_t i = 0; i < cells_.size(); ++i) {
      auto& [name, variable, is_id, ignored] = columns_[i];
      if (variable) record.problem.write().changes.push_back({number(name, cells_[i]), *variable});
      if (i == 0 || variable || is_id || cells_[i].empty()) continue;
      // A number here may be the second half of one that a decimal comma has split.
      if (name.empty() && (!complete_ || to_number(cells_[i])))
        throw Error{fmt::format("column {} has a value but no name", i + 1)};
      if (too_long && to_number(cells_[i]))
        throw Error{"the row has more cells than the header; a decimal comma may have split a number"};
      if (ignored) continue;
      lines.warn(record.line, fmt::format("column {} has no name, so it is ignored", i + 1));
      ignored = true;
    }
    totals_.end_row(std::ranges::any_of(cells_, [](const std::string& cell) {
      return is_among(cell, {"total", "sum"});
    }));
  }

  /// A comma is the decimal mark where it cannot be the separator, and a table has one mark only.
  double number(std::string_view column, const std::string& cell) {
    std::string text{trimmed(cell)};
    const auto fail = [&](std::string_view cause) {
      throw Error{fmt::format("column {:?}: {:?} {}", column, cell, cause)};
    };
    if (const std::size_t mark = text.find_first_of(",."); mark != std::string::npos) {
      if (decimal_mark_ != 0 && decimal_mark_ != text[mark])
        fail("has another decimal mark than earlier numbers; write none with thousands marks");
      if (decimal_mark_ == 0 && text[mark] == ',' && separator_ != ';' && looks_grouped(text, mark)) {
        fail("is ambiguous; write decimals with a point, and no thousands marks");
      }
      decimal_mark_ = std::exchange(text[mark], '.');
    }
    const auto value = to_number(text);
    if (!value)
      fail(text.empty() ? "is empty; write 0, or leave the column out to keep the model's coefficient"
                        : "is not a number");
    totals_.add(*value, text);
    return *value;
  }

  const ModelForm& model_;
  char separator_ = ',';
  char decimal_mark_ = 0;
  std::int64_t header_line_ = 0;
  std::unordered_multimap<std::string, Variable> folded_;  // Its keys are the names in lower case.
  std::vector<Column> columns_;
  std::vector<bool> seen_;  // It has a flag for each variable, and a last one for the id.
  bool complete_ = false;   // Every variable that is not fixed has a column.
  std::vector<std::string> cells_;
  Totals totals_;
  std::int64_t last_line_ = 0;  // This is the line of the last row, unless that row had a fault.
};

}  // namespace

std::unique_ptr<ProblemFormat> objective_table(const ModelForm& model) {
  return std::make_unique<ObjectiveTable>(model);
}

}  // namespace amortix::detail
