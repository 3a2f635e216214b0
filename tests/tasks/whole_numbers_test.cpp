#include <doctest/doctest.h>

#include <string>

#include "tests/support/cases.h"
#include "tests/support/errors.h"
#include "tests/support/exact_case.h"

namespace amortix::test {
namespace {

TEST_CASE("rows of mixed size and stacked priorities get the exact optimum, beside each structure") {
  std::vector<Solver> solvers = solvers_of_all_oracles();
  int feasible = 0;
  for (unsigned seed = 0; seed < 500; ++seed) {
    CAPTURE(seed);
    Random random{seed};
    const ExactCase example{random, static_cast<ExactCase::Shape>(seed % ExactCase::kShapes)};
    for (int repeat = 0; repeat < 3; ++repeat) example.solve(random, solvers);
    feasible += example.is_feasible() ? 1 : 0;
  }
  CHECK((feasible > 300 && feasible < 490));
}

TEST_CASE_TEMPLATE("stacked priorities are told apart to the last point, in the best answers too", Case,
                   EVERY_TASK) {
  std::vector<Solver> solvers = solvers_of_all_oracles();
  for (unsigned seed = 0; seed < 150; ++seed) {
    CAPTURE(seed);
    Random random{seed};
    auto example = sized_case<Case>(random, Size::small);
    rescore_case(example, random, Style::priorities);
    const BruteForce truth = brute_force(example);
    const auto answers = solvers[seed % solvers.size()].solve_best(example.task, example.problem(), 3);
    for (std::size_t i = 0; i < std::min<std::size_t>(3, truth.losses().size()); ++i) {
      REQUIRE(answers.at(i).status == Status::optimal);
      REQUIRE(truth.loss(example.labels(answers[i])) == truth.losses()[i]);
    }
  }
}

/// Ten items of 2 points that weigh 1e15 each, and one of 1 point that weighs 1.
Model heavy_items(double capacity) {
  ModelBuilder builder{Sense::maximise};
  std::vector<Term> load{{1, builder.add_variable("light", 1)}};
  for (int i = 0; i < 10; ++i) load.push_back({1e15, builder.add_variable('x' + std::to_string(i), 2)});
  builder.add_row(load, {.upper = capacity}, "load");
  return builder.build();
}

TEST_CASE("a whole row whose sums a double would round is refused by its name") {
  CHECK(mentions(error_of([] { return heavy_items(1e16); }), "\"load\" is too large"));
  CHECK(Solver{}.solve(heavy_items(5), {}).score == 1);

  const Rules task{"flag take(i)\ngiven weight(i, w)\n\"load\": sum(w for i: take(i) & weight(i, w)) <= 0"};
  Rules::Problem problem;
  problem.add_items("take", 20, std::vector<double>(20, 1));
  for (int i = 0; i < 20; ++i) problem.add("weight", {i, i % 2 == 0 ? 1e15 : 1 - 1e15});
  const std::string message = error_of([&] { return Solver{}.solve(task, problem); });
  CHECK((mentions(message, "load") && mentions(message, "cannot be checked exactly")));
}

TEST_CASE("a budget of billions is not overdrawn by a cent") {
  for (const auto& [budget, score] : {std::pair{5'000'000'000.30, 3}, {5'000'000'000.29, 2}}) {
    ModelBuilder builder{Sense::maximise};
    builder.add_row(
        {{2'000'000'000.10, builder.add_variable("a", 1)}, {3'000'000'000.20, builder.add_variable("b", 2)}},
        {.upper = budget});
    CHECK(Solver{}.solve(builder.build(), {}).score == score);
  }
}

TEST_CASE("terms of one label that add up to more than a double holds are refused too") {
  const Rules task{"flag take(i)\ngiven weight(i, k, w)\nsum(w for i, k: take(i) & weight(i, k, w)) <= 0"};
  Rules::Problem problem;
  problem.add_items("take", 2, {5, 1});
  for (int k = 0; k < 20; ++k) problem.add("weight", {k % 2, k, k % 2 == 0 ? 1e15 : -1e15});
  problem.add("weight", {0, 20, 1});
  CHECK(mentions(error_of([&] { return Solver{}.solve(task, problem); }), "cannot be checked exactly"));
}

TEST_CASE("a doubtful problem that is too large for the dense simplex gets a proof that is not GLPK's") {
  // Of each two neighbours on a path of 1,001, one at most is taken. The weights just leave room for the even
  // ones.
  ModelBuilder builder{Sense::maximise};
  std::vector<Term> load;
  for (int i = 0; i <= 1000; ++i) {
    load.push_back({900'000.0 + i % 3, builder.add_variable('x' + std::to_string(i), i % 2 == 0 ? 3 : 2)});
    if (i > 0) builder.at_most(1, {load[i - 1].variable, load[i].variable});
  }
  builder.add_row(load, {.upper = 501 * 900'001.0});
  const auto answer = Solver{{.oracle = BaseSolver::glpk}}.solve(builder.build(), {});
  CHECK((answer.status == Status::optimal && answer.score == 3 * 501));
  CHECK(answer.by != By::glpk);
}

}  // namespace
}  // namespace amortix::test
