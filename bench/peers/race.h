// `amortix-bench peers`: amortix beside other solvers, in turn, for several rounds.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "bench/studies/compare.h"
#include "bench/workloads/workload.h"

namespace amortix::bench {

inline constexpr std::string_view kWarmGlpk = "warm GLPK";

struct Peer {
  std::string name;
  std::vector<double> microseconds;  ///< For one problem, in each round, ascending; none if it answered none.
  std::int64_t answered = 0;         ///< In the last round, as are the refusals and the calls.
  std::int64_t refused = 0;
  std::int64_t differing = 0;  ///< Answers whose score is not amortix's, in the round with the most.
  std::int64_t solver_calls = 0;
  bool capped = false;              ///< In some round.
  double amortix_microseconds = 0;  ///< From cold, on as many of the first problems as this peer was given.
  std::string note;                 ///< Why it is absent, or refuses.
};

struct Race {
  /// amortix with a saved diagram.
  struct Compiled {
    std::size_t nodes = 0;
    double batch_microseconds = 0;
    double single_microseconds = 0;  ///< With a call for each problem.
    std::int64_t solver_calls = 0;
  };

  std::string stream;
  std::size_t problems = 0;
  std::vector<Peer> peers;       ///< amortix first.
  double tail_microseconds = 0;  ///< The 99.9th percentile of amortix's time for one problem.
  double warm_glpk_median_microseconds = 0;
  std::optional<Compiled> compiled = std::nullopt;
};

struct RaceSettings {
  int rounds;
  double seconds;      ///< For one peer in one round; then it is capped.
  std::string python;  ///< Empty: no peers but GLPK.
};

[[nodiscard]] Race race(const Workload& workload, const RaceSettings& settings, const ShowProgress& progress);

}  // namespace amortix::bench
