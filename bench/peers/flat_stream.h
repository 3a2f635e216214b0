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
  struct Problem {
    std::size_t program;
    std::vector<double> scores;
    FlatProgram::Objective objective;
    /// The user's score is `sign` times the total of the scores, plus `offset`.
    double sign;
    double offset;
  };

  explicit FlatStream(const Workload& workload);

  std::vector<detail::Structure> structures;
  std::vector<FlatProgram> programs;
  std::vector<Problem> problems;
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
