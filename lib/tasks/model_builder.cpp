#include "amortix/model_builder.h"

#include "amortix/error.h"
#include "model/linear_program.h"
#include "model/preset.h"

namespace amortix {
namespace {

std::vector<Term> sum_of(const std::vector<Variable>& variables, double coefficient = 1) {
  std::vector<Term> terms;
  terms.reserve(variables.size() + 1);
  for (const Variable variable : variables) terms.push_back({coefficient, variable});
  return terms;
}

}  // namespace

Component::Component(std::string name, int variables, Oracle oracle, Fixing fixing) {
  if (variables < 1 || !oracle)
    throw Error{"the component \"" + name + "\" needs an oracle and at least one variable"};
  state_ = std::make_shared<const detail::UserComponent>(
      detail::UserComponent{std::move(name), variables, std::move(oracle), fixing});
}

ModelBuilder::ModelBuilder(Sense sense) : program_{std::make_unique<detail::LinearProgram>()} {
  program_->sense = sense;
}
ModelBuilder::ModelBuilder(ModelBuilder&& other) noexcept = default;
ModelBuilder& ModelBuilder::operator=(ModelBuilder&& other) noexcept = default;
ModelBuilder::~ModelBuilder() = default;

Variable ModelBuilder::add_variable(std::string name, double coefficient) {
  program_->columns.push_back({std::move(name), coefficient});
  return {static_cast<int>(program_->columns.size()) - 1};
}

void ModelBuilder::set_constant(double constant) { program_->constant = constant; }

void ModelBuilder::add_row(std::vector<Term> terms, Limits limits, std::string name) {
  program_->constraints.push_back({std::move(name), std::move(terms), limits});
}

void ModelBuilder::one_of(const Variables& variables, std::string name) {
  exactly(1, variables, std::move(name));
}

void ModelBuilder::at_most(int count, const Variables& variables, std::string name) {
  add_row(sum_of(variables), {.upper = static_cast<double>(count)}, std::move(name));
}

void ModelBuilder::at_least(int count, const Variables& variables, std::string name) {
  add_row(sum_of(variables), {.lower = static_cast<double>(count)}, std::move(name));
}

void ModelBuilder::exactly(int count, const Variables& variables, std::string name) {
  add_row(sum_of(variables), {static_cast<double>(count), static_cast<double>(count)}, std::move(name));
}

void ModelBuilder::implies(Variable premise, Variable conclusion, std::string name) {
  implies_any(premise, {conclusion}, std::move(name));
}

void ModelBuilder::implies_any(Variable premise, const Variables& conclusions, std::string name) {
  std::vector<Term> terms = sum_of(conclusions, -1);
  terms.push_back({1, premise});
  add_row(std::move(terms), {.upper = 0}, std::move(name));
}

void ModelBuilder::agree(Variable a, Variable b, std::string name) {
  add_row({{1, a}, {-1, b}}, {0, 0}, std::move(name));
}

void ModelBuilder::add_component(const Component& component, Variables variables) {
  program_->components.push_back({component.state_, std::move(variables)});
}

ModelBuilder::Variables ModelBuilder::include(detail::ProblemRef problem, const std::string& prefix) {
  detail::Instance instance;
  detail::LinearProgram part = problem.preset.linear_program(detail::load(problem, instance));
  const double sign = part.sense == program_->sense ? 1 : -1;
  program_->constant += sign * part.constant;
  Variables variables;
  for (const auto& [name, cost, fixed] : part.columns) {
    variables.push_back(add_variable(prefix + name, sign * cost));
    program_->columns.back().fixed = fixed;
  }
  for (auto& [name, terms, limits, linking] : part.constraints) {
    for (Term& term : terms) term.variable = variables[term.variable.index];
    add_row(std::move(terms), limits, prefix + name);
    program_->constraints.back().linking = linking;
  }
  for (auto& use : part.components) {
    for (Variable& variable : use.variables) variable = variables[variable.index];
    program_->components.push_back(std::move(use));
  }
  return variables;
}

Model ModelBuilder::build() const { return detail::LinearProgram{*program_}.build(); }

}  // namespace amortix
