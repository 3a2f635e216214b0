#pragma once

#include <memory>
#include <string>
#include <vector>

#include "amortix/component.h"
#include "amortix/model.h"

namespace amortix {

/// States a 0-1 program. A row's name is optional, and is what `check` calls it.
class ModelBuilder {
 public:
  using Variables = std::vector<Variable>;

  explicit ModelBuilder(Sense sense = Sense::maximise);
  ModelBuilder(ModelBuilder&& other) noexcept;
  ModelBuilder& operator=(ModelBuilder&& other) noexcept;
  ~ModelBuilder();

  /// A binary variable, with its coefficient in the model's own objective.
  Variable add_variable(std::string name, double coefficient = 0);

  /// Replaces the constant, including what `include` has added.
  void set_constant(double constant);

  void add_row(std::vector<Term> terms, Limits limits, std::string name = {});

  /// Exactly one of the variables is 1. Such groups are what an argmax and the caches work best on.
  void one_of(const Variables& variables, std::string name = {});

  void at_most(int count, const Variables& variables, std::string name = {});
  void at_least(int count, const Variables& variables, std::string name = {});
  void exactly(int count, const Variables& variables, std::string name = {});

  /// If `premise` is 1, so is `conclusion`, or at least one of `conclusions`.
  void implies(Variable premise, Variable conclusion, std::string name = {});
  void implies_any(Variable premise, const Variables& conclusions, std::string name = {});

  /// The two variables are equal. This makes models that were included agree.
  void agree(Variable a, Variable b, std::string name = {});

  /// The variables, in this order, must form an assignment of the component. Components may share
  /// variables, and are then made to agree on them.
  void add_component(const Component& component, Variables variables);

  /// Copies in a problem of any task, with its scores as gains and `prefix` before its names. Returns
  /// its variables: a model's in their order, or else one for each label of each part, in the order of
  /// the scores.
  template <class Task>
  Variables include(const Task& task, const typename Task::Problem& problem, const std::string& prefix) {
    return include(detail::Access::refer(task, problem), prefix);
  }

  /// Throws if a name stands twice, a variable's index is unknown, or a number is not finite.
  [[nodiscard]] Model build() const;

 private:
  Variables include(detail::ProblemRef problem, const std::string& prefix);

  std::unique_ptr<detail::LinearProgram> program_;
};

}  // namespace amortix
