#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "bench/peers/flat_program.h"
#include "bench/workloads/workload.h"

namespace amortix::bench {

/// A workload with its classes and rows ready-made, as the peers get it.
struct FlatStream {
  struct Instance {
    std::size_t program;
    std::vector<double> scores;
    FlatProgram::Objective objective;
    double sign;    ///< The user's score is `sign` times the total of the scores,
    double offset;  ///< plus this.
  };

  explicit FlatStream(const Workload& workload);

  std::vector<detail::Structure> structures;
  std::vector<FlatProgram> programs;
  std::vector<Instance> instances;
};

/// One peer's pass over the first problems of a stream.
struct Round {
  std::vector<std::optional<double>> optima;  ///< NaN if infeasible; none if refused.
  double seconds = 0;                         ///< Of the problems that it answered.
  std::int64_t solver_calls = 0;
  std::string note = {};
  std::vector<double> call_seconds = {};  ///< GLPK's.
};

}  // namespace amortix::bench
