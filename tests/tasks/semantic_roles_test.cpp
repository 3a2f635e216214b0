#include <doctest/doctest.h>

#include "tests/support/cases.h"
#include "tests/support/errors.h"

namespace amortix::test {
namespace {

const SemanticRoles& roles() {
  static const SemanticRoles task{{.labels = {"O", "A", "R-A", "C-A"},
                                   .no_role = "O",
                                   .unique = {"A"},
                                   .references = {{"R-A", "A"}},
                                   .continuations = {{"C-A", "A"}}}};
  return task;
}

TEST_CASE("a continuation follows its role, whatever the order of the candidates") {
  SemanticRoles::Problem problem;
  problem.add_candidate(2, 4, {0, 3, 0, 2});
  problem.add_candidate(0, 2, {0, 2, 0, 9});
  const auto answer = Solver{}.solve(roles(), problem);
  CHECK(answer.roles == std::vector{3, 1});
  CHECK(answer.score == 4);
}

TEST_CASE("the checker names each broken constraint of a predicate") {
  SemanticRoles::Problem problem;
  problem.add_candidate(0, 3, {0, 0, 0, 0});
  problem.add_candidate(2, 4, {0, 0, 0, 0});
  using Names = std::vector<std::string>;
  CHECK(
      check(roles(), problem, {{}, {1, 1}}) ==
      Names{"overlap: only one span that covers token 2 may have a role", "unique: only one span may be A"});
  CHECK(check(roles(), problem, {{}, {2, 0}}) ==
        Names{"reference: R-A on candidate 0 needs another span to be A"});
  CHECK(check(roles(), problem, {{}, {0, 3}}) ==
        Names{"continuation: C-A on candidate 1 needs an earlier span to be A"});
}

TEST_CASE("an empty or reversed span is refused with a hint") {
  SemanticRoles::Problem problem;
  CHECK(mentions(error_of([&] { problem.add_candidate(3, 3, {0}); }), "is empty; end is exclusive"));
  CHECK(mentions(error_of([&] { problem.add_candidate(3, 1, {0}); }), "is reversed"));
  CHECK(problem.candidates() == 0);
}

}  // namespace
}  // namespace amortix::test
