#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "bench/peers/flat_program.h"

struct glp_prob;

namespace amortix::bench {

/// GLPK as its manual has it used, with default tolerances and none of the library's GLPK code. It
/// is the benchmarks' baseline and the tests' second opinion. Kept between solves it is *warm*: the
/// simplex starts from the last basis, and branching only follows a fractional LP solution.
class PlainGlpk {
 public:
  explicit PlainGlpk(const FlatProgram& program);

  /// The optimum, or NaN if the problem is infeasible; none if the time ran out.
  std::optional<double> maximise(const FlatProgram::Objective& objective, double seconds = 60);

 private:
  std::unique_ptr<glp_prob, void (*)(glp_prob*)> lp_;
  std::vector<int> lower_;
  std::vector<int> upper_;
};

}  // namespace amortix::bench
