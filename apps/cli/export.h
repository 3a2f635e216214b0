#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "apps/cli/problems.h"

namespace amortix::cli {

struct ExportRequest {
  Source source;
  std::optional<std::string> id;
  std::int64_t number = 1;
  std::string output = "-";
};

/// `amortix export`.
void export_problem(const ExportRequest& request);

}  // namespace amortix::cli
