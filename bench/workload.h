#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "amortix/solver.h"
#include "model/structure.h"

namespace amortix::bench {

/// Each problem's optimum; NaN where it is infeasible.
using Optima = std::vector<double>;

/// A stream in memory, both as amortix takes it and as a general solver does.
struct Workload {
  struct Instance {
    std::size_t structure;
    std::vector<double> scores;
  };

  std::string name;
  std::vector<detail::Structure> structures;  ///< One for each class.
  std::vector<Instance> instances;

  /// Solves every problem as one batch.
  std::function<Optima(Solver&)> solve;
};

/// Reads STEM.schema.json and STEM.jsonl or STEM.jsonl.gz, up to `limit` problems.
[[nodiscard]] Workload read_workload(const std::string& stem, std::size_t limit);

/// Seeded entity-relation problems, `count` of them.
[[nodiscard]] Workload generated_workload(std::size_t count);

}  // namespace amortix::bench
