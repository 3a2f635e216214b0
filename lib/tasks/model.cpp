#include "amortix/model.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "amortix/error.h"
#include "model/kernels.h"
#include "model/written_rows.h"
#include "tasks/model_preset.h"

namespace amortix {
namespace detail {
namespace {

/// A model's rows, with its blocks or its user's components.
class ModelRows final : public WrittenRows {
 public:
  explicit ModelRows(const ModelForm& form) : form_{form} {}

  [[nodiscard]] std::string describe(RowKey key) const override {
    const int constraint = form_.row_constraint[key[0]];
    if (constraint >= 0) return form_.program.constraints[constraint].name;
    return fmt::format("agreement on {}", form_.names.groups[rows()[key[0]].terms.back().group]);
  }

  [[nodiscard]] bool is_coupling(RowKey key) const override {
    return form_.plan.user_components || form_.program.constraints[form_.row_constraint[key[0]]].linking;
  }

  void offer_components(Subproblems& components) override {
    for (const Subproblem& component : form_.components) components.add(component.kind) = component;
  }

  [[nodiscard]] bool reconcile(Objective /*scores*/, std::span<int> labels) override {
    form_.set_copies(labels);
    return true;
  }

 private:
  [[nodiscard]] const Rows& rows() const override { return form_.structure.rows; }

