#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "bench/workload.h"

namespace amortix::bench {

struct PeerResult {
  std::string name;
  std::vector<double> microseconds;  ///< For one problem, in each round; ascending.
  std::int64_t solver_calls = 0;
  std::int64_t differing = 0;  ///< Problems whose score is not amortix's.

  [[nodiscard]] double median() const { return microseconds[microseconds.size() / 2]; }
};

struct Comparison {
  std::string stream;
  std::size_t problems;
  std::vector<PeerResult> peers;  ///< amortix first.
};

/// Times amortix and the baselines in turn, each from cold, for several rounds.
[[nodiscard]] Comparison compare_peers(const Workload& workload, int rounds,
                                       const std::function<void(std::string_view)>& progress);

[[nodiscard]] std::string to_table(const Comparison& comparison);
[[nodiscard]] std::string to_json(const std::vector<Comparison>& comparisons);

}  // namespace amortix::bench
