#include <doctest/doctest.h>

#include <cmath>

#include "tests/support/cases.h"
#include "tests/support/errors.h"
#include "tests/support/model_case.h"
#include "tests/support/scratch_file.h"

namespace amortix::test {
namespace {

TEST_CASE(
    "every split and oracle finds brute force's optimum and k best of a model, also through an LP file") {
  std::vector<Solver> solvers = every_solver();
  for (unsigned seed = 0; seed < 600; ++seed) {
    CAPTURE(seed);
    Random random{seed};
    const ModelCase example{random, 12};
    const Model model = example.builder.build();
    Model::Problem problem;
    const BruteForce truth = example.draw(random, random.style(), problem);
    for (Solver& solver : solvers) {
      const auto answer = solver.solve(model, problem);
      truth.require_exact(example.as_gains(answer), example.values(answer));
      if (answer.feasible()) REQUIRE(check(model, problem, answer).empty());
    }
    const int count = random.between(1, 8);
    truth.require_best(solvers[seed % solvers.size()].solve_best(model, problem, count), count,
                       [&](const auto& answer) {
                         return std::pair{example.as_gains(answer), example.values(answer)};
                       });
    const ScratchFile file{"exported.lp", to_lp(model, problem)};
    const auto answer = solvers[0].solve(read_model(file.path()), {});
    truth.require_exact(example.as_gains(answer), example.values(answer));
  }
}

TEST_CASE("under approximate reuse every split gives a true bound") {
  std::vector<Solver> solvers = every_solver({.epsilon = 0.5});
  for (unsigned seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    Random random{seed};
    const ModelCase example{random, 8};
    const Model model = example.builder.build();
    for (int repeat = 0; repeat < 20; ++repeat) {
      Model::Problem problem;
      const BruteForce truth = example.draw(random, Style::plain, problem);
      for (Solver& solver : solvers) {
        const auto answer = solver.solve(model, problem);
        truth.require_honest(example.as_gains(answer), example.values(answer));
      }
    }
  }
  CHECK(solvers[2].statistics().status.at(Status::bounded) > 0);
}

/// y1 + y2 <= 1 and y3 + y4 <= 1, with the variables added in the given order.
Model two_pairs(const std::vector<std::string>& names = {"y1", "y2", "y3", "y4"}) {
  ModelBuilder builder;
  for (const std::string& name : names) builder.add_variable(name);
  const auto y = [&](const char* name) {
    return Variable{static_cast<int>(std::ranges::find(names, name) - names.begin())};
  };
  builder.at_most(1, {y("y1"), y("y2")}, "first pair");
  builder.at_most(1, {y("y3"), y("y4")}, "second pair");
  return builder.build();
}

Model::Problem objective(Scores coefficients) {
  Model::Problem problem;
  problem.set_all(coefficients);
  return problem;
}

TEST_CASE("after (2, 3, 2, 1), the scores (2, 4, 2, 0.5) need no solver call") {
  Solver solver{{.oracle = BaseSolver::glpk}};
  CHECK(solver.solve(two_pairs(), objective({2, 3, 2, 1})).by == By::glpk);
  const auto answer = solver.solve(two_pairs(), objective({2, 4, 2, 0.5}));
  CHECK(answer.ones == std::vector<Variable>{{1}, {2}});
  CHECK(answer.status == Status::optimal);
  CHECK(solver.statistics().solver_calls == 1);
}

TEST_CASE("the same constraints in another order share a class") {
  Solver solver{{.split = Split::whole, .oracle = BaseSolver::glpk}};
  CHECK(solver.solve(two_pairs(), objective({2, 3, 2, 1})).score == 5);
  CHECK(solver.solve(two_pairs({"y3", "y1", "y4", "y2"}), objective({9, 1, 2, 4})).score == 13);
  CHECK(solver.statistics().caches.size() == 1);
}

TEST_CASE("a minimised model keeps its constant, and a problem changes only what it sets") {
  ModelBuilder builder{Sense::minimise};
  const Variable road = builder.add_variable("road", 4);
  const Variable rail = builder.add_variable("rail", 3);
  const Variable depot = builder.add_variable("depot", 2);
  builder.one_of({road, rail}, "mode");
  builder.implies(rail, depot, "rail needs a depot");
  builder.set_constant(10);
  const Model model = builder.build();
  Solver solver;
  CHECK(solver.solve(model, {}).score == 14);
  Model::Problem problem;
  problem.set(depot, 0.5);
  CHECK(solver.solve(model, problem).score == 13.5);
  CHECK(solver.solve(model, problem).is_one(rail));
  CHECK(check(model, problem, {{}, {rail}}) == std::vector<std::string>{"rail needs a depot"});
  CHECK(check(model, problem, {{}, {road, rail, depot}}) == std::vector<std::string>{"mode"});
  problem.set(depot, -kForbidden);
  CHECK(solver.solve(model, problem).ones == std::vector{road});
}

TEST_CASE("a malformed model or objective is refused") {
  const auto refusal = [](const auto& spoil) {
    ModelBuilder builder;
    builder.add_variable("x");
    spoil(builder);
    return error_of([&] { return builder.build(); });
  };
  CHECK(mentions(refusal([](auto& b) { b.add_variable("x"); }), R"(two variables are named "x")"));
  CHECK(mentions(refusal([](auto& b) { b.one_of({{7}}, "pick"); }), "pick: there is no variable 7"));
  CHECK(mentions(refusal([](auto& b) {
                   b.add_row({{std::nan(""), {0}}}, {0, 1});
                 }),
                 "row 1: the coefficient nan"));
  CHECK(mentions(error_of([] {
                   return Solver{}.solve(two_pairs(), objective({1, 2}));
                 }),
                 "expected 4 coefficients"));
  CHECK(mentions(error_of([] {
                   return Solver{}.solve(two_pairs(), objective({1, std::nan(""), 0, 0}));
                 }),
                 "y2: nan"));
}

}  // namespace
}  // namespace amortix::test
