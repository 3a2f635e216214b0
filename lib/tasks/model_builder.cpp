#include "amortix/model_builder.h"

#include "model/linear_program.h"

namespace amortix {
namespace {

std::vector<Term> sum_of(const std::vector<Variable>& variables, double coefficient = 1) {
  std::vector<Term> terms;
  terms.reserve(variables.size() + 1);
  for (const Variable variable : variables) terms.push_back({coefficient, variable});
  return terms;
}

}  // namespace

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

Model ModelBuilder::build() const { return Model{*program_}; }

}  // namespace amortix
