#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "amortix/error.h"
#include "model/layout.h"
#include "model/linear_program.h"

namespace amortix::detail {

/// A line of a model file that is not blank.
struct SourceLine {
  std::int64_t number;
  std::string text;
};

/// A fault in a model file; `read_model` adds the file's name.
struct LineError : Error {
  LineError(std::int64_t line, const std::string& cause) : Error{cause}, line{line} {}

  std::int64_t line;
};

/// A model as LP and MPS files build it up, before its variables are known to be binary.
class ModelDraft {
 public:
  struct Domain {
    std::int64_t line;  ///< Where the variable was last described, or else first used.
    double lower = 0;
    double upper = kInfinity;
    bool integer = false;
    bool binary = false;
    std::int64_t bound_line = 0;  ///< Where it last got a bound, if it has one.
  };

  /// The variable of this name, which is added if it is new.
  Variable variable(std::string_view name, std::int64_t line);
  [[nodiscard]] std::optional<Variable> find(std::string_view name) const;
  [[nodiscard]] Domain& describe(Variable variable, std::int64_t line);

  /// `line` is where its limits stand. Returns the constraint's index.
  int add_constraint(LinearProgram::Constraint constraint, std::int64_t line);
  void set_limits_line(int constraint, std::int64_t line) { constraint_lines_[constraint] = line; }

  /// Throws unless every variable is binary or fixed. With `binary`, so is a continuous one from 0 to 1.
  [[nodiscard]] LinearProgram finish(bool binary) &&;

  LinearProgram program;

 private:
  void fix_by_rows();
  [[nodiscard]] std::vector<bool> fold_ranges();
  void settle(int column);

  std::unordered_map<std::string, int> indices_;
  std::vector<Domain> domains_;
  std::vector<std::int64_t> constraint_lines_;
};

inline constexpr double kLargestCost = std::numeric_limits<double>::max();

/// Throws unless a variable's coefficient, or a constant if `variable` is empty, lies within ±`largest`.
void expect_number(double number, double largest, std::string_view variable, std::int64_t line);

/// Solvers write ±1e20 or ±1e30 for "no limit".
[[nodiscard]] inline double as_limit(double number) {
  return number >= 1e20 ? kInfinity : number <= -1e20 ? -kInfinity : number;
}

[[nodiscard]] ModelDraft parse_lp(const std::vector<SourceLine>& lines);
[[nodiscard]] ModelDraft parse_mps(const std::vector<SourceLine>& lines);

}  // namespace amortix::detail
