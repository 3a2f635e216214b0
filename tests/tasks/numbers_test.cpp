#include <doctest/doctest.h>

#include <limits>

#include "tests/support/cases.h"
#include "tests/support/model_case.h"

namespace amortix::test {
namespace {

/// Another way to write the same scores.
struct Disguise {
  double scale = 1;
  double shift = 0;
  double mask = kForbidden;

  void apply(std::span<double> scores) const {
    for (double& score : scores) score = score == kForbidden ? mask : scale * score + shift;
  }
};

constexpr std::array kDisguises{Disguise{},
                                Disguise{.scale = 1e-9},
                                Disguise{.scale = 1e12},
                                Disguise{.shift = 1e6},
                                Disguise{.mask = -1e4},
                                Disguise{.mask = -1e12},
                                Disguise{.mask = std::numeric_limits<float>::lowest()},
                                Disguise{.scale = 1e-9, .mask = -1e12}};

template <class Case>
Case disguised(Case example, Disguise disguise) {
  if constexpr (std::derived_from<Case, EntityRelationCase>) {
    if (example.task.schema().multi_label) disguise.shift = 0;  // it would switch relations on
  }
  for (auto& group : example.scores) disguise.apply(group);
  if constexpr (std::derived_from<Case, SequenceCase>) {
    auto transitions = example.task.schema().transitions;
    for (auto& row : transitions) disguise.apply(row);
    example.set_transitions(transitions);
  }
  return example;
}

void require_same_optimum(const BruteForce& truth, const Disguise& disguise, Status status,
                          std::span<const int> labels) {
  if (truth.infeasible() && disguise.mask != kForbidden) return;  // a finite mask may be used
  truth.require_exact(status, labels);
}

TEST_CASE_TEMPLATE("scaled, shifted and masked scores keep the optimum under every split and oracle", Case,
                   EVERY_TASK) {
  std::vector<Solver> solvers = every_solver();
  for (unsigned seed = 0; seed < 100; ++seed) {
    CAPTURE(seed);
    Random random{seed};
    auto plain = sized_case<Case>(random, Size::small);
    rescore_case(plain, random, Style::forbidden);
    const BruteForce truth = brute_force(plain);
    for (const Disguise& disguise : kDisguises) {
      const Case example = disguised(plain, disguise);
      for (Solver& solver : solvers) {
        const auto answer = solver.solve(example.task, example.problem());
        require_same_optimum(truth, disguise, answer.status, example.labels(answer));
      }
    }
  }
}

TEST_CASE("a model's scaled and masked coefficients keep the optimum under every split and oracle") {
  std::vector<Solver> solvers = every_solver();
  for (unsigned seed = 0; seed < 200; ++seed) {
    CAPTURE(seed);
    Random random{seed};
    const ModelCase example{random, 8};
    const Model model = example.builder.build();
    const std::vector<double> plain = random.scores(example.variables, Style::forbidden);
    const BruteForce truth = example.brute_force(plain);
    for (const Disguise& disguise : kDisguises) {
      if (disguise.shift != 0) continue;
      std::vector<double> gains = plain;
      disguise.apply(gains);
      for (Solver& solver : solvers) {
        const auto answer = solver.solve(model, example.problem(gains));
        require_same_optimum(truth, disguise, answer.status, example.values(answer));
      }
    }
  }
}

TEST_CASE_TEMPLATE("a part with every label forbidden is infeasible under every split and oracle", Case,
                   EVERY_TASK) {
  std::vector<Solver> solvers = every_solver();
  for (unsigned seed = 0; seed < 30; ++seed) {
    Random random{seed};
    auto example = sized_case<Case>(random, Size::large);
    if (example.scores.empty()) continue;
    rescore_case(example, random, Style::plain);
    std::ranges::fill(example.scores[0], kForbidden);
    for (Solver& solver : solvers)
      REQUIRE(solver.solve(example.task, example.problem()).status == Status::infeasible);
  }
}

}  // namespace
}  // namespace amortix::test
