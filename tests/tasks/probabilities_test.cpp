#include <doctest/doctest.h>

#include <cmath>

#include "tests/support/brute_force.h"
#include "tests/support/cases.h"
#include "tests/support/errors.h"

namespace amortix::test {
namespace {

TEST_CASE_TEMPLATE("probabilities give brute force's optimum of their logarithms", Case,
                   NeuralEntityRelationCase, SemanticRolesCase, NeuralSequenceCase) {
  Solver solver;
  for (unsigned seed = 0; seed < 400; ++seed) {
    CAPTURE(seed);
    Random random{seed};
    auto example = sized_case<Case>(random, Size::small);
    auto schema = example.task.schema();
    schema.scores = ScoreKind::probabilities;
    for (auto& group : example.scores)
      std::ranges::generate(group, [&] { return random.chance(0.1) ? 0 : random.uniform(); });
    auto logarithms = example.scores;
    for (auto& group : logarithms)
      std::ranges::transform(group, group.begin(), [](double p) { return std::log(p); });
    if constexpr (std::derived_from<Case, EntityRelationCase>) {
      if (schema.multi_label) schema.threshold = random.uniform() - 0.5;
      for (int g = example.entities; schema.multi_label && g < std::ssize(logarithms); ++g)
        logarithms[g] = {0, std::log(example.scores[g][1] / (1 - example.scores[g][1])) - schema.threshold};
    }
    const auto answer = solver.solve(decltype(example.task){schema}, example.problem());
    BruteForce{logarithms, [&](auto labels) { return example.feasible(labels); }}.require_exact(
        answer, example.labels(answer));
  }
}

TEST_CASE("a value that is no probability is named, counting skipped tokens") {
  const Sequence task{{.tags = {"a", "b"}, .scores = ScoreKind::probabilities}};
  Sequence::Problem problem;
  problem.skip_token();
  problem.add_token({0.5, -0.1});
  CHECK(mentions(error_of([&] { return Solver{}.solve(task, problem); }),
                 "tokens[1].scores[1]: -0.1 is not from 0 to 1"));
}

TEST_CASE("two sigmoids that have rounded to 1 still leave an answer, and an own row can choose") {
  const EntityRelation task{{.entity_labels = {"T"},
                             .relation_labels = {"R", "S"},
                             .one_direction = true,
                             .multi_label = true,
                             .scores = ScoreKind::probabilities}};
  EntityRelation::Problem problem;
  problem.add_entity({1});
  problem.add_entity({1});
  problem.add_relation(0, 1, {0.1, 1});
  problem.add_relation(1, 0, {0.9, 1});
  problem.add_row({{1, EntityRelation::Problem::relation_is(1, 1)}}, {.upper = 0});
  CHECK(Solver{}.solve(task, problem).relation_sets == std::vector<std::vector<int>>{{1}, {0}});
}

}  // namespace
}  // namespace amortix::test