  const ModelForm& form_;
};

[[noreturn]] void refuse_cost(const LinearProgram::Column& column, double cost, double sign) {
  const double worst = sign * kForbidden;
  if (cost == worst)
    throw Error{fmt::format("{}: {} would hold it at 0, but the model fixes it at {}", column.name, cost,
                            *column.fixed)};
  throw Error{fmt::format("{}: {} is no coefficient in a model that {}; to hold a variable at 0, write {}",
                          column.name, cost, sign > 0 ? "maximises" : "minimises", worst)};
}

const ModelForm& form_of(const Model& model) {
  return static_cast<const ModelPreset&>(*Access::preset(model)).form;
}

}  // namespace

void ModelPreset::add_constraints(Instance& instance) const { instance.add<ModelRows>(form); }

void ModelPreset::add_groups(const ProblemData& problem, Instance& instance) const {
  const Layout& layout = instance.layout = form.structure.layout;
  instance.names = &form.names;
  instance.plan = form.plan;
  instance.decisions = form.decisions;
  instance.sign = form.program.sense == Sense::maximise ? 1 : -1;
  instance.constant = form.program.constant;

  // The costs need room only until they have become scores.
  const std::span<double> room = extend_scores(instance, layout.variables() + form.places.size());
  const std::span<double> scores = room.first(layout.variables()), costs = room.last(form.places.size());
  write_costs(problem, costs);
  std::ranges::fill(scores, 0);
  for (int j = 0; j < std::ssize(costs); ++j) {
    const auto& column = form.program.columns[j];
    const double score = instance.sign * costs[j];
    if (!(score < kInfinity) || (score == kForbidden && column.fixed.value_or(0) != 0))
      refuse_cost(column, costs[j], instance.sign);
    if (!column.fixed) scores[layout.variable(form.places[j].group, form.places[j].label)] = score;
    if (column.fixed.value_or(0) != 0) instance.constant += costs[j] * *column.fixed;
  }
  instance.scores = scores;
  instance.magnitude = magnitude_of(scores);
}

/// Writes each column's coefficient, in the model's sense.
void ModelPreset::write_costs(const ProblemData& problem, std::span<double> costs) const {
  const auto& all = problem.coefficients;
  const bool omits_constant = all && form.constant_column >= 0 && all->size() + 1 == costs.size();
  if (all && !omits_constant && all->size() != costs.size())
    throw Error{fmt::format("expected {} coefficients, one for each variable, but found {}", costs.size(),
                            all->size())};
  for (int j = 0, next = 0; j < std::ssize(costs); ++j) {
    const bool given = all && !(omits_constant && j == form.constant_column);
    costs[j] = given ? (*all)[next++] : form.program.columns[j].cost;
  }
  for (const auto& [coefficient, variable] : problem.changes) costs[checked(variable)] = coefficient;
}

int ModelPreset::checked(Variable variable) const {
  if (variable.index >= 0 && variable.index < std::ssize(form.places)) return variable.index;
  throw Error{fmt::format("there is no variable {}; the model has {}", variable.index, form.places.size())};
}

void ModelPreset::unpack(const Instance& /*instance*/, Labels labels, Result& answer) const {
  std::vector<Variable>& ones = static_cast<Model::Answer&>(answer).ones;
  ones.clear();
  for (int j = 0; answer.feasible() && j < std::ssize(form.places); ++j) {
    if (form.is_one(j, labels)) ones.push_back({j});
  }
}

std::vector<int> ModelPreset::pack(const Instance& instance, const Result& answer) const {
  std::vector<int> labels(instance.layout.groups());
  std::vector<int> ones(labels.size());
  for (const Variable variable : static_cast<const Model::Answer&>(answer).ones) {
    const auto [group, label] = form.places[checked(variable)];
    const auto& [name, cost, fixed] = form.program.columns[variable.index];
    if (fixed && fixed != 1) throw Error{fmt::format("{} is fixed at {}, so it cannot be 1", name, *fixed)};
    if (fixed) continue;
    labels[group] = label;
    ++ones[group];
  }
  for (std::size_t g = 0; g < labels.size(); ++g) {
    if (form.group_constraint[g] >= 0 && ones[g] != 1) labels[g] = kNoLabel;
  }
  form.set_copies(labels);
  return labels;
}

std::vector<ScoreRow> ModelPreset::score_rows(const Instance& instance) const {
  std::vector<ScoreRow> rows;
  for (const auto [group, label] : form.places)
    rows.push_back(group < 0 ? ScoreRow{0, 0, 0} : ScoreRow{0, instance.layout.variable(group, label), 1});
  return rows;
}

LinearProgram ModelPreset::linear_program(const Instance& instance) const {
  LinearProgram program = form.program;
  std::vector<double> costs(program.columns.size());
  write_costs(*instance.problem, costs);
  for (std::size_t j = 0; j < costs.size(); ++j) {
    program.columns[j].cost = std::isinf(costs[j]) ? 0 : costs[j];
    if (std::isinf(costs[j])) program.columns[j].fixed = 0;
  }
  return program;
}

std::shared_ptr<const Preset> ModelPreset::with_groups_as_rows() const {
  LinearProgram program = form.program;
  for (auto& constraint : program.constraints) constraint.linking = true;  // A linking row becomes no group.
  return std::make_shared<ModelPreset>(std::move(program));
}

}  // namespace detail

void Model::Problem::set(Variable variable, double coefficient) {
  data_.write().changes.push_back({coefficient, variable});
}

void Model::Problem::set_all(Scores coefficients) {
  detail::ProblemData& data = data_.write();
  data.changes.clear();
  coefficients.visit([&](auto values) { data.coefficients.emplace(values.begin(), values.end()); });
}

bool Model::Answer::is_one(Variable variable) const {
  return std::ranges::binary_search(ones, variable.index, {}, &Variable::index);
}

Model::Model(detail::LinearProgram program)
    : preset_{std::make_shared<detail::ModelPreset>(std::move(program))} {}

Sense Model::sense() const { return detail::form_of(*this).program.sense; }

int Model::variables() const { return static_cast<int>(detail::form_of(*this).program.columns.size()); }

const std::string& Model::name(Variable variable) const {
  return detail::form_of(*this).program.columns.at(variable.index).name;
}

std::optional<Variable> Model::find(std::string_view name) const { return detail::form_of(*this).find(name); }

Model Model::with_linking_rows(const std::vector<std::string>& names) const {
  detail::LinearProgram program = detail::form_of(*this).program;
  const std::set<std::string_view> wanted(names.begin(), names.end());
  std::set<std::string_view> missing = wanted;
  for (auto& constraint : program.constraints) {
    constraint.linking = wanted.contains(constraint.name);
    missing.erase(constraint.name);
  }
  if (!missing.empty()) throw Error{fmt::format("the model has no row named {:?}", *missing.begin())};
  return Model{std::move(program)};
}

}  // namespace amortix
