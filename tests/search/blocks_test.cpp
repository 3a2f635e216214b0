#include "search/blocks.h"

#include <doctest/doctest.h>

#include <cmath>

#include "bench/peers/plain_glpk.h"
#include "model/preset.h"
#include "search/split.h"
#include "tests/support/cases.h"

namespace amortix::test {
namespace {

constexpr int kItems = 14;

/// Equal knapsacks, with their variables in random order. They are tied in a ring by one pair of
/// items each or, with `budget`, by one row over everything.
Model knapsacks(int count, bool budget, Random& random) {
  ModelBuilder builder;
  std::vector<Variable> items(static_cast<std::size_t>(count) * kItems);
  for (const int j : random.permutation(count * kItems))
    items[j] = builder.add_variable('x' + std::to_string(j));
  for (const int k : random.permutation(count)) {
    std::vector<Term> weights(kItems);
    for (int i = 0; i < kItems; ++i) weights[i] = {3.0 + i * i % 11, items[k * kItems + i]};
    builder.add_row(weights, {.upper = 35});
    builder.at_most(1, {items[k * kItems + 2], items[k * kItems + 3]});
    if (!budget) builder.at_most(1, {items[k * kItems], items[(k + 1) % count * kItems + 1]}, "link");
  }
  if (budget) builder.at_most(4 * count, items, "link");
  return builder.build();
}

TEST_CASE("blocks are found in any order, are one class, and give plain GLPK's optimum") {
  for (unsigned seed = 0; seed < 12; ++seed) {
    CAPTURE(seed);
    Random random{seed};
    const int count = random.between(3, 5);
    const bool budget = seed % 3 == 0;
    const Model found = knapsacks(count, budget, random);
    const Model model = seed % 2 == 0 ? found : found.with_linking_rows({"link"});
    Solver solver{{.split = Split::coarse}};
    for (int repeat = 0; repeat < 4; ++repeat) {
      Model::Problem problem;
      for (int j = 0; j < model.variables(); ++j) problem.set({j}, 1 + 3 * random.uniform());
      detail::Instance instance;
      detail::Subproblems blocks;
      detail::write_coarse_components(detail::load(detail::Access::refer(model, problem), instance), {},
                                      blocks);
      REQUIRE(std::ssize(blocks.all()) == count);
      const auto answer = solver.solve(model, problem);
      REQUIRE(answer.status == Status::optimal);
      const bench::FlatProgram program{*detail::whole_structure(instance)};
      REQUIRE(std::abs(answer.score -
                       bench::PlainGlpk{program}.maximise(program.objective(instance.scores)).value()) <
              1e-5);
    }
    CHECK(std::ranges::count(solver.statistics().caches, "block", &CacheStatistics::kind) == 1);
  }
}

}  // namespace
}  // namespace amortix::test
