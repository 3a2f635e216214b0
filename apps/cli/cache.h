#pragma once

#include <string>
#include <vector>

#include "amortix/options.h"

namespace amortix::cli {

/// `amortix cache info`.
void describe_cache(const std::string& path);

struct MergeRequest {
  std::vector<std::string> inputs;
  std::string output;
  Options options;
};

/// `amortix cache merge`. An output that exists must be a cache, and is merged too.
void merge_caches(const MergeRequest& request);

}  // namespace amortix::cli
