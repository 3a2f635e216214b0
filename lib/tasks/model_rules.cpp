#include "tasks/model_rules.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "amortix/error.h"

namespace amortix::detail {
namespace {

void validate(ModelRules& rules) {
  auto& [sense, constant, columns, constraints] = rules.program;
  if (!std::isfinite(constant)) throw Error{"the objective's constant is not finite"};
  for (int j = 0; j < std::ssize(columns); ++j) {
    const std::string& name = columns[j].name;
    if (name.empty()) throw Error{fmt::format("variable {} has no name", j)};
    if (!rules.by_name.emplace(name, j).second)
      throw Error{fmt::format("two variables are named {:?}", name)};
    if (!std::isfinite(columns[j].cost))
      throw Error{fmt::format("the coefficient of {:?} is not finite", name)};
  }
  for (std::size_t i = 0; i < constraints.size(); ++i) {
    auto& [name, terms, limits] = constraints[i];
    if (name.empty()) name = fmt::format("row {}", i + 1);
    validate_row(name, terms, limits, static_cast<int>(columns.size()));
  }
}

/// The constraints over the binaries alone, with each as label 1 of a group of its own.
Rows over_binaries(const LinearProgram& program) {
  Rows rows;
  for (const auto& [name, terms, limits] : program.constraints) {
    double constant = 0;
    for (const auto& [coefficient, variable] : terms) {
      const auto& fixed = program.columns[variable.index].fixed;
      constant += coefficient * fixed.value_or(0);
      if (!fixed) rows.add(variable.index, 1, coefficient);
    }
    rows.close_rounded(limits.lower - constant, limits.upper - constant);
  }
  return rows;
}

bool is_one_of(const Row& row) {
  const auto like_limit = [&](const Term& term) { return term.coefficient == row.lower; };
  return row.lower == row.upper && !row.terms.empty() && std::ranges::all_of(row.terms, like_limit);
}

void add_group(ModelRules& rules, int constraint, const std::vector<int>& columns) {
  const int group = rules.structure.layout.groups();
  for (int label = 0; label < std::ssize(columns); ++label) {
    if (columns[label] >= 0) rules.places[columns[label]] = {group, label};
  }
  rules.structure.layout.add(1, static_cast<int>(columns.size()));
  rules.columns.insert(rules.columns.end(), columns.begin(), columns.end());
  rules.group_constraint.push_back(constraint);
}

}  // namespace

ModelRules::ModelRules(LinearProgram given) : program{std::move(given)}, places(program.columns.size()) {
  validate(*this);
  const Rows rows = over_binaries(program);

  std::vector<int> longest_first(rows.size());
  std::iota(longest_first.begin(), longest_first.end(), 0);
  std::ranges::stable_sort(longest_first, std::greater{}, [&](int r) { return rows[r].terms.size(); });
  std::vector<bool> is_group(rows.size());
  for (const int r : longest_first) {
    const auto placed = [this](const Term& term) { return places[term.group].group >= 0; };
    if (!is_one_of(rows[r]) || std::ranges::any_of(rows[r].terms, placed)) continue;
    std::vector<int> members(rows[r].terms.size());
    std::ranges::transform(rows[r].terms, members.begin(), &Term::group);
    add_group(*this, r, members);
    is_group[r] = true;
  }
  for (int j = 0; j < std::ssize(places); ++j) {
    if (places[j].group < 0 && !program.columns[j].fixed) add_group(*this, -1, {-1, j});
  }

  for (int r = 0; r < rows.size(); ++r) {
    const Row row = rows[r];
    if (is_group[r] || row.always_holds()) continue;
    for (const Term& term : row.terms) {
      structure.rows.add(places[term.group].group, places[term.group].label, term.coefficient);
      logical &= std::abs(term.coefficient) == 1;
    }
    structure.rows.close(row.lower, row.upper);
    row_constraint.push_back(r);
  }
}

}  // namespace amortix::detail
