#include "tests/support/model_case.h"

#include <algorithm>
#include <string>

namespace amortix::test {

ModelCase::ModelCase(Random& random, int most_variables)
    : variables{random.between(1, most_variables)},
      sign{random.chance(0.5) ? 1.0 : -1.0},
      builder{sign > 0 ? Sense::maximise : Sense::minimise} {
  for (int j = 0; j < variables; ++j) builder.add_variable('x' + std::to_string(j));
  for (int rows = random.between(0, most_variables > 20 ? variables : 6); rows > 0; --rows) add_row(random);
}

void ModelCase::add_row(Random& random) {
  std::vector<int> order = random.permutation(variables);
  order.resize(random.between(1, std::min(variables, 4)));
  std::vector<Variable> some;
  Row row;
  for (const int j : order) {
    some.push_back({j});
    row.terms.push_back({1, {j}});
  }
  const int count = random.between(1, 2);
  switch (random.between(0, 5)) {
    case 0:
      builder.one_of(some);
      row.limits = {1, 1};
      break;
    case 1:
      builder.at_most(count, some);
      row.limits.upper = count;
      break;
    case 2:
      builder.at_least(1, some);
      row.limits.lower = 1;
      break;
    case 3:
      builder.implies_any(some[0], {some.begin() + 1, some.end()});
      row.terms[0].coefficient = -1;
      row.limits.lower = 0;
      break;
    default:  // in tenths, which no double holds exactly
      for (Term& term : row.terms) term.coefficient = random.between(-3, 6) / 10.0;
      row.limits = {random.between(-6, 1) / 10.0, random.between(1, 7) / 10.0};
      builder.add_row(row.terms, row.limits);
  }
  rows_.push_back(row);
}

bool ModelCase::Row::holds(std::span<const int> values) const {
  double sum = 0;
  for (const auto& [coefficient, variable] : terms) sum += coefficient * values[variable.index];
  return limits.lower - 0.01 < sum && sum < limits.upper + 0.01;
}

bool ModelCase::feasible(std::span<const int> values) const {
  return std::ranges::all_of(rows_, [&](const Row& row) { return row.holds(values); });
}

std::vector<std::string> ModelCase::broken(std::span<const int> values) const {
  std::vector<std::string> names;
  for (std::size_t r = 0; r < rows_.size(); ++r) {
    if (!rows_[r].holds(values)) names.push_back("row " + std::to_string(r + 1));
  }
  return names;
}

std::vector<int> ModelCase::values(const Model::Answer& answer) const {
  std::vector<int> values(answer.feasible() ? variables : 0);
  for (const Variable variable : answer.ones) values.at(variable.index) = 1;
  return values;
}

Model::Problem ModelCase::problem(std::vector<double> gains) const {
  for (double& gain : gains) gain *= sign;
  Model::Problem problem;
  problem.set_all(gains);
  return problem;
}

BruteForce ModelCase::brute_force(std::span<const double> gains, const BruteForce::Feasible& also) const {
  std::vector<std::vector<double>> groups;
  for (const double gain : gains) groups.push_back({0, gain});
  return {groups, [this, also](auto values) { return feasible(values) && (!also || also(values)); }};
}

BruteForce ModelCase::draw(Random& random, Style style, Model::Problem& problem,
                           const BruteForce::Feasible& also) const {
  const std::vector<double> gains = random.scores(variables, style);
  problem = this->problem(gains);
  return brute_force(gains, also);
}

Result ModelCase::as_gains(Result result) const {
  result.score *= sign;
  result.bound *= sign;
  return result;
}

}  // namespace amortix::test
