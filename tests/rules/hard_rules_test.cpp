// tests/cli/test_random_rules.py holds the language's meaning against brute force, on problems that are too
// small for an index or for a pass over changes. These problems are large enough for both.
#include <doctest/doctest.h>

#include <set>

#include "amortix/amortix.h"
#include "model/preset.h"
#include "model/row_pool.h"
#include "tests/support/errors.h"
#include "tests/support/random.h"

namespace amortix::test {
namespace {

constexpr std::string_view kDeclarations = R"(
one kind(item) of "a", "b", "c"
one link(from, to) of "none", "x", "y"
any tag(item) of "a", "b", "x"
flag near(one, other) symmetric
given size(item, weight)
given next(label, other) = ("a", "b"), ("b", "c"), ("x", "a"), ("b", "x")
given turns(label, other) = ("x", "y")
given capped(label, other) = ("a", 1), ("b", 1), ("c", 1), ("c", 2)
)";

constexpr std::array kRuleTexts{
    R"(link(a, b, "x") -> kind(a, "a") & not tag(b, "b"))",
    R"(link(a, b, r) & link(b, c, r) & r != "none" & listed link(a, c) -> link(a, c, r))",
    R"(listed link(a, b) & listed link(b, c) & a < c -> link(a, b, "none") | link(b, c, "none"))",
    R"(near(a, b) & near(b, c) & a != c -> near(a, c))",
    R"(tag(i, l) & next(l, m) -> tag(i, m) | kind(i, m))",
    R"(kind(a, "b") & not link(a, _, "y") -> exists(b: near(b, a) & size(b, w) & w > 1))",
    R"(listed kind(a) -> count(b: link(a, b, "x")) <= 1)",
    R"(tag(a, "a") -> count(b: listed link(a, b) & not near(a, b)) = 3)",
    R"(kind(a, "c") -> sum(w for b: near(a, b) & size(b, w)) >= 1.5)",
    R"(link(_, b, l) & tag(c, l) & b = c -> not near(b, _))",
    R"(listed tag(a) & not tag(a, _) -> exists(b, l: link(b, a, l) & turns(l, _)))",
    R"(capped(l, _) -> count(i: kind(i, l)) <= 5)"};

Rules::Problem random_rules_problem(Random& random, int items) {
  Rules::Problem problem;
  for (const int a : random.permutation(items)) {
    problem.add("kind", {a}, {0, 0, 0});
    if (random.chance(0.9)) problem.add("tag", {a}, {0, 0, 0});
    problem.add("size", {a, random.between(1, 5) / 2.0});
    for (int b = 0; b < items; ++b) {
      if (random.chance(0.4)) problem.add("link", {a, b}, {0, 0, 0});
      if (a <= b && random.chance(0.4)) problem.add("near", {b, a}, {0});
    }
  }
  return problem;
}

std::set<std::string> violated_names(const detail::Instance& instance, const detail::RowPool& pool,
                                     detail::Labels labels) {
  std::set<std::string> names;
  for (int r = 0; r < pool.size(); ++r) {
    if (!pool[r].holds(labels)) names.insert(instance.describe(pool.id(r)));
  }
  return names;
}

TEST_CASE("as a labelling changes, the joins find exactly the listed rows that it violates") {
  for (const char* const rule : kRuleTexts) {
    CAPTURE(std::string{rule});
    const Rules task{std::string{kDeclarations} + rule};
    detail::Instance instance;
    std::size_t violations = 0;
    for (unsigned seed = 0; seed < 6; ++seed) {
      Random random{seed};
      const Rules::Problem problem = random_rules_problem(random, random.between(3, 22));
      const detail::Layout& layout = detail::load(detail::Access::refer(task, problem), instance).layout;
      detail::RowPool all, found;
      all.reset(instance);
      all.add_all(1);
      std::vector<int> labels(layout.groups());
      for (int step = 0; step < 40; ++step) {
        for (int changes = step % 10 == 5 ? layout.groups() / 3 : random.between(0, 3); changes > 0;
             --changes) {
          const int group = random.between(0, layout.groups() - 1);
          labels[group] = random.between(0, layout.size(group) - 1);
        }
        found.reset(instance);
        const std::set<std::string> expected = violated_names(instance, all, labels);
        REQUIRE(found.separate(labels) == expected.empty());
        REQUIRE(violated_names(instance, found, labels) == expected);
        violations += expected.size();
      }
    }
    CHECK(violations > 0);
  }
}

TEST_CASE("a problem is built by name, and its answer is read by predicate") {
  const Rules task{R"(
      given rivals(a, b) symmetric
      any invited(guest) of "lunch", 2
      one table(guest) of "window", "door"
      "apart": rivals(a, b) & table(a, t) -> not table(b, t))"};
  Rules::Problem problem;
  problem.add("table", {"Ada"}, {2, 1});
  CHECK(problem.add("table", {std::string{"Bo"}}, {3, 0}) == 1);
  problem.add("rivals", {"Bo", "Ada"});
  problem.add_items("invited", 2, {1, -1, -1, 1});
  Solver solver;
  Rules::Answer answer = solver.solve(task, problem);
  CHECK(answer.score == 6);
  CHECK(answer.labels.at(task.predicate("table")) == std::vector{1, 0});
  CHECK(answer.labels.at(task.predicate("invited")) == std::vector{1, 0, 0, 1});
  CHECK(task.labels(0)[1] == "2");

  answer.labels[1] = {0, 0};
  CHECK(check(task, problem, answer).at(0).starts_with("apart: a = "));
  problem.add_row({{1, Rules::Problem::has(task.predicate("table"), 0, 1)}}, {.upper = 0});
  CHECK(solver.solve(task, problem).score == 4);

  problem.add("tables", {1}, {0, 0});
  CHECK(error_of([&] { return solver.solve(task, problem); }) ==
        "unknown predicate tables; did you mean table?");
  CHECK(mentions(error_of([&] {
                   return problem.add("table", {1, 2}, {0, 0});
                 }),
                 "as the earlier tuples have"));
}

TEST_CASE("a problem that was refused leaves nothing behind for the next with the same tuples") {
  const Rules task{"flag p(x)\ngiven price(x, c)\ncost c: p(x) & price(x, c) -> false"};
  Rules::Problem problem;
  problem.add("p", {0}, {1});
  problem.add("price", {0, -1});
  Solver solver;
  for (int repeat = 0; repeat < 2; ++repeat)
    CHECK(mentions(error_of([&] { return solver.solve(task, problem); }), "expected a cost of 0 or more"));
}

TEST_CASE("a gold answer that breaks a soft rule is feasible, and training weighs its cost") {
  const Rules task{"flag p(x)\nflag q(x)\none r(x) of 1, 2\ncost 0.25: p(x) -> q(x)"};
  Examples examples;
  for (const bool on : {false, true}) {
    Rules::Problem problem;
    problem.add_items("p", 1, {0});
    problem.add_items("q", 1, {0});
    problem.add_items("r", 1, {0, 0});
    const std::vector<Features> features(3, {Feature{on ? "on" : "off"}});
    CHECK(examples.add(task, problem, features, {{}, {{on ? 1 : 0}, {0}, {on ? 1 : 0}}}).empty());
  }
  const Training training = train(examples, {.c = 10});
  const Features on{Feature{"on"}};
  CHECK(training.converged);
  CHECK(training.weights.scores(on, 0).at(0) > 1);  // The margin of 1 has to hold after the cost is paid.
  CHECK(training.weights.scores(on, 1).at(0) < -1);
  CHECK(training.weights.scores(on, 2).at(1) > training.weights.scores(on, 2).at(0));
}

}  // namespace
}  // namespace amortix::test
