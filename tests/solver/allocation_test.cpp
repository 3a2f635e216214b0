#include <doctest/doctest.h>

#include <cstdlib>
#include <new>

#include "tests/support/cases.h"

// The sanitizers bring allocation functions of their own.
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)

namespace {

thread_local std::int64_t allocations = 0;
thread_local std::size_t allocated_bytes = 0;

}  // namespace

[[gnu::noinline]] void* operator new(std::size_t size) {
  ++allocations;
  allocated_bytes += size;
  if (void* memory = std::malloc(size)) return memory;
  throw std::bad_alloc{};
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }

namespace amortix::test {
namespace {

TEST_CASE_TEMPLATE("a batch allocates nothing in the steady state", Case, EVERY_TASK) {
  std::int64_t conflicts = 0;
  for (unsigned seed = 0; seed < 30; ++seed) {
    CAPTURE(seed);
    Random random{seed};
    auto example = sized_case<Case>(random, Size::small);
    std::vector<decltype(example.problem())> problems(20);
    for (auto& problem : problems) {
      rescore_case(example, random, Style::plain);
      problem = example.problem();
      if constexpr (std::same_as<Case, SemanticRolesCase>) {
        if (problem.candidates() > 0)
          problem.add_row({{1, problem.role_is(0, 0)}}, {.upper = 0},
                          "a name that is too long to be kept inside a string");
      }
    }
    Solver solver;
    std::vector<decltype(example.answer({}))> answers;
    const std::int64_t cold = allocations;
    for (int round = 0; round < 2; ++round) solver.solve(example.task, problems, answers);
    REQUIRE(allocations > cold);
    if (!solver.statistics().caches.empty()) continue;  // the last resort writes a structure

    const std::int64_t before = allocations;
    solver.solve(example.task, problems, answers);
    const std::int64_t made = allocations - before;
    REQUIRE(made == 0);
    conflicts += solver.statistics().changed;
  }
  CHECK(conflicts > 100);
}

template <class Task>
Statistics expect_no_allocation(const Task& task, const std::vector<typename Task::Problem>& problems,
                                Solver solver) {
  std::vector<typename Task::Answer> answers;
  for (int round = 0; round < 20; ++round) solver.solve(task, problems, answers);
  const std::int64_t before = allocations;
  solver.solve(task, problems, answers);
  const std::int64_t made = allocations - before;
  CHECK(made == 0);
  return solver.statistics();
}

TEST_CASE("a batch of a rules task allocates nothing in the steady state") {
  const Rules task{R"(
one order(a, b) of "before", "after", "same"
order(a, b, r) & order(b, c, r) -> order(a, c, r)
listed order(a, _) -> count(b: order(a, b, "same")) <= 1)"};
  Random random{1};
  for (const bool one_class : {false, true}) {
    std::vector<Rules::Problem> problems(100);
    for (int k = 0; Rules::Problem & problem : problems) {
      const int items = one_class ? 5 : 2 + k++ % 3;
      for (int b = 0; b < items; ++b) {
        for (int a = 0; a < b; ++a)
          problem.add("order", {a, b}, {random.uniform(), random.uniform(), random.uniform()});
      }
    }
    CHECK(expect_no_allocation(task, problems, Solver{}).changed > 100);
  }
}

TEST_CASE("a batch on a diagram allocates nothing in the steady state") {
  constexpr int kItems = 20;
  ModelBuilder builder;
  std::vector<Term> weights;
  weights.reserve(kItems);
  for (int j = 0; j < kItems; ++j) weights.push_back({2.0 + j % 7, builder.add_variable(std::to_string(j))});
  builder.add_row(weights, {.upper = 30});
  Random random{1};
  std::vector<Model::Problem> problems(101);
  for (Model::Problem& problem : problems) {
    for (const Term& own : weights) problem.set(own.variable, random.uniform());
  }
  CHECK(expect_no_allocation(builder.build(), problems, Solver{}).by.at(By::diagram) > 1000);
}

TEST_CASE("a small class takes no more memory after a large problem") {
  const SemanticRoles task{{.labels = {"O", "A"}, .no_role = "O"}};
  Solver solver{{.split = Split::whole}};
  const auto bytes_for = [&](int candidates) {
    SemanticRoles::Problem problem;
    for (int i = 0; i < candidates; ++i) problem.add_candidate(i, i + 1, {0, 1});
    const std::size_t before = allocated_bytes;
    REQUIRE(solver.solve(task, problem).score == candidates);
    return allocated_bytes - before;
  };
  bytes_for(50'000);
  CHECK(bytes_for(3) < 50'000);
}

}  // namespace
}  // namespace amortix::test
#endif
