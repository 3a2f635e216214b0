// `amortix-bench compare`: every split under every condition, all over GLPK. amortix's own search runs
// three times: on whole problems, with nothing kept between problems, and under the defaults.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "bench/workloads/workload.h"

namespace amortix::bench {

using Points = std::vector<std::array<double, 2>>;

struct Rate {
  std::int64_t queries = 0;
  std::int64_t hits = 0;
};

/// What one configuration did on a stretch of the stream.
struct Phase {
  std::int64_t problems = 0;
  std::int64_t solver_calls = 0;
  std::int64_t subgradient_steps = 0;
  std::int64_t without_call = 0;  ///< Problems whose queries were all hits.
  std::int64_t differing = 0;  ///< Answers whose score is not the optimum, unless the time ran out on them.
  std::int64_t cache_bytes = 0;
  double seconds = 0;
  double lookup_seconds = 0;
  double solver_seconds = 0;
  Rate all;
  Rate argmax_infeasible;
  std::map<std::string, Rate> kinds;
  std::map<std::string, Rate> conditions;  ///< Each one's hits, out of its checks.
  std::map<std::string, double> f1;
  std::map<std::string, double> argmax_f1;
};

struct Cell {
  std::string split;
  std::string reuse;
  bool capped = false;
  Phase cold;        ///< The whole run.
  Phase warm;        ///< Its second half, after the first has filled the caches.
  Points hit_rates;  ///< Problems seen, and the percentage of hits since the last point.
  Points spent;      ///< Problems seen, and the seconds that they have taken together.
};

/// How the engine closes the gap of the problem that takes it the most iterations.
struct Closing {
  std::size_t problem = 0;  ///< From 1; 0 if the engine never ran.
  Points bound;
  Points best;
};

struct Study {
  std::string stream;
  std::size_t problems = 0;
  std::size_t argmax_infeasible = 0;
  std::vector<Cell> cells;                   ///< The defaults last.
  std::map<std::string, Points> redundancy;  ///< By kind of component: problems seen, and distinct solutions.
  Closing closing;
};

using ShowProgress = std::function<void(std::string_view)>;

/// A cell stops after `seconds`, or at a class too large for its diagram, and is then capped.
[[nodiscard]] Study compare(const Workload& workload, double seconds, bool with_diagrams,
                            const ShowProgress& progress);

}  // namespace amortix::bench
