#include "oracles/closure.h"

#include <doctest/doctest.h>

#include "model/argmax.h"
#include "tests/support/random.h"

namespace amortix::test {
namespace {

TEST_CASE("the closure of random implications is as good as the best of all labellings") {
  detail::ClosureOracle oracle;
  for (unsigned seed = 0; seed < 2000; ++seed) {
    CAPTURE(seed);
    Random random{seed};
    const int groups = random.between(2, 9);
    detail::Layout layout;
    layout.add(groups, 2);
    detail::Rows rows;
    for (int left = random.between(0, 2 * groups); left > 0; --left) {
      const std::vector<int> order = random.permutation(groups);
      rows.add(order[0], 1, 1);
      rows.add(order[1], 1, -1);
      rows.close_at_most(0);
      REQUIRE(detail::ClosureOracle::is_implication(layout, rows[rows.size() - 1]));
    }
    const std::vector<double> scores =
        random.scores(2 * groups, std::array{Style::plain, Style::ties, Style::forbidden}[seed % 3]);
    std::vector<int> labels(groups);
    double best = kForbidden;
    for (unsigned bits = 0; bits < 1U << groups; ++bits) {
      for (int g = 0; g < groups; ++g) labels[g] = static_cast<int>(bits >> g & 1U);
      if (rows.hold(labels)) best = std::max(best, detail::total_score(layout, scores, labels));
    }
    oracle.bind(groups, rows);
    REQUIRE(oracle.maximise({scores}, labels).status ==
            (best == kForbidden ? Status::infeasible : Status::optimal));
    if (best == kForbidden) continue;
    REQUIRE(rows.hold(labels));
    REQUIRE(detail::total_score(layout, scores, labels) == doctest::Approx(best));
  }
}

}  // namespace
}  // namespace amortix::test
