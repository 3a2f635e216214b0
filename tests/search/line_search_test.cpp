#include "search/lagrangian/line_search.h"

#include <doctest/doctest.h>

#include <cmath>

#include "tests/support/random.h"

namespace amortix::test {
namespace {

/// One row over some groups, each of which has its best label.
struct OneRow {
  /// With `unit`, every coefficient is 1, so that a group changes its part of the row once at most.
  OneRow(Random& random, bool unit) {
    for (int g = random.between(1, 6); g > 0; --g) layout.add(1, random.between(1, 4));
    scores = random.scores(layout.variables(), random.chance(0.3) ? Style::ties : Style::plain);
    coefficients.resize(scores.size());
    for (int g = 0; g < layout.groups(); ++g) {
      labels.push_back(best_label(g, 0));
      for (int label = 0; label < layout.size(g); ++label) {
        double& coefficient = coefficients[layout.variable(g, label)];
        if (random.chance(0.5)) rows.add(g, label, coefficient = unit ? 1 : random.between(-3, 3));
      }
    }
    limit = random.between(0, 3);
    rows.close(limit, limit);
  }

  [[nodiscard]] double adjusted(int g, int label, double multiplier) const {
    return scores[layout.variable(g, label)] - multiplier * coefficients[layout.variable(g, label)];
  }

  [[nodiscard]] int best_label(int g, double multiplier) const {
    int best = 0;
    for (int label = 1; label < layout.size(g); ++label)
      best = adjusted(g, label, multiplier) > adjusted(g, best, multiplier) ? label : best;
    return best;
  }

  /// L(λ), from its definition.
  [[nodiscard]] double dual(double multiplier) const {
    double sum = multiplier * limit;
    for (int g = 0; g < layout.groups(); ++g) sum += adjusted(g, best_label(g, multiplier), multiplier);
    return sum;
  }

  detail::Layout layout;
  std::vector<double> scores;
  std::vector<double> coefficients;
  std::vector<int> labels;
  detail::Rows rows;
  double limit;
};

std::vector<detail::Breakpoint> breakpoints_of(detail::LineSearch line) {
  std::vector<detail::Breakpoint> points;
  while (const detail::Breakpoint* next = line.nearest(points.size())) points.push_back(*next);
  return points;
}

TEST_CASE("a breakpoint is the shortest step at which its group prefers another label") {
  int seen = 0;
  for (unsigned seed = 0; seed < 3000; ++seed) {
    CAPTURE(seed);
    Random random{seed};
    const OneRow example{random, false};
    const double direction = seed % 2 == 0 ? 1 : -1;
    detail::LineSearch line;
    line.scan(example.rows[0], direction, example.layout, example.scores, example.labels);
    const auto points = breakpoints_of(line);
    REQUIRE(std::ranges::is_sorted(points, {}, &detail::Breakpoint::length));
    for (int g = 0; g < example.layout.groups(); ++g) {
      const auto behind = [&](int label, double length) {
        const double multiplier = direction * length;
        return example.adjusted(g, example.best_label(g, multiplier), multiplier) -
               example.adjusted(g, label, multiplier);
      };
      const auto point = std::ranges::find(points, g, &detail::Breakpoint::group);
      const double length = point == points.end() ? 1e6 : point->length;
      REQUIRE(behind(example.labels[g], length) < 1e-9);
      if (point == points.end()) continue;
      REQUIRE(behind(point->label, length) < 1e-9);
      REQUIRE(behind(example.labels[g], length + 1) - behind(point->label, length + 1) ==
              doctest::Approx(point->relief));
      REQUIRE(point->relief > 0);
      ++seen;
    }
  }
  CHECK(seen > 1000);
}

TEST_CASE("along a row of ones, the crossing is where the dual is least") {
  int seen = 0;
  for (unsigned seed = 0; seed < 3000; ++seed) {
    CAPTURE(seed);
    Random random{seed};
    const OneRow example{random, true};
    const auto [direction, excess] = detail::pull_on(example.rows[0], 0, example.labels);
    if (direction == 0) continue;
    detail::LineSearch line;
    line.scan(example.rows[0], direction, example.layout, example.scores, example.labels);
    const auto dual = [&, sign = direction](double length) { return example.dual(sign * length); };
    if (static_cast<double>(breakpoints_of(line).size()) < excess) {
      REQUIRE(dual(2e6) < dual(1e6));  // No labelling keeps the row, so the dual has no minimum.
      continue;
    }
    const auto [from, to] = line.crossing(excess);
    REQUIRE(dual(std::min(to, 1e3)) == doctest::Approx(dual(from)));
    if (from > 1e-3) REQUIRE(dual(from - 1e-3) > dual(from) + 1e-4);
    if (std::isfinite(to)) REQUIRE(dual(to + 1e-3) > dual(to) + 1e-4);
    ++seen;
  }
  CHECK(seen > 500);
}

}  // namespace
}  // namespace amortix::test
