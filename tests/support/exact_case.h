// Problems of up to 15 flags whose rows or scores are too far apart for a tolerance. All their numbers are
// whole, and they judge an answer in whole numbers.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "amortix/amortix.h"
#include "tests/support/random.h"

namespace amortix::test {

class ExactCase {
 public:
  /// The flags are a model's variables, or pairs of items under one of the structures.
  enum class Shape { model, free, acyclic, partition, tree };
  static constexpr int kShapes = 5;

  ExactCase(Random& random, Shape shape);

  /// Draws scores, and requires that each solver proves the best score, or that there is none.
  void solve(Random& random, std::span<Solver> solvers) const;

  [[nodiscard]] bool is_feasible() const { return !feasible_.empty(); }

 private:
  using Flags = std::uint32_t;

  struct Row {
    std::vector<std::int64_t> weights;
    std::optional<std::int64_t> least, most;
  };

  void add_row(Random& random, Flags witness);
  [[nodiscard]] bool has_shape(Flags flags) const;
  [[nodiscard]] std::pair<Result, Flags> solve_as_model(Solver& solver, std::span<const double> scores) const;
  [[nodiscard]] std::pair<Result, Flags> solve_as_rules(Solver& solver, std::span<const double> scores) const;

  Shape shape_;
  std::vector<std::pair<int, int>> pairs_;
  std::vector<Row> rows_;
  std::vector<Flags> feasible_;
};

/// One solver for each oracle.
[[nodiscard]] std::vector<Solver> solvers_of_all_oracles();

}  // namespace amortix::test
