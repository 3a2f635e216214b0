// The commands that look at one problem of a stream.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "amortix/options.h"
#include "apps/cli/problems.h"

namespace amortix::cli {

struct OneProblemRequest {
  Source source;
  std::optional<std::string> id;
  std::int64_t number = 1;
  std::string output = "-";
  std::string cache;
  Options options{.time_limit = 2};
};

void export_problem(const OneProblemRequest& request);
void inspect_problem(const OneProblemRequest& request);

}  // namespace amortix::cli
