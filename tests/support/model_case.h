#pragma once

#include <span>
#include <vector>

#include "amortix/amortix.h"
#include "tests/support/brute_force.h"
#include "tests/support/random.h"

namespace amortix::test {

/// A random 0-1 program with groups, logic and weighted rows, which evaluates its own rows.
class ModelCase {
 public:
  ModelCase(Random& random, int most_variables);

  [[nodiscard]] bool feasible(std::span<const int> values) const;
  /// The names of the rows that these values break, which are "row 1" and so on.
  [[nodiscard]] std::vector<std::string> broken(std::span<const int> values) const;
  [[nodiscard]] std::vector<int> values(const Model::Answer& answer) const;

  // An objective is given as gains, whatever the sense.
  [[nodiscard]] Model::Problem problem(std::vector<double> gains) const;
  [[nodiscard]] BruteForce brute_force(std::span<const double> gains,
                                       const BruteForce::Feasible& also = nullptr) const;

  /// Both, for a random one.
  BruteForce draw(Random& random, Style style, Model::Problem& problem,
                  const BruteForce::Feasible& also = nullptr) const;

  /// A result in the brute force's terms.
  [[nodiscard]] Result as_gains(Result result) const;

  int variables;
  double sign;
  ModelBuilder builder;

 private:
  struct Row {
    [[nodiscard]] bool holds(std::span<const int> values) const;

    std::vector<amortix::Term> terms;
    Limits limits;
  };
  void add_row(Random& random);

  std::vector<Row> rows_;
};

}  // namespace amortix::test
