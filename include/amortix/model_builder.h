#pragma once

#include <memory>
#include <string>
#include <vector>

#include "amortix/component.h"
#include "amortix/model.h"

namespace amortix {

/// Builds a `Model` from 0-1 variables and linear constraints, which are called rows. Each method that adds a
/// row takes an optional name, by which `check` and `Solver::conflict` refer to the row.
class ModelBuilder {
 public:
  /// A list of variables, each as `add_variable` or `include` has returned it.
  using Variables = std::vector<Variable>;

  /// Starts an empty model that maximises or minimises its objective.
  explicit ModelBuilder(Sense sense = Sense::maximise);

  /// Takes over what `other` has collected.
  ModelBuilder(ModelBuilder&& other) noexcept;

  /// Replaces this builder's contents with what `other` has collected.
  ModelBuilder& operator=(ModelBuilder&& other) noexcept;
  ~ModelBuilder();

  /// Adds a variable that is 0 or 1, and returns it. The name must be unique and not empty. `coefficient` is
  /// what the variable adds to the model's own objective when it is 1.
  Variable add_variable(std::string name, double coefficient = 0);

  /// Sets the number that is added to every answer's objective. It replaces any that `include` has added.
  void set_constant(double constant);

  /// Requires the sum of the terms to lie within the limits.
  void add_row(std::vector<Term> terms, Limits limits, std::string name = {});

  /// Requires exactly one of the variables to be 1, as for the labels of one token. The solver and its caches
  /// work best on such groups.
  void one_of(const Variables& variables, std::string name = {});

  /// Allows no more than `count` of the variables to be 1.
  void at_most(int count, const Variables& variables, std::string name = {});

  /// Requires `count` or more of the variables to be 1.
  void at_least(int count, const Variables& variables, std::string name = {});

  /// Requires the number of variables that are 1 to equal `count`.
  void exactly(int count, const Variables& variables, std::string name = {});

  /// Requires `conclusion` to be 1 whenever `premise` is.
  void implies(Variable premise, Variable conclusion, std::string name = {});

  /// Requires at least one of `conclusions` to be 1 whenever `premise` is.
  void implies_any(Variable premise, const Variables& conclusions, std::string name = {});

  /// Requires the two variables to be equal. Use it to tie together problems that `include` has copied in.
  void agree(Variable a, Variable b, std::string name = {});

  /// Requires the variables, in this order, to form an assignment that the component allows. Several
  /// components may share a variable, and must then agree on its value.
  void add_component(const Component& component, Variables variables);

  /// Copies one problem of any task into the model, with its constraints and with `prefix` before its names.
  /// Its scores count as gains, so they are negated in a model that minimises.
  ///
  /// Returns the new variables. Those of a model come in their order. Other tasks have one for each label of
  /// each part, in the order of the scores, but a label that is on or off by itself has two: one for off, and
  /// then one for on. A sequence with transitions adds variables for its steps at the end.
  template <class Task>
  Variables include(const Task& task, const typename Task::Problem& problem, const std::string& prefix) {
    return include(detail::Access::refer(task, problem), prefix);
  }

  /// Returns the model as it stands. Throws `Error` if two variables have one name, a variable is unknown, a
  /// coefficient is not finite, or no number lies within a row's limits.
  [[nodiscard]] Model build() const;

 private:
  Variables include(detail::ProblemRef problem, const std::string& prefix);

  std::unique_ptr<detail::LinearProgram> program_;
};

}  // namespace amortix
