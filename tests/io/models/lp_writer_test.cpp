#include <doctest/doctest.h>

#include "tests/support/cases.h"
#include "tests/support/model_case.h"
#include "tests/support/scratch_file.h"

namespace amortix::test {
namespace {

TEST_CASE("a model that is exported and read back has brute force's optimum") {
  for (unsigned seed = 0; seed < 500; ++seed) {
    CAPTURE(seed);
    Random random{seed};
    ModelCase example{random, 8};
    const double constant = random.between(-2, 2) * 1.25;
    example.builder.set_constant(constant);
    const std::vector<double> gains =
        random.scores(example.variables, seed % 2 == 0 ? Style::plain : Style::forbidden);
    const BruteForce truth = example.brute_force(gains);
    const ScratchFile file{"model.lp", to_lp(example.builder.build(), example.problem(gains))};
    const auto answer = Solver{}.solve(read_model(file.path()), {});
    REQUIRE(answer.status == (truth.infeasible() ? Status::infeasible : Status::optimal));
    if (truth.infeasible()) continue;
    double top = 0;
    for (const double gain : gains) top += std::max(gain, 0.0);
    REQUIRE(answer.score == doctest::Approx(example.sign * (top - truth.losses()[0]) + constant));
  }
}

}  // namespace
}  // namespace amortix::test
