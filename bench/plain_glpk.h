#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "model/structure.h"

struct glp_prob;

namespace amortix::bench {

/// GLPK as its manual has it used, with default tolerances and none of the library's GLPK code. It
/// is the benchmarks' baseline and the tests' second opinion. Kept between solves it is *warm*: the
/// simplex starts from the last basis, and branching only follows a fractional LP solution.
class PlainGlpk {
 public:
  explicit PlainGlpk(const detail::Structure& structure);

  /// The optimum; none if the problem is infeasible.
  std::optional<double> maximise(detail::Objective scores);

 private:
  void add_row(const std::vector<int>& columns, const std::vector<double>& values, double lower,
               double upper);

  std::unique_ptr<glp_prob, void (*)(glp_prob*)> lp_;
  std::vector<bool> forbidden_;
  bool infeasible_ = false;  // for a program without variables, which GLPK refuses
};

}  // namespace amortix::bench
