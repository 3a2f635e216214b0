#include <doctest/doctest.h>
#include <glpk.h>

#include <thread>

#include "oracle/glpk.h"
#include "oracle/one_of.h"
#include "oracle/table.h"
#include "tests/support/brute_force.h"
#include "tests/support/random.h"

namespace amortix::test {
namespace {

using namespace detail;

TEST_CASE_TEMPLATE("an oracle matches brute force at any scale", Base, OneOfOracle, TableOracle, GlpkOracle) {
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
  if (oracle.maximise({scores}, labels).status != Status::optimal) return {};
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

}  // namespace
}  // namespace amortix::test
