// Generated models with weighted rows, each under a stream of objectives.
#pragma once

#include <cstddef>

#include "bench/workloads/workload.h"

namespace amortix::bench {

/// Twelve workers take a job each, under three budgets that an average assignment just keeps.
[[nodiscard]] Workload assignments(std::size_t count);

/// Fifteen tasks crowd three equal machines over the 48 half hours of a day, under that day's price of
/// energy.
[[nodiscard]] Workload schedules(std::size_t count);

}  // namespace amortix::bench
