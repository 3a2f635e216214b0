#include <doctest/doctest.h>

#include <cmath>

#include "tests/support/brute_force.h"
#include "tests/support/cases.h"
#include "tests/support/reference.h"

namespace amortix::test {
namespace {

/// The number of entities, candidates, or tokens before a skipped one.
template <class Case>
int first_list(const Case& example) {
  if constexpr (std::derived_from<Case, EntityRelationCase>) return example.entities;
  if constexpr (std::derived_from<Case, SequenceCase>)
    return static_cast<int>(std::ranges::find(example.skipped, true) - example.skipped.begin());
  return static_cast<int>(example.scores.size());
}

TEST_CASE_TEMPLATE("every split and oracle finds brute force's optimum", Case, EVERY_TASK) {
  std::vector<Solver> solvers = every_solver();
  for (unsigned seed = 0; seed < 800; ++seed) {
    CAPTURE(seed);
    Random random{seed};
    auto example = sized_case<Case>(random, Size::small);
    for (int repeat = 0; repeat < 3; ++repeat) {
      rescore_case(example, random, random.style());
      const BruteForce truth = brute_force(example);
      for (Solver& solver : solvers) {
        const auto answer = solver.solve(example.task, example.problem());
        truth.require_exact(answer, example.labels(answer));
      }
    }
  }
  const Statistics defaults = solvers.front().statistics();
  CHECK(defaults.status.at(Status::infeasible) > 0);
  CHECK(defaults.by.at(By::dual) > 0);
  CHECK(defaults.by.at(By::branching) > 0);
}

TEST_CASE_TEMPLATE("the k best are brute force's, also under a row of the user's own", Case, EVERY_TASK) {
  std::vector<Solver> solvers = every_solver();
  for (unsigned seed = 0; seed < 250; ++seed) {
    CAPTURE(seed);
    Random random{seed};
    auto example = sized_case<Case>(random, Size::small);
    rescore_case(example, random, random.style());
    auto problem = example.problem();
    // The first part may not have its first label unless the second has.
    const bool own_row = seed % 2 == 0 && first_list(example) > 1;
    if (own_row) problem.add_row({{1, {0, 0, 0}}, {-1, {0, 1, 0}}}, {.upper = 0});
    const BruteForce truth =
        brute_force(example, [&](auto labels) { return !(own_row && labels[0] == 0 && labels[1] != 0); });
    const int count = random.between(1, 12);
    for (Solver& solver : solvers) {
      truth.require_best(solver.solve_best(example.task, problem, count), count, [&](const auto& answer) {
        return std::pair<Result, std::vector<int>>{answer, example.labels(answer)};
      });
    }
  }
}

TEST_CASE_TEMPLATE("larger problems reach the optimum of a plain GLPK solve", Case, EVERY_TASK) {
  std::vector<Solver> solvers = every_solver({}, Size::large);
  for (unsigned seed = 0; seed < 120; ++seed) {
    CAPTURE(seed);
    Random random{seed};
    auto example = sized_case<Case>(random, Size::large);
    rescore_case(example, random, seed % 2 == 0 ? Style::plain : Style::ties);
    const auto problem = example.problem();
    const double optimum = Reference{example}.optimum();
    for (Solver& solver : solvers) {
      const auto answer = solver.solve(example.task, problem);
      REQUIRE(answer.status == (std::isnan(optimum) ? Status::infeasible : Status::optimal));
      if (std::isnan(optimum)) continue;
      REQUIRE(example.feasible(example.labels(answer)));
      REQUIRE(std::abs(answer.score - optimum) < 1e-7);
    }
  }
}

TEST_CASE_TEMPLATE("the checker objects to exactly the infeasible labellings", Case, EVERY_TASK) {
  for (unsigned seed = 0; seed < 2000; ++seed) {
    CAPTURE(seed);
    Random random{seed};
    const auto example = sized_case<Case>(random, Size::small);
    std::vector<int> labels;
    for (const auto& group : example.scores)
      labels.push_back(random.between(0, static_cast<int>(group.size()) - 1));
    REQUIRE(check(example.task, example.problem(), example.answer(labels)).empty() ==
            example.feasible(labels));
  }
}

TEST_CASE_TEMPLATE("a stop holds for all later stages, and what is claimed after it is true", Case,
                   EVERY_TASK) {
  CountedStop stop;
  std::vector<Solver> solvers = every_solver(stop.options());
  for (unsigned seed = 0; seed < 600; ++seed) {
    CAPTURE(seed);
    Random random{seed};
    auto example = sized_case<Case>(random, Size::small);
    rescore_case(example, random, random.style());
    const BruteForce truth = brute_force(example);
    for (Solver& solver : solvers) {
      stop.restart(random.between(0, 4));
      const auto answer = solver.solve(example.task, example.problem());
      truth.require_honest(answer, example.labels(answer));
      REQUIRE(stop.left >= -1);
    }
  }
  CHECK(solvers.front().statistics().status.at(Status::unknown) > 0);
}

TEST_CASE_TEMPLATE("what is claimed with no time at all is true", Case, EVERY_TASK) {
  std::vector<Solver> solvers = every_solver({.time_limit = 0});
  for (unsigned seed = 0; seed < 200; ++seed) {
    CAPTURE(seed);
    Random random{seed};
    auto example = sized_case<Case>(random, Size::small);
    rescore_case(example, random, random.style());
    const BruteForce truth = brute_force(example);
    for (Solver& solver : solvers) {
      const auto answer = solver.solve(example.task, example.problem());
      truth.require_honest(answer, example.labels(answer));
    }
  }
  CHECK(solvers.front().statistics().status.at(Status::unknown) > 0);
}

}  // namespace
}  // namespace amortix::test
