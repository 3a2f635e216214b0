// A table of objectives for a model: a header of variable names, and then one problem a row.
#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <unordered_map>

#include "amortix/error.h"
#include "base/text.h"
#include "base/typed_text.h"
#include "io/json/writer.h"
#include "io/problem_format.h"
#include "io/tables/number_reader.h"
#include "io/tables/table_reader.h"
#include "io/tables/totals.h"
#include "tasks/model_form.h"

namespace amortix::detail {
namespace {

constexpr std::string_view kEmptyCoefficient =
    "write 0, or leave the column out to keep the model's coefficient";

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
        table_.split(line);
        if (table_.is_blank()) continue;
        read_cells(record, lines);
      } catch (const Error& error) {
        record.fault = error.what();
      }
      last_line_ = record.fault.empty() ? record.line : 0;
      return true;
    }
    if (const auto line = std::exchange(last_line_, 0); line > 0 && totals_.last_is_sum())
      lines.warn(line, "the last row is the sum of the others; if it is their total, ignore its answer");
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
      folded_.emplace(folded(column.name), Variable{j++});
    const auto known = [&](const std::string& name) {
      return folded_.contains(folded(name)) || same_word(name, "id");
    };
    const auto is_variable = [this](const std::string& name) { return model_.find(name).has_value(); };
    const TableReader::Header header = table_.read_header(lines, known, 1, is_variable);
    header_line_ = header.line;
    numbers_ = NumberReader{table_.separator()};
    seen_.resize(model_.places.size() + 1);
    for (const std::string& name : header.names) add_column(name, lines);
    ignore_notes(lines);
    if (!header.names.empty() && header.known == 0)
      lines.fail(header_line_, "expected a header with the names of variables");
    return !header.names.empty();
  }

  void add_column(const std::string& name, const LineReader& lines) {
    const auto fail = [&](const std::string& cause) { lines.fail(header_line_, cause); };
    // pandas writes "Unnamed: " for a column without a name.
    Column column{name.starts_with("Unnamed: ") ? "" : name, model_.find(name)};
    column.is_id = !column.variable && same_word(name, "id");
    if (!column.variable && !column.is_id && !column.name.empty()) {
      const auto [first, last] = folded_.equal_range(folded(name));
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
    std::vector<std::string>& cells = table_.cells;
    const bool too_long = cells.size() > columns_.size();
    while (cells.size() > columns_.size() && cells.back().empty()) cells.pop_back();
    const auto may_be_missing = [](const Column& column) { return column.ignored || column.name.empty(); };
    while (cells.size() < columns_.size() && may_be_missing(columns_[cells.size()])) cells.emplace_back();
    if (cells.size() != columns_.size())
      throw Error{fmt::format("expected {} cells as in the header on line {}, but found {}", columns_.size(),
                              header_line_, cells.size())};
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (columns_[i].is_id && !cells[i].empty()) record.id = json_string(cells[i]);
    }
    totals_.begin_row();
    for (std::size_t i = 0; i < cells.size(); ++i) {
      auto& [name, variable, is_id, ignored] = columns_[i];
      if (variable) {
        const double coefficient = numbers_.expect(name, cells[i], record.line, kEmptyCoefficient);
        record.problem.write().changes.push_back({coefficient, *variable});
        totals_.add(coefficient, cells[i]);
      }
      if (i == 0 || variable || is_id || cells[i].empty()) continue;
      // A number here may be the second half of one that a decimal comma has split.
      if (name.empty() && (!complete_ || to_number(cells[i])))
        throw Error{fmt::format("column {} has a value but no name", i + 1)};
      if (too_long && to_number(cells[i]))
        throw Error{"the row has more cells than the header; a decimal comma may have split a number"};
      if (ignored) continue;
      lines.warn(record.line, fmt::format("column {} has no name, so it is ignored", i + 1));
      ignored = true;
    }
    // The row is answered before the next one is read, so later numbers cannot settle a doubt.
    if (const std::optional<Doubt> doubt = numbers_.take_doubt())
      throw Error{doubt->line == record.line ? doubt->cause
                                             : fmt::format("on line {}, {}", doubt->line, doubt->cause)};
    totals_.end_row(cells);
  }

  const ModelForm& model_;
  TableReader table_;
  NumberReader numbers_;
  Totals totals_;
  std::int64_t header_line_ = 0;
  std::unordered_multimap<std::string, Variable> folded_;  // Its keys are the folded names.
  std::vector<Column> columns_;
  std::vector<bool> seen_;      // It has a flag for each variable, and a last one for the id.
  bool complete_ = false;       // Every variable that is not fixed has a column.
  std::int64_t last_line_ = 0;  // This is the line of the last row, unless that row had a fault.
};

}  // namespace

std::unique_ptr<ProblemFormat> objective_table(const ModelForm& model) {
  return std::make_unique<ObjectiveTable>(model);
}

}  // namespace amortix::detail
