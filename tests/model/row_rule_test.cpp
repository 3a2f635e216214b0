#include <doctest/doctest.h>

#include <cmath>

#include "tests/support/cases.h"

namespace amortix::test {
namespace {

struct WrittenRow {
  std::vector<double> coefficients;
  Limits limits;
};

Model model_of(const std::vector<WrittenRow>& rows, int exponent) {
  ModelBuilder builder;
  for (std::size_t j = 0; j < rows[0].coefficients.size(); ++j)
    builder.add_variable('x' + std::to_string(j), 1e10);
  for (const auto& [coefficients, limits] : rows) {
    std::vector<amortix::Term> terms;
    terms.reserve(coefficients.size());
    for (int j = 0; j < std::ssize(coefficients); ++j)
      terms.push_back({std::ldexp(coefficients[j], exponent), {j}});
    builder.add_row(terms, {std::ldexp(limits.lower, exponent), std::ldexp(limits.upper, exponent)});
    exponent = 0;  // Only the first row is scaled.
  }
  return builder.build();
}

TEST_CASE("scaling a row of small whole numbers by a power of two changes no answer") {
  std::vector<Solver> solvers = every_solver();
  for (unsigned seed = 0; seed < 400; ++seed) {
    CAPTURE(seed);
    Random random{seed};
    const int count = random.between(1, 6);
    std::vector<WrittenRow> rows(random.between(1, 3));
    for (auto& [coefficients, limits] : rows) {
      for (int j = 0; j < count; ++j) coefficients.push_back(random.between(-4, 7));
      limits.upper = random.between(-1, 12);
      if (random.chance(0.4)) limits.lower = limits.upper - random.between(0, 3);
    }
    std::vector<std::vector<double>> groups;
    const std::vector<double> gains = random.scores(count, random.style());
    groups.reserve(gains.size());
    for (const double gain : gains) groups.push_back({0, gain});
    const BruteForce truth{groups, [&](std::span<const int> values) {
                             return std::ranges::all_of(rows, [&](const WrittenRow& row) {
                               double sum = 0;
                               for (int j = 0; j < count; ++j) sum += row.coefficients[j] * values[j];
                               return row.limits.lower <= sum && sum <= row.limits.upper;
                             });
                           }};
    Model::Problem problem;
    problem.set_all(gains);
    for (const int exponent : {-900, random.between(-900, 0), random.between(-40, 47), 47}) {
      const Model model = model_of(rows, exponent);
      for (Solver& solver : solvers) {
        const auto answer = solver.solve(model, problem);
        std::vector<int> values(answer.feasible() ? count : 0);
        for (const Variable one : answer.ones) values[one.index] = 1;
        truth.require_exact(answer.status, values);
      }
    }
  }
}

TEST_CASE("whole coefficients hold exactly and fractions nearly, at every scale") {
  struct Example {
    WrittenRow row;
    int most_ones;  // It is −1 if the row cannot hold.
  };
  constexpr double kThird = 0.3333333333;
  const std::vector<Example> examples{{{{1, 1}, {.upper = 1.999999999}}, 1},
                                      {{{1, 1}, {.lower = 2.000000001}}, -1},
                                      {{{1, 1}, {1.999999999, 1.999999999}}, -1},
                                      {{{2.5, 0.5}, {.upper = 2.9999999999}}, 1},
                                      {{{1, 1}, {.upper = -1e-30}}, -1},
                                      {{{0.1, 0.2}, {.upper = 0.3}}, 2},
                                      {{{0.1, 0.2}, {.upper = 0.29999999}}, 1},
                                      {{{kThird, kThird, kThird}, {1, 1}}, 3},
                                      {{{0.33333333, 0.33333333, 0.33333333}, {1, 1}}, -1},
                                      {{{1, 1e-30, 1e-30}, {.upper = 1e-30}}, 1}};
  for (const auto& [row, most_ones] : examples) {
    for (const int exponent : {-900, -60, -1, 0, 10, 30}) {
      CAPTURE(exponent);
      const double upper = row.limits.upper;
      CAPTURE(upper);
      for (Solver& solver : every_solver()) {
        const auto answer = solver.solve(model_of({row}, exponent), {});
        CHECK(answer.status == (most_ones < 0 ? Status::infeasible : Status::optimal));
        CHECK(std::ssize(answer.ones) == std::max(most_ones, 0));
      }
    }
  }
}

TEST_CASE("a tiny coefficient beside a large one gives no false infeasibility") {
  for (Solver& solver : every_solver())
    CHECK(solver.solve(model_of({{{1, 1e-300, 1e-300}, {.upper = 1e-300}}}, 0), {}).score == 1e10);
}

TEST_CASE("a problem's own rows are judged by the same rule") {
  const Sequence task{{.tags = {"O", "X"}}};
  for (const auto& [coefficient, limit] : {std::pair{1.0, 1.999999999}, {1e-300, 1e-300}}) {
    Sequence::Problem problem;
    problem.add_tokens(2, {0.0, 1e10, 0.0, 2e10});
    problem.add_row({{coefficient, problem.tag_is(0, 1)}, {coefficient, problem.tag_is(1, 1)}},
                    {.upper = limit});
    for (Solver& solver : every_solver()) CHECK(solver.solve(task, problem).score == 2e10);
  }
}

}  // namespace
}  // namespace amortix::test
