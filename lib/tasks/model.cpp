#include "amortix/model.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "amortix/error.h"
#include "model/view.h"
#include "tasks/model_rules.h"

namespace amortix {
namespace detail {

class ModelView final : public View {
 public:
  void bind(const ModelRules& rules, const Model::Problem& problem) {
    rules_ = &rules;
    gather_costs(problem);
    const std::span<double> scores = start_over(rules.structure.layout, rules.plan);
    constant_ = rules.program.constant;
    for (int j = 0; j < std::ssize(costs_); ++j) {
      const auto& column = rules.program.columns[j];
      const double score = sign() * costs_[j];
      if (!(score < kInfinity) || (score == kForbidden && column.fixed.value_or(0) != 0)) {
        throw Error{
            fmt::format("{}: {} is no coefficient here; only the worst infinity is, to hold a variable at 0",
                        column.name, costs_[j])};
      }
      if (!column.fixed) scores[layout().variable(rules.places[j].group, rules.places[j].label)] = score;
      if (column.fixed.value_or(0) != 0) constant_ += costs_[j] * *column.fixed;
    }
    measure_scores();
  }

  void list_task_rows(std::vector<RowKey>& keys) const override {
    for (int r = 0; r < rows().size(); ++r) keys.push_back({r});
  }

  void find_violated_task_rows(Labels labels, std::vector<RowKey>& keys) const override {
    for (int r = 0; r < rows().size(); ++r) {
      if (!rows()[r].holds(labels)) keys.push_back({r});
    }
  }

  void write_task_row(RowKey key, Rows& out) const override { out.append(rows()[key.rule]); }

  [[nodiscard]] bool is_coupling_task_row(RowKey key) const override {
    return rules_->plan.opaque || rules_->program.constraints[rules_->row_constraint[key.rule]].linking;
  }

  [[nodiscard]] std::string describe_task_row(RowKey key) const override {
    const int constraint = rules_->row_constraint[key.rule];
    return constraint >= 0 ? constraint_name(constraint)
                           : "agreement on " + group_name(rows()[key.rule].terms.back().group);
  }

  [[nodiscard]] int decisions() const override { return rules_->decisions; }
  void write_coarse_parts(std::vector<Part>& parts) const override { parts = rules_->parts; }

  [[nodiscard]] std::vector<ScoreRow> score_rows() const override {
    std::vector<ScoreRow> rows;
    for (const auto [group, label] : rules_->places)
      rows.push_back(group < 0 ? ScoreRow{0, 0, 0} : ScoreRow{0, layout().variable(group, label), 1});
    return rows;
  }

  /// Gives each copy the value of its original.
  [[nodiscard]] bool reconcile(Objective /*scores*/, std::span<int> labels) const override {
    for (int g = decisions(); g < layout().groups(); ++g) labels[g] = is_one(column(g, 1), labels) ? 1 : 0;
    return true;
  }

  [[nodiscard]] std::string_view group_kind(int group) const override {
    return rules_->group_constraint[group] < 0 ? "variable" : "group";
  }

  [[nodiscard]] std::string group_name(int group) const override {
    const int constraint = rules_->group_constraint[group];
    return constraint < 0 ? rules_->program.columns[column(group, 1)].name : constraint_name(constraint);
  }

  [[nodiscard]] std::string label_name(int group, int label) const override {
    if (rules_->group_constraint[group] < 0) return label == 0 ? "0" : "1";
    return rules_->program.columns[column(group, label)].name;
  }

  [[nodiscard]] LinearProgram linear_program() const override {
    LinearProgram program = rules_->program;
    for (std::size_t j = 0; j < costs_.size(); ++j) {
      program.columns[j].cost = std::isinf(costs_[j]) ? 0 : costs_[j];
      if (std::isinf(costs_[j])) program.columns[j].fixed = 0;
    }
    return program;
  }

  [[nodiscard]] double user_score(double score) const override { return sign() * score + constant_; }

  void unpack(Labels labels, Model::Answer& answer) const {
    answer.ones.clear();
    for (int j = 0; answer.feasible() && j < std::ssize(costs_); ++j) {
      if (is_one(j, labels)) answer.ones.push_back({j});
    }
  }

