#include <doctest/doctest.h>

#include <array>
#include <cmath>

#include "tests/support/cases.h"
#include "tests/support/errors.h"

namespace amortix::test {
namespace {

const EntityRelation& marriages() {
  static const EntityRelation task{{.entity_labels = {"per", "loc", "org"},
                                    .relation_labels = {"spouse", "born_in", "located_at", "none"},
                                    .no_relation = "none",
                                    .signatures = {{"spouse", {"per"}, {"per"}}},
                                    .one_direction = true,
                                    .scores = ScoreKind::additive}};
  return task;
}

EntityRelation::Problem couple(Scores elizabeth) {
  EntityRelation::Problem problem;
  problem.add_entity({0.5, 0.3, 0.2});
  problem.add_entity(elizabeth);
  problem.add_relation(0, 1, {0.7, 0.1, 0.1, 0.1});
  return problem;
}

TEST_CASE("Dole's wife, Elizabeth, scores 1.8") {
  for (Solver& solver : every_solver()) {
    const auto answer = solver.solve(marriages(), couple({0.6, 0.1, 0.3}));
    CHECK(answer.status == Status::optimal);
    CHECK(answer.score == doctest::Approx{1.8});
    CHECK(answer.entities == std::vector{0, 0});
    CHECK(answer.relations == std::vector{0});
  }
}

TEST_CASE("a confident relation overrules an entity's best type, in floats too") {
  const auto answer = Solver{}.solve(marriages(), couple(std::array{0.25F, 0.5F, 0.125F}));
  CHECK(answer.entities == std::vector{0, 0});
  CHECK(answer.score == doctest::Approx{1.45});
  CHECK(answer.by == By::dual);
}

TEST_CASE("a sentence without entities is an ordinary problem") {
  for (Solver& solver : every_solver()) {
    const auto answer = solver.solve(marriages(), EntityRelation::Problem{});
    CHECK(answer.status == Status::optimal);
    CHECK(answer.score == 0);
  }
}

TEST_CASE("the checker names each broken constraint of a sentence") {
  auto problem = couple({0.6, kForbidden, 0.3});
  problem.add_relation(1, 0, {0, 0, 0, 0});
  const std::vector<std::string> expected{"forbidden: entity 1 may not be loc",
                                          "signature: spouse from entity 0 to 1 needs entity 1 to be per",
                                          "one_direction: entities 0 and 1 may be related one way only"};
  CHECK(check(marriages(), problem, {{}, {0, 1}, {0, 1}}) == expected);
  CHECK(mentions(error_of([&] { return check(marriages(), problem, {{}, {0, 3}, {0, 1}}); }), "no label 3"));
  CHECK(mentions(error_of([&] { return check(marriages(), problem, {{}, {0}, {0, 0, 1}}); }), "1 entities"));
}

TEST_CASE("a row of the user's own is kept, checked and explained by its name") {
  using Problem = EntityRelation::Problem;
  Problem problem = couple({0.6, 0.1, 0.3});
  problem.add_relation(0, problem.add_entity({0.9, 0, 0}), {0.5, 0, 0, 0.3});
  problem.add_row({{1, Problem::relation_is(0, 0)}, {1, Problem::relation_is(1, 0)}}, {.upper = 1},
                  "one spouse");
  const auto answer = Solver{}.solve(marriages(), problem);
  CHECK(answer.relations == std::vector{0, 3});
  const Explanation why = explain(marriages(), problem, answer);
  CHECK(why.broken == std::vector<std::string>{"one spouse"});
  CHECK(why.cost == doctest::Approx{0.2});
  CHECK(check(marriages(), problem, {{}, {0, 0, 0}, {0, 0}}) == why.broken);

  problem.add_row({{1, Problem::entity_is(3, 0)}}, {.upper = 0});
  CHECK(mentions(error_of([&] { return Solver{}.solve(marriages(), problem); }),
                 "row 2: the index 3 is out of range"));
}

TEST_CASE("a cleared problem forgets the indices of its pairs") {
  auto problem = couple({0, 0, 0});
  problem.add_relation(7, 0, {0, 0, 0, 0});
  problem.clear();
  for (int entity = 0; entity < 2; ++entity) problem.add_entity({1, 0, 0});
  problem.add_relation(1, 0, {1, 0, 0, 0});
  CHECK(Solver{}.solve(marriages(), problem).score == 3);
}

TEST_CASE("a malformed sentence is refused with its field, and the solver goes on") {
  Solver solver;
  const auto refusal = [&](int head, int tail, Scores scores) {
    return error_of([&] {
      auto problem = couple({0, 0, 0});
      problem.add_relation(head, tail, scores);
      return solver.solve(marriages(), problem);
    });
  };
  CHECK(
      mentions(refusal(0, 1, {0, 0, 0, 0}), "relations[1]: the pair with head 0 and tail 1 is listed twice"));
  CHECK(mentions(refusal(1, 2, {0, 0, 0, 0}), "relations[1].tail: the index 2 is out of range"));
  CHECK(mentions(refusal(-1, 0, {0, 0, 0, 0}), "relations[1].head: the index -1"));
  CHECK(mentions(refusal(std::numeric_limits<int>::min(), -1, {0, 0, 0, 0}),
                 "relations[1].head: the index -2"));
  CHECK(mentions(refusal(1, 0, {0, 0}), "relations[1].scores: expected 4 scores"));
  CHECK(mentions(refusal(1, 0, {0, std::nan(""), 0, 0}), "relations[1].scores[1]: NaN"));
  CHECK(solver.solve(marriages(), couple({0.6, 0.1, 0.3})).score == doctest::Approx{1.8});
}

TEST_CASE("an inconsistent entity-relation schema is refused with its key") {
  const auto refusal = [](const EntityRelation::Schema& schema) {
    return error_of([&] { return EntityRelation{schema}; });
  };
  CHECK(mentions(refusal({{"A", "A"}}), R"(entity_labels[1]: the label "A" stands twice)"));
  CHECK(mentions(refusal({{"A"}, {"R"}, "None"}), R"(no_relation: unknown label "None")"));
  CHECK(mentions(refusal({{"A"}, {"R"}, "", {{"R", {"A"}, {"B"}}}}),
                 R"(signatures.R.tail: unknown label "B")"));
  CHECK(mentions(refusal({{"A"}, {"R"}, "", {}, true}), "one_direction: needs no_relation"));
}

}  // namespace
}  // namespace amortix::test
