#include <doctest/doctest.h>

#include <cmath>

#include "bench/plain_glpk.h"
#include "decompose/split.h"
#include "tests/support/brute_force.h"
#include "tests/support/cases.h"

namespace amortix::test {
namespace {

template <class Case>
Case small_case(Random& random) {
  if constexpr (std::is_same_v<Case, EntityRelationCase>) return {random, 3, 4};
  if constexpr (std::is_same_v<Case, SemanticRolesCase>) return {random, 6};
}

template <class Case>
Case large_case(Random& random) {
  if constexpr (std::is_same_v<Case, EntityRelationCase>) return {random, 8, 50};
  if constexpr (std::is_same_v<Case, SemanticRolesCase>) return {random, 25};
}

template <class Case>
BruteForce brute_force(const Case& problem) {
  return {problem.scores, [&problem](auto labels) { return problem.feasible(labels); }};
}

#define EVERY_TASK EntityRelationCase, SemanticRolesCase

TEST_CASE_TEMPLATE("every split and oracle finds brute force's optimum", Case, EVERY_TASK) {
  std::vector<Solver> solvers = every_solver();
  for (unsigned seed = 0; seed < 800; ++seed) {
    CAPTURE(seed);
    Random random{seed};
    auto example = small_case<Case>(random);
    for (int repeat = 0; repeat < 3; ++repeat) {
      rescore(example.scores, random, random.style());
      const BruteForce truth = brute_force(example);
      for (Solver& solver : solvers) {
        const auto answer = solver.solve(example.task, example.problem());
        truth.require_exact(answer, Case::labels(answer));
      }
    }
  }
  const Statistics defaults = solvers.front().statistics();
  CHECK(defaults.status.at(Status::infeasible) > 0);
  CHECK(defaults.by.at(By::dual) > 0);
  CHECK(defaults.by.at(By::branching) > 0);
}

TEST_CASE_TEMPLATE("larger problems reach the optimum of a plain GLPK solve", Case, EVERY_TASK) {
  std::vector<Solver> solvers = every_solver();
  for (unsigned seed = 0; seed < 120; ++seed) {
    CAPTURE(seed);
    Random random{seed};
    auto example = large_case<Case>(random);
    rescore(example.scores, random, seed % 2 == 0 ? Style::plain : Style::ties);
    const auto problem = example.problem();
    detail::ViewSlot slot;
    const detail::View& view = detail::Access::view(example.task, problem, slot);
    const auto optimum = bench::PlainGlpk{detail::whole_structure(view)}.maximise(view.scores());
    for (Solver& solver : solvers) {
      const auto answer = solver.solve(example.task, problem);
      REQUIRE(answer.status == (optimum ? Status::optimal : Status::infeasible));
      if (!optimum) continue;
      REQUIRE(example.feasible(Case::labels(answer)));
      REQUIRE(std::abs(answer.score - *optimum) < 1e-7);
    }
  }
}

TEST_CASE_TEMPLATE("the checker objects to exactly the infeasible labellings", Case, EVERY_TASK) {
  for (unsigned seed = 0; seed < 2000; ++seed) {
    CAPTURE(seed);
    Random random{seed};
    const auto example = small_case<Case>(random);
    std::vector<int> labels;
    for (const auto& group : example.scores)
      labels.push_back(random.between(0, static_cast<int>(group.size()) - 1));
    REQUIRE(check(example.task, example.problem(), example.answer(labels)).empty() ==
            example.feasible(labels));
  }
}

TEST_CASE_TEMPLATE("what is claimed under a time limit is true", Case, EVERY_TASK) {
  for (const double seconds : {0.0, 2e-6, 3e-5}) {
    std::vector<Solver> solvers = every_solver({.time_limit = seconds});
    for (unsigned seed = 0; seed < 200; ++seed) {
      CAPTURE(seed);
      Random random{seed};
      auto example = small_case<Case>(random);
      rescore(example.scores, random, random.style());
      const BruteForce truth = brute_force(example);
      for (Solver& solver : solvers) {
        const auto answer = solver.solve(example.task, example.problem());
        truth.require_honest(answer, Case::labels(answer));
      }
    }
    if (seconds == 0) CHECK(solvers.front().statistics().status.at(Status::unknown) > 0);
  }
}

}  // namespace
}  // namespace amortix::test
