// Any pure 0-1 program, under a stream of objectives. The constraints are the task, and an objective
// is a problem.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "amortix/detail/access.h"
#include "amortix/result.h"
#include "amortix/row_limits.h"
#include "amortix/scores.h"

namespace amortix {

namespace detail {
struct LinearProgram;
}  // namespace detail

enum class Sense { maximise, minimise };

/// Variables are counted from 0, in the order in which they were added.
struct Variable {
  int index;

  bool operator==(const Variable&) const = default;
};

struct Term {
  double coefficient;
  Variable variable;
};

/// Immutable and cheap to copy. It comes from a `ModelBuilder` or from `read_model`.
class Model {
 public:
  /// The model's own objective, except for the coefficients that are set here.
  class Problem {
   public:
    /// The worst possible coefficient (`kForbidden` when maximising, its negation when minimising)
    /// fixes the variable at 0.
    void set(Variable variable, double coefficient);

    /// Sets one coefficient for each variable. The variable at 1 that carries a file's constant may be left
    /// out.
    void set_all(Scores coefficients);

    void clear() { data_.clear(); }

   private:
    friend struct detail::Access;
    detail::ProblemPointer data_;
  };

  /// `score` and `bound` are in the model's sense, and include its constant.
  struct Answer : Result {
    std::vector<Variable> ones;  ///< The variables at 1, in order. Empty unless `feasible()`.

    [[nodiscard]] bool is_one(Variable variable) const;
  };

  /// The sum of the terms must lie within the limits.
  struct Row {
    std::vector<Term> terms;
    Limits limits;
    std::string name = {};
  };

  [[nodiscard]] Sense sense() const;
  [[nodiscard]] std::vector<Row> rows() const;
  [[nodiscard]] int variables() const;
  [[nodiscard]] const std::string& name(Variable variable) const;
  [[nodiscard]] std::optional<Variable> find(std::string_view name) const;

  /// The same model under more rows. Throws as `ModelBuilder::build` does.
  [[nodiscard]] Model with_rows(const std::vector<Row>& rows) const;

  /// The same model, decomposed into the blocks that remain without these rows, instead of those that
  /// amortix would find. Throws if a name is no row's.
  [[nodiscard]] Model with_linking_rows(const std::vector<std::string>& names) const;

 private:
  friend struct detail::Access;
  friend struct detail::LinearProgram;
  explicit Model(detail::LinearProgram program);

  std::shared_ptr<const detail::Preset> preset_;
};

}  // namespace amortix
