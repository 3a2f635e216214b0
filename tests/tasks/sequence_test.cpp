#include <doctest/doctest.h>

#include <cmath>

#include "tests/support/cases.h"
#include "tests/support/errors.h"

namespace amortix::test {
namespace {

/// The totals of all feasible paths, best first.
std::vector<double> all_totals(const SequenceCase& example, const Sequence::Schema& schema) {
  std::vector<double> totals;
  std::vector<int> path;
  const auto extend = [&](const auto& self, double total) -> void {
    if (path.size() == example.scores.size()) {
      if (total != kForbidden && example.feasible(path)) totals.push_back(total);
      return;
    }
    for (int tag = 0; tag < std::ssize(schema.tags); ++tag) {
      const double step =
          example.scores[path.size()][tag] +
          (path.empty() ? schema.start_transitions[tag] : schema.transitions[path.back()][tag]) +
          (path.size() + 1 == example.scores.size() ? schema.end_transitions[tag] : 0);
      path.push_back(tag);
      self(self, total + step);
      path.pop_back();
    }
  };
  extend(extend, 0);
  std::ranges::sort(totals, std::greater{});
  return totals;
}

TEST_CASE("with transition scores, every split and oracle finds brute force's best paths") {
  std::vector<Solver> solvers = every_solver();
  for (unsigned seed = 0; seed < 300; ++seed) {
    CAPTURE(seed);
    Random random{seed};
    SequenceCase example{random, 4, seed % 3 == 0};
    const Style style = std::array{Style::plain, Style::ties, Style::forbidden, Style::masked}.at(seed % 4);
    Sequence::Schema schema = example.task.schema();
    schema.transitions.assign(schema.tags.size(), std::vector<double>(schema.tags.size()));
    rescore(schema.transitions, random, style);
    rescore(example.scores, random, style);
    schema.start_transitions = random.scores(static_cast<int>(schema.tags.size()), style);
    schema.end_transitions = random.scores(static_cast<int>(schema.tags.size()), style);
    const Sequence task{schema};
    const std::vector<double> totals = all_totals(example, schema);
    const auto single = solvers[0].solve(task, example.problem());
    REQUIRE(single.status == (totals.empty() ? Status::infeasible : Status::optimal));
    if (!totals.empty()) {
      REQUIRE(example.feasible(example.labels(single)));
      REQUIRE(std::abs(single.score - totals[0]) <= 2e-9 * (1 + std::abs(totals[0])));
    }
    for (Solver& solver : solvers) {
      const auto best = solver.solve_best(task, example.problem(), 3);
      REQUIRE(best.size() == std::clamp<std::size_t>(totals.size(), 1, 3));
      REQUIRE(best[0].status == (totals.empty() ? Status::infeasible : Status::optimal));
      for (std::size_t rank = 0; rank < std::min(best.size(), totals.size()); ++rank) {
        REQUIRE(example.feasible(example.labels(best[rank])));
        REQUIRE(check(task, example.problem(), best[rank]).empty());
        REQUIRE(std::abs(best[rank].score - totals[rank]) <= 2e-9 * (1 + std::abs(totals[rank])));
      }
    }
  }
}

TEST_CASE("a sequence's explanation is in its own tags, against the best unconstrained path") {
  const Sequence task{{.tags = {"O", "B-X", "I-X"},
                       .scheme = Sequence::Scheme::bio,
                       .transitions = {{0, 0, 2}, {0, 0, 0}, {0, 0, 0}}}};
  Sequence::Problem problem;
  problem.add_token({1, 0, 0});
  problem.add_token({1, 0, 0});
  const auto answer = Solver{}.solve(task, problem);
  CHECK(answer.tags == std::vector{0, 0});
  CHECK(answer.by == By::viterbi);
  const Explanation why = explain(task, problem, answer);
  CHECK(why.broken == std::vector<std::string>{"scheme: token 1 is I-X only if token 0 is B-X or I-X"});
  CHECK(why.cost == 1);
}

TEST_CASE("counts that a long sentence cannot meet are refuted in few steps") {
  const Sequence task{{.tags = {"O", "B-X", "I-X", "E-X", "S-X"},
                       .scheme = Sequence::Scheme::bioes,
                       .at_most = {{"E-X", 2}},
                       .at_least = {{"B-X", 3}}}};
  Random random{1};
  Sequence::Problem problem;
  for (int t = 0; t < 200; ++t) problem.add_token(random.scores(5, Style::plain));
  Solver solver;
  CHECK(solver.solve(task, problem).status == Status::infeasible);
  CHECK(solver.statistics().subgradient_steps < 1000);
}

TEST_CASE("an inconsistent sequence schema is refused with its key") {
  const auto refusal = [](const Sequence::Schema& schema) {
    return error_of([&] { return Sequence{schema}; });
  };
  CHECK(mentions(refusal({{"O", "B-X", "E-X"}, Sequence::Scheme::bio}),
                 R"(scheme: the tag "E-X" does not belong)"));
  CHECK(mentions(refusal({{"NOUN", "VERB"}, Sequence::Scheme::bio}), "scheme: no tag has a prefix"));
  CHECK(mentions(refusal({.tags = {"A", "Z"}, .transitions = {{0, 0}, {0}}}),
                 "transitions[1]: expected 2 scores"));
  CHECK(mentions(refusal({.tags = {"A"}, .at_most = {{"Z", 1}}}), R"(at_most.Z: unknown label "Z")"));
  CHECK(mentions(refusal({.tags = {"A"}, .at_least = {{"A", -1}}}), "at_least.A: the count -1 is negative"));
}

}  // namespace
}  // namespace amortix::test
