// The MPS format, free and fixed. The two differ only where a name holds a space, so a file is read
// by its columns only if it makes no sense as words.
//
// The format leaves open what a repeated entry or bound means. HiGHS and Gurobi keep the first, and so does
// this reader. What those two read differently is refused.
// That includes BV after a bound that leaves the variable's kind open, an exponent with D other than D0, and
// a column whose entries do not stand together. A column that stands only under BOUNDS is a variable in no
// row, with no cost.
#include <fmt/core.h>

#include <array>
#include <cctype>
#include <cmath>
#include <unordered_map>
#include <utility>

#include "base/text.h"
#include "io/models/model_draft.h"

namespace amortix::detail {
namespace {

using Fields = std::vector<std::string_view>;

/// A "$" after two fields begins a comment.
Fields free_fields_of(std::string_view text) {
  Fields fields = words_of(text);
  if (fields.size() > 2) fields.erase(std::find(fields.begin() + 2, fields.end(), "$"), fields.end());
  return fields;
}

Fields columns_of(std::string_view text) {
  constexpr std::array<std::size_t, 7> kStarts{1, 4, 14, 24, 39, 49, std::string_view::npos};
  Fields fields;
  for (std::size_t i = 0; i + 1 < kStarts.size() && kStarts.at(i) < text.size(); ++i) {
    const std::string_view field = trimmed(text.substr(kStarts.at(i), kStarts.at(i + 1) - kStarts.at(i)));
    if (!field.empty()) fields.push_back(field);
  }
  return fields;
}

class MpsParser {
 public:
  explicit MpsParser(Fields (*split)(std::string_view)) : split_{split} {
    draft_.program.sense = Sense::minimise;
  }

  ModelDraft parse(const std::vector<SourceLine>& lines) && {
    for (const auto& [number, text] : lines) {
      line_ = number;
      if (same_word(trimmed(text), "*SENSE:Maximize")) draft_.program.sense = Sense::maximise;  // PuLP's way
      if (text[0] == '*') continue;
      if (same_word(trimmed(text), "ENDATA")) return std::move(*this).finish();
      if (begins_section(text)) continue;
      fields_ = split_(text);
      if (record_ == nullptr || fields_.empty())
        fail(fmt::format("expected a section such as ROWS, but found {:?}", trimmed(text).substr(0, 60)));
      (this->*record_)();
    }
    fail("the file does not close with ENDATA; is it cut off?");
  }

 private:
  struct RowData {
    char type;
    std::optional<double> right_side = std::nullopt;
    std::optional<double> range = std::nullopt;
  };
  /// What has been said of a column.
  struct ColumnData {
    bool has_cost = false;
    bool has_lower = false;
    bool has_upper = false;
    bool is_unbounded_integer = false;
  };
  static constexpr int kObjective = -1;
  static constexpr int kFreeRow = -2;

  bool begins_section(std::string_view text) {
    if (kBlanks.find(text[0]) != std::string_view::npos) return false;
    fields_ = free_fields_of(text);
    const std::string_view word = fields_[0];
    const bool alone = fields_.size() == 1;
    if (same_word(word, "NAME") && rows_.empty()) return true;
    if (is_among(word, {"OBJSENSE", "OBJSENS", "OBJSEN", "OBJNAME"})) {
      record_ = same_word(word, "OBJNAME") ? &MpsParser::objective_name : &MpsParser::sense;
      if (!alone) (this->*record_)();
    } else if (is_among(word, {"QUADOBJ", "QMATRIX", "QSECTION", "QCMATRIX"})) {
      record_ = &MpsParser::quadratic;
    } else if (alone && is_among(word, {"ROWS", "LAZYCONS", "USERCUTS"})) {
      record_ = &MpsParser::row;
    } else if (alone && is_among(word, {"RHS", "RANGES"})) {
      record_ = same_word(word, "RHS") ? &MpsParser::right_side : &MpsParser::range;
    } else if (alone && is_among(word, {"COLUMNS", "BOUNDS"})) {
      record_ = same_word(word, "COLUMNS") ? &MpsParser::column : &MpsParser::bound;
    } else if (alone && record_ != &MpsParser::sense && record_ != &MpsParser::objective_name) {
      fail(fmt::format("the section {} is not supported; only linear rows over binary variables are", word));
    } else {
      return false;
    }
    set_.reset();
    return true;
  }

