#include <doctest/doctest.h>

#include "amortix/amortix.h"
#include "tests/support/errors.h"
#include "tests/support/scratch_file.h"

namespace amortix::test {
namespace {

TEST_CASE("a schema and a stream are read through the API") {
  const ScratchFile schema{"schema.json",
                           R"({"labels":["O","A"],"unique":["A"],"no_role":"O","task":"semantic-roles"})"};
  const ScratchFile stream{
      "stream.jsonl",
      R"({"candidates":[{"end":1,"start":0,"scores":[null,1]},{"start":1,"end":2,"scores":[0,5]}]})"};
  const SemanticRoles task{read_semantic_roles_schema(schema.path())};
  const auto problems = read_problems(task, stream.path());
  REQUIRE(problems.size() == 1);
  CHECK(Solver{}.solve(task, problems[0]).roles == std::vector{1, 0});
  CHECK(mentions(error_of([&] { return read_entity_relation_schema(schema.path()); }),
                 "schema.json:1: task: expected entity-relation, but found semantic-roles"));
}

}  // namespace
}  // namespace amortix::test
