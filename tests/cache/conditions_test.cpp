#include <doctest/doctest.h>

#include <cmath>

#include "tests/support/brute_force.h"
#include "tests/support/cached_diagram.h"
#include "tests/support/random.h"

namespace amortix::test {
namespace {

constexpr std::array kConditions{Condition::dominance, Condition::cone, Condition::dominated_cone,
                                 Condition::margin};

Options only(Condition condition) { return {.reuse = {{condition}}}; }

/// Positive mixes of a few objectives, nudged, scaled and shifted, so that they fall inside, outside
/// and very near the edges of what is cached.
class Drift {
 public:
  Drift(Random& random, const detail::Layout& layout) : random_{random}, layout_{layout} {
    const Style style = random.style();
    for (auto& base : bases_) base = random.scores(layout.variables(), style);
  }

  std::vector<double> next() {
    std::vector<double> scores = bases_.at(random_.between(0, 2));
    for (const auto& base : bases_) {
      if (random_.chance(0.4)) continue;
      const double weight = random_.chance(0.5) ? 1 : random_.uniform();
      for (std::size_t j = 0; j < scores.size(); ++j) scores[j] += weight * base[j];
    }
    const double nudge = random_.chance(0.5) ? 0 : std::pow(10.0, -random_.between(0, 10));
    const double scale = random_.chance(0.7) ? 1 : std::pow(10.0, random_.between(-12, 12));
    for (int g = 0; g < layout_.groups(); ++g) {
      const double shift = random_.between(-3, 3);
      for (double& score : layout_.of(scores, g))
        score = scale * (score + shift + nudge * (random_.uniform() - 0.5));
    }
    return scores;
  }

 private:
  Random& random_;
  const detail::Layout& layout_;
  std::array<std::vector<double>, 3> bases_;
};

TEST_CASE("whenever a condition fires brute force agrees, and each fires where the argmax is infeasible") {
  for (const Condition condition : kConditions) {
    int hits = 0;
    for (unsigned seed = 0; seed < 400; ++seed) {
      CAPTURE(seed);
      Random random{seed};
      CachedDiagram cached{random.structure(), only(condition)};
      Drift drift{random, cached.structure->layout};
      for (int query = 0; query < 40; ++query) {
        const auto scores = drift.next();
        const detail::Outcome outcome = cached.ask(scores);
        const BruteForce truth{*cached.structure, scores};
        truth.require_exact(outcome.status, cached.labels);
        hits += outcome.by == By::cache && outcome.feasible() && truth.losses()[0] > 0 ? 1 : 0;
      }
    }
    CHECK_MESSAGE(hits > 500, to_string(condition));
  }
}

TEST_CASE("dominated-cone fires wherever dominance or cone does, and elsewhere too") {
  int beyond = 0;
  for (unsigned seed = 0; seed < 900; ++seed) {
    CAPTURE(seed);
    Random random{seed};
    CachedDiagram seen{random.structure(), only(Condition::cone)};
    Drift drift{random, seen.structure->layout};
    for (int query = 0; query < 25; ++query) {
      const auto scores = drift.next();
      const auto fires = [&](Condition condition) {
        CachedDiagram copy{*seen.structure, only(condition)};
        copy.cache.merge(seen.cache);
        return copy.hits(scores);
      };
      const bool simple = fires(Condition::dominance) || fires(Condition::cone);
      const bool general = fires(Condition::dominated_cone);
      REQUIRE(general >= simple);
      beyond += general && !simple ? 1 : 0;
      seen.ask(scores);
    }
  }
  CHECK(beyond > 20);
}

TEST_CASE("the margin condition fires up to the margin and no further") {
  // The optimum (0, 1) scores 7, and the runner-up (0, 2) scores 5.
  CachedDiagram cached{rivals(), only(Condition::margin)};
  CHECK_FALSE(cached.hits({5, 1, 0, 3, 2, 0}));
  CHECK(cached.diagram.calls == 2);
  CHECK(cached.hits({5, 2, 0, 3, 2, 1}));
  CHECK(cached.hits({50, 20, 0, 30, 20, 5}));
  CHECK_FALSE(cached.hits({5, 1, 0, 3, 2, 2.1}));
}

TEST_CASE("a cone has nothing to mix for a query that lifts the ban of its only entry") {
  for (const Condition condition : {Condition::cone, Condition::dominated_cone}) {
    CachedDiagram cached{rivals(), only(condition)};
    cached.ask({5, 1, kForbidden, 3, 2, 0});
    CHECK_FALSE(cached.hits({5, 1, 0, 3, 2, 0}));
    CHECK(cached.labels == std::vector{0, 1});
  }
}

TEST_CASE("an approximate answer's bound holds, and it never enters the cache") {
  int approximate = 0;
  for (unsigned seed = 0; seed < 400; ++seed) {
    CAPTURE(seed);
    Random random{seed};
    CachedDiagram cached{random.structure(),
                         {.reuse = {{Condition::dominance}}, .epsilon = random.uniform()}};
    Drift drift{random, cached.structure->layout};
    for (int query = 0; query < 30; ++query) {
      const auto scores = drift.next();
      const std::size_t entries = cached.cache.entries();
      const detail::Outcome outcome = cached.ask(scores);
      const BruteForce truth{*cached.structure, scores};
      if (outcome.status != Status::bounded) {
        truth.require_exact(outcome.status, cached.labels);
        continue;
      }
      ++approximate;
      REQUIRE(cached.structure->allows(cached.labels));
      REQUIRE(truth.loss(cached.labels) * (1 - 1e-12) - outcome.gap <= truth.losses()[0]);
      REQUIRE(cached.cache.entries() == entries);
    }
  }
  CHECK(approximate > 200);
}

}  // namespace
}  // namespace amortix::test