  void sense() {
    const bool maximise = is_among(fields_.back(), {"MAX", "MAXIMIZE", "MAXIMISE"});
    if (!maximise && !is_among(fields_.back(), {"MIN", "MINIMIZE", "MINIMISE"})) fail("expected MAX or MIN");
    draft_.program.sense = maximise ? Sense::maximise : Sense::minimise;
  }

  void objective_name() { objective_ = fields_.back(); }

  void quadratic() {
    fail(fmt::format("the quadratic term in {:?} is not supported; the model must be linear", fields_[0]));
  }

  void row() {
    if (fields_.size() != 2 || !is_among(fields_[0], {"N", "L", "G", "E"}))
      fail("expected N, L, G or E, and a row's name");
    const char type = static_cast<char>(std::toupper(fields_[0][0]));
    if (type == 'N' && objective_.empty()) objective_ = fields_[1];
    int index = fields_[1] == objective_ ? kObjective : kFreeRow;
    if (type != 'N') {
      index = draft_.add_constraint({std::string{fields_[1]}, {}, {}}, line_);
      data_.push_back({type});
    }
    if (!rows_.emplace(fields_[1], index).second) fail(fmt::format("the row {:?} stands twice", fields_[1]));
  }

  void column() {
    if (fields_.size() == 3 && is_among(fields_[1], {"'MARKER'", "\"MARKER\""})) {
      if (!is_among(fields_[2], {"'INTORG'", "'INTEND'", "\"INTORG\"", "\"INTEND\""}))
        fail("expected 'INTORG' or 'INTEND'");
      in_integers_ = same_word(fields_[2].substr(1, 6), "INTORG");
      return;
    }
    const Variable variable = variable_of(fields_[0]);
    if (variable.index + 1 < std::ssize(columns_))
      fail(
          fmt::format("the column {:?} stands again after others; put all its entries together", fields_[0]));
    // An integer that no bound mentions is binary, as it is to Gurobi, CPLEX and HiGHS.
    columns_.back().is_unbounded_integer = in_integers_;
    if (in_integers_) draft_.describe(variable, line_) = {line_, 0, 1, true};
    each_pair(1, [&](int row, double value) {
      if (row != kFreeRow)
        expect_number(value, row == kObjective ? kLargestCost : kLargestCoefficient, fields_[0], line_);
      if (row == kObjective && !std::exchange(columns_.back().has_cost, true))
        draft_.program.columns[variable.index].cost = value;
      if (row < 0) return;
      auto& terms = draft_.program.constraints[row].terms;
      if (terms.empty() || terms.back().variable.index != variable.index) terms.push_back({value, variable});
    });
  }

  Variable variable_of(std::string_view name) {
    const Variable variable = draft_.variable(name, line_);
    columns_.resize(draft_.program.columns.size());
    return variable;
  }

  void right_side() {
    each_pair(skip_set(fields_.size() % 2 == 1, 0), [this](int row, double value) {
      if (row == kObjective) {
        expect_number(value, kLargestCost, {}, line_);
        if (!std::exchange(has_constant_, true)) draft_.program.constant = -value;
      } else if (row >= 0 && !data_[row].right_side) {
        data_[row].right_side = as_limit(value);
        draft_.set_limits_line(row, line_);
      }
    });
  }

  void range() {
    each_pair(skip_set(fields_.size() % 2 == 1, 0), [this](int row, double value) {
      if (row >= 0 && !data_[row].range) data_[row].range = as_limit(value);
    });
  }

  void bound() {
    const std::string_view type = fields_[0];
    const bool valued = is_among(type, {"UP", "LO", "FX", "LI", "UI", "SC"});
    if (!valued && !is_among(type, {"BV", "FR", "MI", "PL"}))
      fail(fmt::format("unknown bound type {:?}", type));
    if (fields_.size() < (valued ? 3U : 2U) || fields_.size() > 4)
      fail("expected a bound's type, set, column and value");
    const bool has_set = fields_.size() == 4 || (!valued && fields_.size() == 3 &&
                                                 (draft_.find(fields_[2]) || !draft_.find(fields_[1])));
    const std::string_view name = fields_[skip_set(has_set, 1)];
    // A variable that is in no row and has no cost may first appear here.
    const Variable variable = variable_of(name);
    if (same_word(type, "SC"))
      fail(fmt::format("the variable {:?} is semi-continuous; every variable must be binary or fixed", name));
    apply_bound(type, name, columns_[variable.index], draft_.describe(variable, line_));
  }

