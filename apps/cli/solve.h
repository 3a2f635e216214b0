#pragma once

#include <optional>
#include <string>

#include "amortix/options.h"
#include "apps/cli/problems.h"

namespace amortix::cli {

struct SolveRequest {
  Source source;
  std::string output = "-";
  std::string statistics;
  std::string cache;
  std::optional<int> best;
  bool explain = false;
  Options options;
};

/// `amortix solve`. If a line is bad, the answers before it, the statistics and the cache are written first.
void solve(const SolveRequest& request);

}  // namespace amortix::cli
