#pragma once

#include <string>

#include "amortix/options.h"

namespace amortix::cli {

struct SolveRequest {
  std::string schema;
  std::string stream;
  std::string output = "-";
  std::string statistics;
  Options options;
};

/// `amortix solve`. If a line is bad, the answers before it and the statistics are written first.
void solve(const SolveRequest& request);

}  // namespace amortix::cli