  void apply_bound(std::string_view type, std::string_view name, ColumnData& column,
                   ModelDraft::Domain& domain) {
    const bool sets_lower = !is_among(type, {"UP", "UI", "PL"}),
               sets_upper = !is_among(type, {"LO", "LI", "MI"});
    if ((sets_lower && column.has_lower) || (sets_upper && column.has_upper)) {
      const bool is_settled = domain.binary || ((domain.integer || domain.lower == domain.upper) &&
                                                domain.lower >= 0 && domain.upper <= 1);
      if (same_word(type, "BV") && !is_settled)
        fail(fmt::format(
            "BV follows another bound of {:?}, which solvers read in different ways; keep one of them",
            name));
      return;
    }
    column.has_lower |= sets_lower;
    column.has_upper |= sets_upper;
    if (std::exchange(column.is_unbounded_integer, false)) domain.upper = kInfinity;
    if (is_among(type, {"LO", "LI", "FX"})) domain.lower = as_limit(number(fields_.back()));
    if (is_among(type, {"UP", "UI", "FX"})) domain.upper = as_limit(number(fields_.back()));
    if (is_among(type, {"MI", "FR"})) domain.lower = -kInfinity;
    if (is_among(type, {"PL", "FR"})) domain.upper = kInfinity;
    domain.integer |= is_among(type, {"LI", "UI", "BV"});
    domain.binary |= same_word(type, "BV");
  }

  /// The index of the field after the set's name. Solvers disagree on what a second set means.
  std::size_t skip_set(bool has_set, std::size_t index) {
    if (!has_set) return index;
    if (set_ && set_ != fields_[index])
      fail(fmt::format("{:?} is a second set in this section, after {:?}; only one is supported",
                       fields_[index], *set_));
    set_ = fields_[index];
    return index + 1;
  }

  template <class Use>
  void each_pair(std::size_t first, const Use& use) {
    if (fields_.size() <= first || (fields_.size() - first) % 2 != 0)
      fail("expected pairs of a row and a number");
    for (std::size_t i = first; i < fields_.size(); i += 2) {
      const auto row = rows_.find(fields_[i]);
      if (row == rows_.end()) fail(fmt::format("unknown row {:?}", fields_[i]));
      use(row->second, number(fields_[i + 1]));
    }
  }

  ModelDraft finish() && {
    if (const auto row = rows_.find(objective_);
        !objective_.empty() && (row == rows_.end() || row->second != kObjective)) {
      fail(fmt::format("OBJNAME must stand before ROWS and name an N row, which {:?} is not", objective_));
    }
    for (std::size_t r = 0; r < data_.size(); ++r) {
      const auto [type, right_side, range] = data_[r];
      const double side = right_side.value_or(0);
      const double width = range ? std::abs(*range) : type == 'E' ? 0 : kInfinity;
      const bool upwards = type == 'G' || (type == 'E' && range > 0);
      const double far = width == kInfinity ? (upwards ? width : -width) : side + (upwards ? width : -width);
      draft_.program.constraints[r].limits = upwards ? Limits{side, far} : Limits{far, side};
    }
    return std::move(draft_);
  }

  [[nodiscard]] double number(std::string_view text) const {
    const std::size_t mark = text.find_first_of("Dd");
    const auto value = to_number(text.substr(0, mark));
    const auto exponent =
        mark == std::string_view::npos ? std::optional{0.0} : to_number(text.substr(mark + 1));
    if (!value || !exponent) fail(fmt::format("expected a number, but found {:?}", text));
    if (*exponent != 0)
      fail(fmt::format("solvers read the exponent of {:?} in different ways; write E in place of D", text));
    return *value;
  }

  [[noreturn]] void fail(const std::string& cause) const { throw LineError{line_, cause}; }

  Fields (*split_)(std::string_view);
  void (MpsParser::*record_)() = nullptr;
  Fields fields_;
  std::int64_t line_ = 0;
  std::optional<std::string_view> set_;

  ModelDraft draft_;
  std::string_view objective_;
  std::unordered_map<std::string_view, int> rows_;
  std::vector<RowData> data_;
  std::vector<ColumnData> columns_;
  bool has_constant_ = false;
  bool in_integers_ = false;
};

ModelDraft parse_either_way(const std::vector<SourceLine>& lines) {
  try {
    return MpsParser{free_fields_of}.parse(lines);
  } catch (const LineError& as_words) {
    try {
      return MpsParser{columns_of}.parse(lines);
    } catch (const LineError& as_columns) {
      throw LineError{as_columns.line > as_words.line ? as_columns : as_words};
    }
  }
}

}  // namespace

ModelDraft parse_mps(const std::vector<SourceLine>& lines) { return parse_either_way(lines); }

}  // namespace amortix::detail
