#include "model/linear_program.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "amortix/error.h"
#include "base/fuzzing.h"
#include "model/layout.h"
#include "model/tables.h"

namespace amortix::detail {

LinearProgram LinearProgram::of_network(std::vector<int> states) {
  if (states.empty()) throw Error{"a network needs at least one variable"};
  LinearProgram program;
  for (std::size_t v = 0; v < states.size(); ++v) {
    if (states[v] < 1) throw Error{fmt::format("variable {} has no state", v)};
    if (states[v] > lower_if_fuzzed(kMostStatesOfNetwork) - std::ssize(program.columns))
      throw Error{fmt::format("the variables have over {} states in all", kMostStatesOfNetwork)};
    Constraint& one_of = program.constraints.emplace_back(Constraint{fmt::format("x{}", v), {}, {1, 1}});
    for (int state = 0; state < states[v]; ++state) {
      one_of.terms.push_back({1, Variable{static_cast<int>(program.columns.size())}});
      program.columns.push_back({fmt::format("x{}={}", v, state)});
    }
  }
  program.states = std::move(states);
  return program;
}

int LinearProgram::entries_over(std::string_view name, std::span<const int> scope) const {
  std::vector<int> shape, sorted(scope.begin(), scope.end());
  for (const int variable : scope) {
    if (variable < 0 || variable >= std::ssize(states))
      throw Error{fmt::format("{}: there is no variable {}; the network has {}, counted from 0", name,
                              variable, states.size())};
    shape.push_back(states[variable]);
  }
  std::ranges::sort(sorted);
  if (const auto twice = std::ranges::adjacent_find(sorted); twice != sorted.end())
    throw Error{fmt::format("{}: the variable {} stands twice in its scope", name, *twice)};
  return entries_of_shape(name, shape);
}

void LinearProgram::add_table(std::vector<int> scope, std::vector<double> scores) {
  if (scope.empty()) {
    scope = {0};
    scores = std::vector(states[0], scores[0]);
  }
  // A variable with one state changes no entry, and many of them would make a table wide for nothing.
  const int first = scope[0];
  std::erase_if(scope, [&](int variable) { return states[variable] == 1 && variable != first; });
  tables.push_back({std::move(scope), std::move(scores)});
}

void validate_limits(const Limits& limits) {
  if (limits.lower <= limits.upper && limits.lower < kInfinity && limits.upper > -kInfinity) return;
  throw Error{fmt::format("no number lies between {} and {}", limits.lower, limits.upper)};
}

void validate_coefficient(double coefficient) {
  if (std::abs(coefficient) <= kLargestCoefficient) return;
  throw Error{
      fmt::format("the coefficient {} is not a number within ±{:g}", coefficient, kLargestCoefficient)};
}

void validate_row(std::string_view name, std::span<const amortix::Term> terms, const Limits& limits,
                  int variables) {
  try {
    validate_limits(limits);
    for (const auto& [coefficient, variable] : terms) {
      if (variable.index < 0 || variable.index >= variables)
        throw Error{fmt::format("there is no variable {}", variable.index)};
      validate_coefficient(coefficient);
    }
  } catch (const Error& error) {
    throw Error{fmt::format("{}: {}", name, error.what())};
  }
}

}  // namespace amortix::detail
