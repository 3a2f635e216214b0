// Writes the subset of the LP format that Gurobi, CPLEX, HiGHS, SCIP and amortix all read.
#include "io/models/lp_writer.h"

#include <fmt/core.h>

#include <cctype>
#include <cmath>
#include <map>
#include <unordered_map>

#include "amortix/error.h"
#include "amortix/export.h"
#include "base/text.h"
#include "io/json/writer.h"
#include "model/linear_program.h"
#include "model/preset.h"

namespace amortix::detail {
namespace {

constexpr std::size_t kLongestName = 200;
constexpr std::size_t kLongestComment = 400;  // CPLEX cuts a line after 510 characters.
constexpr std::size_t kLineWidth = 100;

/// Makes names that are legal, distinct, and as close to the given ones as that allows.
class SafeNames {
 public:
  std::string add(std::string_view given) {
    std::string name;
    for (const unsigned char c : given.substr(0, kLongestName)) {
      const bool legal =
          (c < 128 && std::isalnum(c) != 0) || std::string_view{"_(),."}.find(c) != std::string_view::npos;
      name += legal ? static_cast<char>(c) : c == '[' ? '(' : c == ']' ? ')' : '_';
    }
    if (!can_begin(name) || is_keyword(name)) name.insert(name.begin(), '_');
    std::string distinct = name;
    while (!uses_.try_emplace(distinct, 1).second) distinct = fmt::format("{}_{}", name, ++uses_[name]);
    return distinct;
  }

 private:
  /// Some readers take a leading "inf" or "nan" for a number, and CPLEX takes "e", "e1" or "eel" for an
  /// exponent.
  static bool can_begin(std::string_view name) {
    const auto is_letter = [&](std::size_t i) { return i < name.size() && std::isalpha(name[i]) != 0; };
    if (same_word(name.substr(0, 1), "e")) return is_letter(1) && !same_word(name.substr(0, 2), "ee");
    return (is_letter(0) || name.starts_with('_')) && !is_among(name.substr(0, 3), {"inf", "nan"});
  }

  static bool is_keyword(std::string_view name) {
    return is_among(name,
                    {"max",     "maximise", "maximize", "maximum",  "min",  "minimise", "minimize", "minimum",
                     "subject", "such",     "st",       "st.",      "s.t",  "s.t.",     "bound",    "bounds",
                     "free",    "bin",      "binary",   "binaries", "gen",  "general",  "generals", "gencons",
                     "int",     "ints",     "integer",  "integers", "semi", "semis",    "sos",      "sos1",
                     "sos2",    "pwl",      "pwlobj",   "lazy",     "user", "scenario", "end"});
  }

  std::unordered_map<std::string, int> uses_;
};

class LpWriter {
 public:
  explicit LpWriter(const LinearProgram& program) : program_{program} {
    SafeNames names;
    for (const auto& column : program.columns) columns_.push_back(names.add(column.name));
  }

  std::string write() && {
    text_ = program_.sense == Sense::maximise ? "Maximize" : "Minimize";
    line(fmt::format(" {}:", row_names_.add("score")));
    for (int j = 0; j < std::ssize(columns_); ++j) term(program_.columns[j].cost, j);
    line("Subject To");
    for (const auto& constraint : program_.constraints) rows(constraint);
    line("Bounds");
    for (std::size_t j = 0; j < columns_.size(); ++j) {
      if (const auto fixed = program_.columns[j].fixed) line(fmt::format(" {} = {}", columns_[j], *fixed));
    }
    line("Binaries");
    line("");
    for (std::size_t j = 0; j < columns_.size(); ++j) {
      if (!program_.columns[j].fixed) word(columns_[j]);
    }
    line("End\n");
    return std::move(text_);
  }

 private:
  void rows(const LinearProgram::Constraint& constraint) {
    const auto [lower, upper] = constraint.limits;
    if (lower == upper) return row(constraint, "=", lower);
    if (lower > -kInfinity) row(constraint, ">=", lower);
    if (upper < kInfinity) row(constraint, "<=", upper);
  }

  void row(const LinearProgram::Constraint& constraint, std::string_view comparison, double limit) {
    // A task's rows are named "rule: what it says".
    const std::string_view name = constraint.name;
    const std::size_t colon = name.find(": ");
    if (colon != std::string_view::npos)
      line(fmt::format(" \\ {}", json_string(name.substr(0, kLongestComment))));
    line(fmt::format(" {}:", row_names_.add(name.substr(0, colon))));
    std::map<int, double> merged;  // Other readers refuse a row that has a variable twice.
    for (const auto& [coefficient, variable] : constraint.terms) merged[variable.index] += coefficient;
    if (merged.empty()) merged[0] = 0;
    for (const auto& [column, coefficient] : merged) term(coefficient, column);
    word(fmt::format("{} {}", comparison, limit));
  }

  void term(double coefficient, int column) { word(fmt::format("{:+} {}", coefficient, columns_[column])); }

  void word(std::string_view text) {
    if (text_.size() - line_start_ + text.size() >= kLineWidth) line("  ");
    text_.append(" ").append(text);
  }

  void line(std::string_view text) {
    text_ += '\n';
    line_start_ = text_.size();
    text_ += text;
  }

  const LinearProgram& program_;
  std::vector<std::string> columns_;
  SafeNames row_names_;
  std::string text_;
  std::size_t line_start_ = 0;
};

}  // namespace

std::string to_lp(const Instance& instance) {
  if (instance.plan.user_components) throw Error{"a model with a component of your own has no LP file"};
  LinearProgram program = instance.preset->linear_program(instance);
  // Gurobi would read a bare number as a variable's name. This is how it writes a constant itself.
  if (program.constant != 0) program.columns.push_back({"Constant", program.constant, 1});
  // The format needs a term in every row.
  if (program.columns.empty()) program.columns.push_back({.name = "zero", .fixed = 0});
  return LpWriter{program}.write();
}

std::string to_lp(ProblemRef problem) {
  Instance instance;
  return to_lp(load(problem, instance));
}

}  // namespace amortix::detail
