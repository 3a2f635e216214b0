#include <doctest/doctest.h>
#include <glpk.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <thread>
#include <utility>

#include "amortix/amortix.h"
#include "backend/glpk.h"
#include "model/row_rule.h"
#include "oracles/one_of.h"
#include "tests/support/brute_force.h"
#include "tests/support/compiled.h"
#include "tests/support/random.h"

namespace amortix::detail {
namespace {

using namespace test;

TEST_CASE_TEMPLATE("an oracle matches brute force at any scale", Base, OneOfOracle, CompiledOracle,
                   GlpkOracle) {
  for (unsigned seed = 0; seed < 1000; ++seed) {
    CAPTURE(seed);
    Random random{seed};
    const auto structure = std::make_shared<Structure>(random.structure());
    if (std::is_same_v<Base, OneOfOracle>) structure->rows.clear();
    Base oracle{structure};
    std::vector<int> labels(structure->layout.groups());
    std::vector<int> incumbent;
    for (int style = 0; style < kStyles; ++style) {
      const auto scores = random.scores(structure->layout.variables(), static_cast<Style>(style));
      if (static_cast<Style>(style) == Style::forbidden || random.chance(0.5)) incumbent.clear();
      const Outcome outcome = oracle.maximise({scores, incumbent}, labels);
      BruteForce{*structure, scores}.require_exact(outcome.status, labels);
      if (outcome.feasible()) incumbent = labels;
    }
  }
}

TEST_CASE_TEMPLATE("an oracle finds the runner-up", Base, OneOfOracle, CompiledOracle, GlpkOracle) {
  for (unsigned seed = 0; seed < 500; ++seed) {
    CAPTURE(seed);
    Random random{seed};
    const auto structure = std::make_shared<Structure>(random.structure());
    if (std::is_same_v<Base, OneOfOracle>) structure->rows.clear();
    Base oracle{structure};
    const auto scores = random.scores(structure->layout.variables(), random.style());
    const BruteForce truth{*structure, scores};
    std::vector<int> first(structure->layout.groups());
    std::vector<int> second = first;
    if (!oracle.maximise({scores}, first).feasible()) continue;
    REQUIRE(oracle.maximise({.scores = scores, .excluded = first}, second).feasible() ==
            (truth.losses().size() > 1));
    if (truth.losses().size() == 1) continue;
    REQUIRE(first != second);
    REQUIRE(truth.loss(second) <= truth.losses()[1] * (1 + 2e-9));
  }
}

/// Knapsacks, covers and equations over binaries, with coefficients from `low` to `high` in size.
/// If those are equal, the coefficients differ in their last digit.
std::shared_ptr<Structure> knapsacks(Random& random, double low, double high) {
  auto structure = std::make_shared<Structure>();
  const int count = random.between(5, 10);
  structure->layout.add(count, 2);
  const std::vector<int> witness = random.permutation(count);
  for (int rows = random.between(1, 4); rows > 0; --rows) {
    double reachable = 0;
    Rows given;
    for (int g = 0; g < count; ++g) {
      if (random.chance(0.3)) continue;
      const double size =
          low == high ? low + random.between(0, 9) : low * std::pow(high / low, random.uniform());
      const double coefficient = (random.chance(0.3) ? -1 : 1) * (low < 1 ? size : std::round(size));
      given.add(g, 1, coefficient);
      reachable += witness[g] % 2 == 0 ? coefficient : 0;
    }
    const int sense = random.between(0, 4);
    given.close(sense < 3 ? -kInfinity : reachable, sense == 3 ? kInfinity : reachable);
    append_judged(given[0], structure->rows);
  }
  return structure;
}

TEST_CASE("GLPK claims nothing false on coefficients that are tiny, huge, far apart or close") {
  for (const auto& range : {std::pair{1.0, 30.0},
                            {1e-10, 1e-8},
                            {0.01, 100.0},
                            {1e8, 1e10},
                            {1.0, 1e5},
                            {1.0, 1e7},
                            {1.0, 1e12},
                            {1e4, 1e4},
                            {1e5, 1e5},
                            {9e5, 9e5},
                            {1e8, 1e8}}) {
    int found = 0;
    for (unsigned seed = 0; seed < 400; ++seed) {
      Random random{seed};
      const auto structure = knapsacks(random, range.first, range.second);
      const auto scores = random.scores(structure->layout.variables(), Style::plain);
      std::vector<int> labels(structure->layout.groups());
      const Outcome outcome = GlpkOracle{structure}.maximise({scores}, labels);
      const BruteForce truth{*structure, scores};
      if (is_proven(outcome.status)) truth.require_exact(outcome.status, labels);
      if (range.first == 1 && range.second == 30) REQUIRE(is_proven(outcome.status));
      if (!outcome.feasible()) continue;
      REQUIRE((structure->allows(labels) && -outcome.bound <= truth.losses()[0]));
      found += truth.loss(labels) == truth.losses()[0] ? 1 : 0;
    }
    CHECK(found > 300);
  }
}

TEST_CASE("GLPK finds the one solution of two nearly parallel equations, and its proof is not taken") {
  const auto structure = std::make_shared<Structure>();
  structure->layout.add(8, 2);
  const auto equation = [&](const std::vector<double>& coefficients, double value) {
    for (int g = 0; g < 8; ++g) structure->rows.add(g, 1, coefficients[g]);
    structure->rows.close(value, value);
  };
  equation({0, 90004, 90000, 0, 90009, 90003, 90005, 90004}, 270014);
  equation({90003, 90000, 90005, 90006, -90005, 0, 90001, -90004}, 180007);
  for (unsigned seed = 0; seed < 200; ++seed) {
    const auto scores = Random{seed}.scores(16, Style::plain);
    const BruteForce truth{*structure, scores};
    std::vector<int> labels(8);
    const Outcome outcome = GlpkOracle{structure}.maximise({scores}, labels);
    REQUIRE((outcome.feasible() && truth.loss(labels) == truth.losses()[0]));
    REQUIRE((outcome.status == Status::bounded || truth.losses()[0] == 0));
  }
}

/// x + y <= big z, where x and y each gain 1 and z costs 1.5.
std::shared_ptr<Structure> fixed_charge(double big) {
  auto structure = std::make_shared<Structure>();
  structure->layout.add(3, 2);
  structure->rows.add(0, 1, 1);
  structure->rows.add(1, 1, 1);
  structure->rows.add(2, 1, -big);
  structure->rows.close_at_most(0);
  return structure;
}

std::vector<int> solve_fixed_charge(GlpkOracle& oracle) {
  const std::vector<double> scores{0, 1, 0, 1, 0, -1.5};
  std::vector<int> labels(3);
  if (!oracle.maximise({scores}, labels).feasible()) return {};
  return labels;
}

TEST_CASE("a big-M row does not leak through GLPK's tolerances") {
  for (const double big : {2.0, 1e5, 1e7, 1e10}) {
    GlpkOracle oracle{fixed_charge(big)};
    CHECK(solve_fixed_charge(oracle) == std::vector{1, 1, 1});
  }
}

TEST_CASE("a GLPK oracle moves between threads, and may end in another") {
  auto oracle = std::make_unique<GlpkOracle>(fixed_charge(2));
  CHECK(solve_fixed_charge(*oracle) == std::vector{1, 1, 1});
  std::thread{[&] {
    CHECK(solve_fixed_charge(*oracle) == std::vector{1, 1, 1});
    oracle.reset();
  }}.join();
}

TEST_CASE("a host that uses GLPK keeps its settings, and may free its environment") {
  GlpkOracle oracle{fixed_charge(2)};
  glp_term_out(GLP_ON);
  CHECK(solve_fixed_charge(oracle) == std::vector{1, 1, 1});
  CHECK(glp_term_out(GLP_ON) == GLP_ON);
  glp_free_env();
  CHECK(solve_fixed_charge(oracle) == std::vector{1, 1, 1});
}

TEST_CASE("where no chunk can end on a token, Viterbi still finds the best way through it") {
  const Sequence task{{.tags = {"B-X", "I-X", "E-X"}, .scheme = Sequence::Scheme::bioes}};
  Sequence::Problem problem;
  problem.add_token({1, 2, 0});
  problem.add_token({0, 0, 1});
  const auto answer = Solver{}.solve(task, problem);
  CHECK(answer.tags == std::vector{0, 2});
  CHECK(answer.by == By::viterbi);
}

TEST_CASE("a long chain without transitions gets the score of the textbook's Viterbi") {
  const std::vector<std::string> tags{"I-X", "O", "B-X", "B-Y", "I-Y", "I-Z", "B-Z"};
  for (unsigned seed = 0; seed < 2000; ++seed) {
    Random random{seed};
    const bool is_bio = random.chance(0.5);
    const auto may_follow = [&](std::size_t before, std::size_t tag) {
      return tags[tag][0] != (is_bio ? 'I' : 'B') || tags[before].back() == tags[tag].back();
    };
    const Style style = std::array{Style::plain, Style::ties, Style::forbidden}.at(seed % 3);
    Sequence::Problem problem;
    std::vector<double> best(tags.size(), kForbidden);
    best[1] = 0;
    for (int t = random.between(1, 60); t > 0; --t) {
      const std::vector<double> scores = random.scores(static_cast<int>(tags.size()), style);
      problem.add_token(scores);
      const auto last = std::exchange(best, std::vector(tags.size(), kForbidden));
      for (std::size_t tag = 0; tag < tags.size(); ++tag) {
        for (std::size_t before = 0; before < tags.size(); ++before) {
          if (may_follow(before, tag)) best[tag] = std::max(best[tag], last[before] + scores[tag]);
        }
      }
    }
    const Sequence task{{.tags = tags, .scheme = is_bio ? Sequence::Scheme::bio : Sequence::Scheme::iob1}};
    const auto answer = Solver{}.solve(task, problem);
    CAPTURE(seed);
    const double optimum = std::ranges::max(best);
    REQUIRE(answer.status == (optimum == kForbidden ? Status::infeasible : Status::optimal));
    if (optimum == kForbidden) continue;
    REQUIRE(answer.score == doctest::Approx(optimum).epsilon(1e-12));
    for (std::size_t before = 1; const int tag : answer.tags)
      REQUIRE(may_follow(std::exchange(before, tag), tag));
  }
}

TEST_CASE(
    "a failure inside GLPK ends neither the process nor the host's own problem, and the optimum is still "
    "found") {
  const Sequence task{{.tags = {"O", "B-X", "I-X"}, .scheme = Sequence::Scheme::bio}};
  Sequence::Problem problem;
  problem.add_token({0, 1, 3});
  for (int t = 0; t < 5000; ++t) problem.add_token({0, 0, 1});
  for (const bool hosted : {false, true}) {
    std::thread{[&] {
      GlpkOracle oracle{fixed_charge(2)};
      CHECK(solve_fixed_charge(oracle) == std::vector{1, 1, 1});
      glp_prob* own = hosted ? glp_create_prob() : nullptr;
      glp_mem_limit(1);  // MiB
      const auto answer = Solver{{.oracle = BaseSolver::glpk}}.solve(task, problem);
      CHECK(answer.status == Status::optimal);
      CHECK(answer.score == 5001);
      CHECK(answer.by != By::glpk);
      if (hosted) {
        CHECK(glp_get_num_rows(own) == 0);
        glp_free_env();
      }
      CHECK(solve_fixed_charge(oracle) == std::vector{1, 1, 1});
    }}.join();
  }
}

TEST_CASE("the host keeps its own error hook, set before or after the first solve") {
  for (const bool host_first : {false, true}) {
    std::thread{[&] {
      GlpkOracle oracle{fixed_charge(2)};
      if (!host_first) CHECK(solve_fixed_charge(oracle) == std::vector{1, 1, 1});
      glp_term_hook([](void*, const char*) { return 1; }, nullptr);
      glp_error_hook([](void*) { throw Error{"the host's"}; }, nullptr);
      CHECK(solve_fixed_charge(oracle) == std::vector{1, 1, 1});
      CHECK_THROWS_WITH(glp_mem_limit(0), "the host's");
      glp_free_env();
    }}.join();
  }
}

}  // namespace
}  // namespace amortix::detail
