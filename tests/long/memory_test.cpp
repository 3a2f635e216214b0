#include <doctest/doctest.h>
#include <sys/resource.h>

#include "amortix/amortix.h"

namespace amortix::test {
namespace {

constexpr int kProblems = 10'000'000;

double peak_mebibytes() {
  rusage usage{};
  ::getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) / 1024;
}

TEST_CASE("memory is flat over ten million problems that each have a structure of their own") {
  const Sequence task{{.tags = {"a", "b"}}};
  // The engine seldom needs a class, and would take most of the run to fill the default memory.
  constexpr std::size_t kMemory = 4U << 20U;
  Solver engine{{.cache_memory = kMemory}};
  Solver tables{{.split = Split::whole, .reuse = {{Condition::dominance}}, .cache_memory = kMemory}};
  Solver glpk{{.oracle = BaseSolver::glpk, .cache_memory = kMemory}};
  Sequence::Problem problem;
  double early = 0;
  int wrong = 0;
  for (int i = 0; i < kProblems; ++i) {
    problem.clear();
    problem.add_tokens(2, {0, 2, 0, 1});
    problem.add_row({{i + 1.0, Sequence::Problem::tag_is(0, 1)}, {1, Sequence::Problem::tag_is(1, 1)}},
                    {.upper = i + 1.0});
    for (Solver* solver : {&engine, &tables, &glpk}) wrong += solver->solve(task, problem).score == 2 ? 0 : 1;
    if (i == kProblems / 10) early = peak_mebibytes();
  }
  MESSAGE("peak MiB after a tenth: ", early, "; at the end: ", peak_mebibytes());
  CHECK(wrong == 0);
  CHECK(peak_mebibytes() < 1.1 * early);
}

}  // namespace
}  // namespace amortix::test
