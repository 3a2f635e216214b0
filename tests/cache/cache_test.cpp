#include <doctest/doctest.h>

#include "tests/support/brute_force.h"
#include "tests/support/cached_diagram.h"
#include "tests/support/random.h"

namespace amortix::test {
namespace {

const Options kDominance{.reuse = {{Condition::dominance}}};

TEST_CASE("dominance sees through a shift of each group and a positive scale") {
  CachedDiagram cached{rivals(), kDominance};
  CHECK_FALSE(cached.hits({5, 1, 0, 3, 2, 0}));
  CHECK(cached.hits({6, 1, -1, 3, 2.5, 0}));
  CHECK(cached.hits({105, 101, 100, -47, -48, -50}));
  CHECK(cached.hits({5e-9, 1e-9, 0, 3e-9, 2e-9, 0}));
  CHECK(cached.hits({5e12, 1e12, 0, 3e12, 2e12, 0}));
  CHECK(cached.labels == std::vector{0, 1});
  CHECK_FALSE(cached.hits({5, 1, 0, 6.5, 2, 0}));
  CHECK(cached.labels == std::vector{1, 0});
}

TEST_CASE("an entry applies only where its bans are kept and its solution is allowed") {
  CachedDiagram cached{rivals(), kDominance};
  CHECK_FALSE(cached.hits({5, kForbidden, 0, 3, 2, 0}));
  CHECK(cached.hits({5, kForbidden, 0, 3, 2, kForbidden}));
  CHECK_FALSE(cached.hits({5, kForbidden, 0, 3, kForbidden, 0}));
  CHECK_FALSE(cached.hits({5, 4.9, 0, 3, 2, 0}));
  CHECK(cached.labels == std::vector{1, 0});
}

TEST_CASE("an infeasible set of bans is remembered") {
  CachedDiagram cached{rivals(), kDominance};
  CHECK_FALSE(cached.hits({1, kForbidden, kForbidden, 1, kForbidden, kForbidden}));
  const detail::Outcome again = cached.ask({7, kForbidden, kForbidden, 2, kForbidden, kForbidden});
  CHECK(again.by == By::cache);
  CHECK(again.status == Status::infeasible);
  CHECK(cached.ask({7, kForbidden, 0, 2, kForbidden, kForbidden}).status == Status::optimal);
}

TEST_CASE("an entry that a newer one implies is dropped") {
  CachedDiagram cached{rivals(), kDominance};
  CHECK_FALSE(cached.hits({5, 1, 0, 3, 2, 0}));
  CHECK_FALSE(cached.hits({4, 1, 0, 3, 2, 0}));
  CHECK(cached.cache.entries() == 1);
  CHECK(cached.hits({5, 1, 0, 3, 2, 0}));
}

TEST_CASE("a cache shrinks to any size and stays right") {
  Random random{1};
  CachedDiagram cached{rivals(), kDominance};
  for (int query = 0; query < 2000; ++query) {
    const auto scores = random.scores(6, Style::forbidden);
    const Status status = cached.ask(scores).status;
    BruteForce{*cached.structure, scores}.require_exact(status, cached.labels);
    const std::size_t limit = random.between(0, 4000);
    cached.cache.shrink_to(limit);
    REQUIRE(cached.cache.bytes() <= limit);
  }
  cached.cache.shrink_to(0);
  CHECK(cached.cache.entries() == 0);
}

TEST_CASE("by default a cache pauses where it costs more than the oracle") {
  Random random{2};
  CachedDiagram cached{rivals(), {}};
  for (int query = 0; query < 5000; ++query) cached.ask(random.scores(6, Style::plain));
  CacheStatistics statistics;
  cached.oracle.report(statistics);
  CHECK(statistics.queries == 5000);
  CHECK(statistics.conditions.at(Condition::dominance).checks < 500);
}

}  // namespace
}  // namespace amortix::test
