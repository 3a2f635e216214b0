#include "oracles/spans.h"

#include <doctest/doctest.h>

#include "tests/support/cases.h"

namespace amortix::test {
namespace {

bool spans_fit(std::span<const detail::Span> spans, std::span<const int> labels, int blank, bool nested) {
  for (std::size_t a = 0; a < spans.size(); ++a) {
    for (std::size_t b = 0; b < spans.size(); ++b) {
      const bool share = a != b && spans[a].start < spans[b].end && spans[b].start < spans[a].end;
      const bool cross = share && spans[a].start < spans[b].start && spans[a].end < spans[b].end;
      if (labels[a] != blank && labels[b] != blank && (nested ? cross : share)) return false;
    }
  }
  return true;
}

TEST_CASE("the span oracle matches brute force, for disjoint and for nested spans") {
  detail::SpanOracle oracle;
  int infeasible = 0;
  for (unsigned seed = 0; seed < 3000; ++seed) {
    CAPTURE(seed);
    Random random{seed};
    const int width = random.between(2, 3), blank = random.between(0, width - 1);
    const bool nested = random.chance(0.5);
    const Style style = std::array{Style::plain, Style::ties, Style::forbidden}.at(seed % 3);
    std::vector<detail::Span> spans(random.between(0, 7));
    std::vector<std::vector<double>> groups;
    std::vector<double> scores;
    for (detail::Span& span : spans) {
      span.start = random.between(0, 5);
      span.end = span.start + random.between(1, 4);
      std::ranges::copy(groups.emplace_back(random.scores(width, style)), std::back_inserter(scores));
    }
    std::vector<int> labels(spans.size());
    oracle.bind(spans, width, blank, nested);
    const detail::Outcome outcome = oracle.maximise({scores}, labels);
    const BruteForce truth{groups, [&](auto given) { return spans_fit(spans, given, blank, nested); }};
    truth.require_exact(outcome.status, labels);
    infeasible += truth.infeasible() ? 1 : 0;
  }
  CHECK(infeasible > 50);
}

TEST_CASE("an answer that the span oracle settled says so") {
  const EntityRelation task{
      {.entity_labels = {"none", "X"}, .no_entity = "none", .overlap = EntityRelation::Overlap::none}};
  EntityRelation::Problem problem;
  problem.add_entity(0, 2, {0, 2});
  problem.add_entity(1, 3, {0, 3});
  const auto answer = Solver{}.solve(task, problem);
  CHECK(answer.entities == std::vector{0, 1});
  CHECK(to_string(answer.by) == std::string_view{"spans"});
}

}  // namespace
}  // namespace amortix::test