  /// A group with none or several of its variables at 1 gets `kNoLabel`.
  [[nodiscard]] std::vector<int> pack(const Model::Answer& answer) const {
    std::vector<int> labels(layout().groups());
    std::vector<int> ones(labels.size());
    for (const Variable variable : answer.ones) {
      const auto [group, label] = rules_->places[checked(variable)];
      const auto& [name, cost, fixed] = rules_->program.columns[variable.index];
      if (fixed && fixed != 1) throw Error{fmt::format("{} is fixed at {}, so it cannot be 1", name, *fixed)};
      if (fixed) continue;
      labels[group] = label;
      ++ones[group];
    }
    for (int g = 0; g < layout().groups(); ++g) {
      if (rules_->group_constraint[g] >= 0 && ones[g] != 1) labels[g] = kNoLabel;
    }
    static_cast<void>(reconcile({}, labels));
    return labels;
  }

 private:
  [[nodiscard]] const Rows& rows() const { return rules_->structure.rows; }
  [[nodiscard]] double sign() const { return rules_->program.sense == Sense::maximise ? 1 : -1; }
  [[nodiscard]] int column(int group, int label) const {
    return rules_->columns[layout().variable(group, label)];
  }
  [[nodiscard]] const std::string& constraint_name(int index) const {
    return rules_->program.constraints[index].name;
  }

  [[nodiscard]] bool is_one(int column, Labels labels) const {
    const auto [group, label] = rules_->places[column];
    return group < 0 ? rules_->program.columns[column].fixed == 1 : labels[group] == label;
  }

  [[nodiscard]] int checked(Variable variable) const {
    if (variable.index >= 0 && variable.index < std::ssize(costs_)) return variable.index;
    throw Error{fmt::format("there is no variable {}; the model has {}", variable.index, costs_.size())};
  }

  void gather_costs(const Model::Problem& problem) {
    const auto& columns = rules_->program.columns;
    if (problem.all_ && problem.all_->size() != columns.size()) {
      throw Error{fmt::format("expected {} coefficients, one for each variable, but found {}", columns.size(),
                              problem.all_->size())};
    }
    costs_.resize(columns.size());
    for (std::size_t j = 0; j < columns.size(); ++j)
      costs_[j] = problem.all_ ? (*problem.all_)[j] : columns[j].cost;
    for (const auto& [coefficient, variable] : problem.changes_) costs_[checked(variable)] = coefficient;
  }

  const ModelRules* rules_ = nullptr;
  std::vector<double> costs_;  // by column, in the model's sense
  double constant_ = 0;
};

}  // namespace detail

void Model::Problem::set_all(Scores coefficients) {
  changes_.clear();
  coefficients.visit([this](auto values) { all_.emplace(values.begin(), values.end()); });
}

void Model::Problem::clear() {
  all_.reset();
  changes_.clear();
}

bool Model::Answer::is_one(Variable variable) const {
  return std::ranges::binary_search(ones, variable.index, {}, &Variable::index);
}

Model::Model(detail::LinearProgram program)
    : rules_{std::make_shared<const detail::ModelRules>(std::move(program))} {}

Sense Model::sense() const { return rules_->program.sense; }

int Model::variables() const { return static_cast<int>(rules_->program.columns.size()); }

const std::string& Model::name(Variable variable) const {
  return rules_->program.columns.at(variable.index).name;
}

std::optional<Variable> Model::find(std::string_view name) const {
  const auto found = rules_->by_name.find(name);
  return found == rules_->by_name.end() ? std::nullopt : std::optional{Variable{found->second}};
}

Model Model::with_linking_rows(const std::vector<std::string>& names) const {
  detail::LinearProgram program = rules_->program;
  const std::set<std::string_view> wanted(names.begin(), names.end());
  std::set<std::string_view> missing = wanted;
  for (auto& constraint : program.constraints) {
    constraint.linking = wanted.contains(constraint.name);
    missing.erase(constraint.name);
  }
  if (!missing.empty()) throw Error{fmt::format("the model has no row named {:?}", *missing.begin())};
  return Model{std::move(program)};
}

const detail::View& Model::view(const Problem& problem, detail::ViewSlot& slot) const {
  auto& view = detail::reuse_view<detail::ModelView>(slot);
  view.bind(*rules_, problem);
  return view;
}

void Model::unpack(const detail::View& view, std::span<const int> labels, Answer& answer) {
  static_cast<const detail::ModelView&>(view).unpack(labels, answer);
}

std::vector<int> Model::pack(const detail::View& view, const Answer& answer) {
  return static_cast<const detail::ModelView&>(view).pack(answer);
}

}  // namespace amortix
