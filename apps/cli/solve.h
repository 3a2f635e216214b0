#pragma once

#include <string>

#include "amortix/options.h"
#include "apps/cli/problems.h"

namespace amortix::cli {

struct SolveRequest {
  Source source;
  std::string output = "-";
  std::string statistics;
  std::string cache;
  programs::Wanted wanted;
  Options options;
};

/// `amortix solve`. After a bad line or Ctrl-C, the answers so far, the statistics and the cache are written
/// first.
void solve(const SolveRequest& request);

}  // namespace amortix::cli
