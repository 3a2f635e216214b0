#include "search/engine.h"

#include <doctest/doctest.h>

#include <list>

#include "model/argmax.h"
#include "oracle/table.h"
#include "search/split.h"
#include "tests/support/brute_force.h"
#include "tests/support/random.h"
#include "tests/support/structure_view.h"

namespace amortix::test {
namespace {

using namespace detail;

constexpr Effort kPlenty{8, 1'000'000};

struct Solved {
  Engine::Summary summary;
  std::vector<int> labels;
};

Solved run(const Structure& structure, Objective scores, const Effort& effort,
           const std::vector<Part>& parts = {}) {
  const StructureView view{structure, scores};
  std::vector<int> best(structure.layout.groups());
  Solved solved{{}, best};
  solved.summary.status = Status::infeasible;
  solved.summary.finished = true;
  if (!argmax(structure.layout, scores, best)) return solved;
  std::list<TableOracle> oracles;
  std::vector<Subproblem> components;
  for (Structure& part : divide(view, parts).structures) {
    oracles.emplace_back(std::make_shared<Structure>(std::move(part)));
    components.push_back({&oracles.back(), parts[components.size()].groups});
  }
  solved.summary = Engine{}.solve(view, {scores}, {best}, components, effort, solved.labels);
  return solved;
}

/// Binary variables on a path or a ring, no two neighbours both 1.
Structure neighbours(int count, bool ring) {
  Structure structure;
  structure.layout.add(count, 2);
  for (int g = 0; g < (ring ? count : count - 1); ++g) {
    structure.rows.add(g, 1, 1);
    structure.rows.add((g + 1) % count, 1, 1);
    structure.rows.close_at_most(1);
  }
  return structure;
}

TEST_CASE("the engine matches brute force on rows of every sense, with and without components") {
  int proven = 0;
  for (unsigned seed = 0; seed < 6000; ++seed) {
    CAPTURE(seed);
    Random random{seed};
    const Structure structure = random.structure(6);
    const auto scores = random.scores(structure.layout.variables(), random.style());
    std::vector<Part> parts(random.between(0, 2));
    for (int g = 0; g < structure.layout.groups(); ++g) {
      if (const int k = random.between(0, 2); k < std::ssize(parts)) parts[k].groups.push_back(g);
    }
    const auto [summary, labels] = run(structure, scores, {random.between(0, 8), kPlenty.work}, parts);
    REQUIRE(summary.finished);
    if (summary.status == Status::bounded) continue;  // rounding, which the last resort settles
    BruteForce{structure, scores}.require_exact(summary.status, labels);
    ++proven;
  }
  CHECK(proven > 5950);
}

TEST_CASE("branching closes the duality gap of an odd cycle") {
  for (const int count : {3, 5, 7, 9}) {
    std::vector<double> scores(2 * static_cast<std::size_t>(count));
    for (std::size_t j = 1; j < scores.size(); j += 2) scores[j] = 1;
    const Structure ring = neighbours(count, true);
    const auto [summary, labels] = run(ring, scores, kPlenty);
    CHECK(summary.status == Status::optimal);
    CHECK(summary.by == By::branching);
    CHECK(total_score(ring.layout, scores, labels) == (count - 1) / 2);
  }
}

TEST_CASE("a feasible but suboptimal iterate is not called optimal") {
  // The middle variable wins against its first neighbour and then loses to its second, which leaves
  // (0, 0, 1) with the score 2. The optimum is (1, 0, 1), with 4.
  const Structure path = neighbours(3, false);
  const std::vector<double> scores{0, 2, 0, 3, 0, 2};
  const Solved cut_short = run(path, scores, {8, 10});
  REQUIRE(cut_short.labels == std::vector{0, 0, 1});
  CHECK(cut_short.summary.status == Status::bounded);
  CHECK(7 + cut_short.summary.bound >= 4);

  const Solved finished = run(path, scores, kPlenty);
  CHECK(finished.summary.status == Status::optimal);
  CHECK(finished.labels == std::vector{1, 0, 1});
}

TEST_CASE("the bound holds wherever the engine is stopped") {
  for (unsigned seed = 0; seed < 2000; ++seed) {
    CAPTURE(seed);
    Random random{seed};
    const Structure ring = neighbours(random.between(3, 9), true);
    const auto scores = random.scores(ring.layout.variables(), Style::plain);
    const auto [summary, labels] = run(ring, scores, {random.between(0, 3), random.between(0, 150)});
    const BruteForce truth{ring, scores};
    REQUIRE(summary.bound >= -truth.losses().front() - 1e-9);
    if (summary.status == Status::optimal) truth.require_exact(summary.status, labels);
    if (summary.status == Status::bounded) REQUIRE(ring.allows(labels));
  }
}

}  // namespace
}  // namespace amortix::test
