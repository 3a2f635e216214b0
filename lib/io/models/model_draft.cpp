#include "io/models/model_draft.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace amortix::detail {
namespace {

/// "Rg" and the row's name or, where Gurobi has replaced all names, "C" and a number.
bool may_be_slack(std::string_view name) {
  return name.starts_with("Rg") || (name.size() > 1 && name[0] == 'C' && name[1] >= '0' && name[1] <= '9');
}

}  // namespace

void expect_number(double number, double largest, std::string_view variable, std::int64_t line) {
  if (std::abs(number) <= largest) return;
  const std::string subject = variable.empty() ? fmt::format("the constant {}", number)
                                               : fmt::format("the coefficient {} of {:?}", number, variable);
  throw LineError{
      line, subject + (std::isinf(number) ? " is not finite" : fmt::format(" is not within ±{:g}", largest))};
}

Variable ModelDraft::variable(std::string_view name, std::int64_t line) {
  const auto [item, is_new] = indices_.try_emplace(std::string{name}, static_cast<int>(domains_.size()));
  if (is_new) {
    program.columns.push_back({item->first});
    domains_.push_back({line});
  }
  return {item->second};
}

std::optional<Variable> ModelDraft::find(std::string_view name) const {
  const auto found = indices_.find(std::string{name});
  return found == indices_.end() ? std::nullopt : std::optional{Variable{found->second}};
}

ModelDraft::Domain& ModelDraft::describe(Variable variable, std::int64_t line) {
  domains_[variable.index].line = line;
  return domains_[variable.index];
}

int ModelDraft::add_constraint(LinearProgram::Constraint constraint, std::int64_t line) {
  if (constraint.name.empty()) constraint.name = fmt::format("row {}", program.constraints.size() + 1);
  program.constraints.push_back(std::move(constraint));
  constraint_lines_.push_back(line);
  return static_cast<int>(constraint_lines_.size()) - 1;
}

LinearProgram ModelDraft::finish(bool binary) && {
  for (std::size_t i = 0; i < program.constraints.size(); ++i) {
    try {
      const auto& [name, terms, limits, linking] = program.constraints[i];
      validate_row(name, terms, limits, static_cast<int>(domains_.size()));
    } catch (const Error& error) {
      throw LineError{constraint_lines_[i], error.what()};
    }
  }
  fix_by_rows();
  for (std::size_t j = 0; binary && j < domains_.size(); ++j)
    domains_[j].integer |=
        domains_[j].lower == 0 && domains_[j].upper == 1 && !program.columns[j].name.starts_with("Rg");
  const std::vector<bool> folded = fold_ranges();
  std::vector<LinearProgram::Column> kept;
  std::vector<int> new_index(folded.size());
  for (int j = 0; j < std::ssize(folded); ++j) {
    if (folded[j]) continue;
    settle(j);
    new_index[j] = static_cast<int>(kept.size());
    kept.push_back(std::move(program.columns[j]));
  }
  program.columns = std::move(kept);
  for (auto& constraint : program.constraints) {
    for (auto& term : constraint.terms) term.variable.index = new_index[term.variable.index];
  }
  return std::move(program);
}

/// Pyomo carries a constant on a continuous variable that a row of its own holds at 1.
void ModelDraft::fix_by_rows() {
  for (const auto& [name, terms, limits, linking] : program.constraints) {
    if (terms.size() != 1 || terms[0].coefficient == 0 || limits.lower != limits.upper) continue;
    Domain& domain = domains_[terms[0].variable.index];
    const double value = limits.lower / terms[0].coefficient;
    if (!domain.integer && domain.lower <= value && value <= domain.upper)
      domain.lower = domain.upper = value;
  }
}

/// Gurobi and CPLEX write a row with two limits as an equation with a continuous slack.
/// Turns those back, and returns which variables were such slacks.
std::vector<bool> ModelDraft::fold_ranges() {
  std::vector<int> uses(domains_.size());
  for (const auto& constraint : program.constraints) {
    for (const auto& term : constraint.terms) ++uses[term.variable.index];
  }
  std::vector<bool> folded(domains_.size());
  for (auto& constraint : program.constraints) {
    if (constraint.limits.lower != constraint.limits.upper) continue;
    std::erase_if(constraint.terms, [&](const amortix::Term& term) {
      const int j = term.variable.index;
      const Domain& domain = domains_[j];
      folded[j] = may_be_slack(program.columns[j].name) && program.columns[j].cost == 0 && uses[j] == 1 &&
                  !domain.integer && domain.lower < domain.upper && term.coefficient != 0;
      if (!folded[j]) return false;
      constraint.limits.lower -= std::max(term.coefficient * domain.lower, term.coefficient * domain.upper);
      constraint.limits.upper -= std::min(term.coefficient * domain.lower, term.coefficient * domain.upper);
      return true;
    });
  }
  return folded;
}

void ModelDraft::settle(int column) {
  auto [line, lower, upper, integer, binary, bound_line] = domains_[column];
  auto& [name, cost, fixed] = program.columns[column];
  if (!std::isfinite(cost))
    throw LineError{line, fmt::format("the objective's coefficient of {:?} is not finite", name)};
  const double least = integer ? std::ceil(binary ? std::max(lower, 0.0) : lower) : lower;
  const double most = integer ? std::floor(binary ? std::min(upper, 1.0) : upper) : upper;
  if (bound_line > 0) line = bound_line;
  if (least > most)
    throw LineError{line,
                    fmt::format("the bounds {} and {} leave the variable {:?} no value", lower, upper, name)};
  if (least == most && std::isfinite(least)) fixed = least + 0.0;
  if (fixed || (integer && least == 0 && most == 1)) return;
  throw LineError{
      line, fmt::format("the variable {:?} is {} from {} to {}; every variable must be binary or fixed{}",
                        name, integer ? "an integer" : "continuous", lower, upper,
                        lower == 0 && upper == 1
                            ? ", and --binary (in code, the argument binary) takes this one as binary"
                            : "")};
}

}  // namespace amortix::detail
