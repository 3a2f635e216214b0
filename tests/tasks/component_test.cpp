#include <doctest/doctest.h>

#include <set>
#include <stdexcept>

#include "tests/support/cases.h"
#include "tests/support/errors.h"
#include "tests/support/model_case.h"

namespace amortix::test {
namespace {

using Assignments = std::set<std::vector<int>>;

Component::Oracle best_of(const Assignments& allowed) {
  return [allowed](std::span<const double> scores) -> std::optional<std::vector<int>> {
    std::optional<std::vector<int>> best;
    for (const auto& assignment : allowed) {
      double lead = 0;  // summed where the two differ, so that a shared mask rounds nothing away
      for (std::size_t i = 0; best && i < scores.size(); ++i)
        lead += scores[i] * (assignment[i] - (*best)[i]);
      if (!best || lead > 0) best = assignment;
    }
    return best;
  };
}

/// A random model, with up to three uses of one random component on variables that may repeat.
struct ComposedCase {
  ComposedCase(Random& random, Fixing fixing) : base{random, 8} {
    for (int count = random.between(0, 8); count > 0; --count)
      allowed.insert({random.between(0, 1), random.between(0, 1), random.between(0, 1)});
    const Component component{"set", 3, best_of(allowed), fixing};
    for (int count = random.between(1, 3); count > 0; --count) {
      auto& variables = uses.emplace_back(3);
      for (Variable& variable : variables) variable = {random.between(0, base.variables - 1)};
      base.builder.add_component(component, variables);
    }
  }

  BruteForce draw(Random& random, Style style, Model::Problem& problem) const {
    return base.draw(random, style, problem, [this](std::span<const int> values) {
      return std::ranges::all_of(uses, [&](const auto& use) {
        return allowed.contains({values[use[0].index], values[use[1].index], values[use[2].index]});
      });
    });
  }

  ModelCase base;
  Assignments allowed;
  std::vector<std::vector<Variable>> uses;
};

TEST_CASE("components that share variables agree on brute force's optimum and k best") {
  std::vector<Solver> solvers = every_solver();
  for (unsigned seed = 0; seed < 1500; ++seed) {
    CAPTURE(seed);
    Random random{seed};
    const ComposedCase example{random, Fixing::by_scores};
    const Model model = example.base.builder.build();
    for (int repeat = 0; repeat < 3; ++repeat) {
      Model::Problem problem;
      const BruteForce truth = example.draw(random, random.style(), problem);
      const auto best = solvers[seed % 2].solve_best(model, problem, 4);
      truth.require_best(best, 4, [&](const auto& answer) {
        return std::pair{example.base.as_gains(answer), example.base.values(answer)};
      });
    }
  }
}

TEST_CASE("an oracle that cannot fix variables gives true bounds, and some answers stay bounded") {
  Solver solver;
  for (unsigned seed = 0; seed < 400; ++seed) {
    CAPTURE(seed);
    Random random{seed};
    const ComposedCase example{random, Fixing::never};
    Model::Problem problem;
    const BruteForce truth = example.draw(random, Style::plain, problem);
    const auto answer = solver.solve(example.base.builder.build(), problem);
    truth.require_honest(example.base.as_gains(answer), example.base.values(answer));
  }
  CHECK(solver.statistics().status.at(Status::optimal) > 50);
  CHECK(solver.statistics().status.at(Status::bounded) > 0);
}

TEST_CASE("propagation proves what no branch can, beside an oracle that cannot fix variables") {
  ModelBuilder builder;
  const Variable u = builder.add_variable("u", 1), x = builder.add_variable("x", -1);
  builder.add_component({"free", 1, best_of({{0}, {1}}), Fixing::never}, {u});
  builder.add_row({{2, u}, {1, x}}, {1, 1});
  const auto answer = Solver{}.solve(builder.build(), {});
  CHECK(answer.status == Status::optimal);
  CHECK(answer.score == -1);
}

Model wrapped(const Component& component) {
  ModelBuilder builder;
  builder.add_component(component, {builder.add_variable("x", 2), builder.add_variable("y", 1)});
  return builder.build();
}

TEST_CASE("a user's oracle as the base solver is cached and counted") {
  int calls = 0;
  const Model model = wrapped({"either", 2, [&](std::span<const double> scores) {
                                 ++calls;
                                 return best_of({{1, 0}, {0, 1}})(scores);
                               }});
  Solver solver;
  CHECK(solver.solve(model, {}).by == By::oracle);
  Model::Problem stronger;
  stronger.set({0}, 3);
  CHECK(solver.solve(model, stronger).by == By::cache);
  CHECK(calls == 1);
  const Statistics statistics = solver.statistics();
  CHECK(statistics.solver_calls == 1);
  CHECK(statistics.caches.at(0).kind == "either");
  CHECK(statistics.caches.at(0).hits == 1);
}

TEST_CASE("an oracle that throws or answers nonsense is an error, and leaves the cache sound") {
  std::function<std::vector<int>()> behave;
  const Model model = wrapped({"moody", 2, [&](std::span<const double>) { return behave(); }});
  Solver solver;
  const auto refusal = [&](const std::function<std::vector<int>()>& behaviour) {
    behave = behaviour;
    return error_of([&] { return solver.solve(model, {}); });
  };
  CHECK(refusal([]() -> std::vector<int> { throw std::logic_error{"no licence"}; }) ==
        R"(the oracle of "moody" threw: no licence)");
  CHECK(mentions(refusal([] { return std::vector{1}; }), "returned 1 values for 2 variables"));
  CHECK(mentions(refusal([] { return std::vector{0, 2}; }), "returned 2 for variable 1"));
  CHECK(solver.statistics().caches.at(0).entries == 0);
  behave = [] { return std::vector{1, 0}; };
  CHECK(solver.solve(model, {}).score == 2);
}

}  // namespace
}  // namespace amortix::test
