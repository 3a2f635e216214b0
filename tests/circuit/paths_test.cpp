#include <doctest/doctest.h>
#include <hwy/targets.h>

#include <set>

#include "cache/renamed.h"
#include "circuit/lanes.h"
#include "tests/support/brute_force.h"
#include "tests/support/compiled.h"
#include "tests/support/random_rows.h"

namespace amortix::detail {
namespace {

using namespace test;

TEST_CASE("a diagram's optimum and its best paths match brute force") {
  int ranked = 0;
  for (unsigned seed = 0; seed < 800; ++seed) {
    CAPTURE(seed);
    Random random{seed};
    const auto structure = std::make_shared<const Structure>(random_rows(random));
    const auto diagram = diagram_of(*structure);
    DiagramOracle oracle{*structure, *diagram};
    const auto scores = random.scores(structure->layout.variables(), random.style());
    const BruteForce truth{*structure, scores};
    std::vector<int> labels(structure->layout.groups());
    truth.require_exact(oracle.maximise({scores}, labels).status, labels);

    const int count = random.between(1, 40);
    const std::optional<Labellings> best = oracle.rank({scores}, count);
    if (!best) continue;  // A mask is forced into one of them.
    ++ranked;
    REQUIRE(best->size() == std::min<std::size_t>(count, truth.losses().size()));
    REQUIRE(std::set(best->begin(), best->end()).size() == best->size());
    for (std::size_t k = 0; k < best->size(); ++k) {
      REQUIRE(structure->allows((*best)[k]));
      REQUIRE(truth.loss((*best)[k]) <= truth.losses()[k] * (1 + 1e-12));
    }
  }
  CHECK(ranked > 600);
}

/// Returns how many lanes were settled.
int compare_lanes_with_single_passes(Random& random) {
  const Structure own = random_rows(random);
  const auto [ordered, renaming] = canonical(own);
  const auto structure = std::make_shared<const Structure>(ordered);
  const auto diagram = diagram_of(*structure);
  std::vector<std::vector<double>> scores(random.between(1, kLanes));
  for (auto& objective : scores) objective = random.scores(own.layout.variables(), random.style());
  Lanes lanes{*structure, *diagram, own.layout, renaming};
  lanes.solve(std::vector<Objective>(scores.begin(), scores.end()));

  DiagramOracle oracle{*structure, *diagram};
  RenamedOracle single{oracle, structure->layout, own.layout, renaming};
  for (std::size_t lane = 0; lane < scores.size(); ++lane) {
    const BruteForce truth{own, scores[lane]};
    const bool ordinary = !truth.infeasible() && truth.losses()[0] > 0 && truth.losses()[0] < 1000;
    REQUIRE((lanes.is_settled(lane) || !ordinary));
    if (!lanes.is_settled(lane)) continue;
    truth.require_exact(Status::optimal, lanes.labels(lane));
    std::vector<int> labels(own.layout.groups());
    single.maximise({scores[lane]}, labels);
    REQUIRE(std::ranges::equal(labels, lanes.labels(lane)));
  }
  return lanes.settled();
}

TEST_CASE("under every instruction set, a lane gets the optimum that a single pass gets") {
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    Random random{1};
    int settled = 0;
    for (int trial = 0; trial < 100; ++trial) settled += compare_lanes_with_single_passes(random);
    CHECK(settled > 100);
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST_CASE("a path that breaks a row is never given") {
  const auto free = std::make_shared<Structure>();
  free->layout.add(2, 2);
  const auto bound = std::make_shared<Structure>(*free);
  free->rows.add(0, 1, 1);
  free->rows.close_at_most(0);
  bound->rows.add(1, 1, 1);
  bound->rows.close_at_most(0);
  const std::vector<double> scores{0, 1, 0, 1};

  const auto diagram = diagram_of(*free);
  DiagramOracle oracle{*bound, *diagram};
  std::vector<int> labels(2);
  CHECK(oracle.maximise({scores}, labels).status == Status::unknown);
  CHECK(!oracle.rank({scores}, 2));
  Lanes lanes{*bound, *diagram, bound->layout, {{0, 1}, {0, 1, 2, 3}}};
  lanes.solve(std::vector<Objective>{scores});
  CHECK(!lanes.is_settled(0));
}

}  // namespace
}  // namespace amortix::detail
