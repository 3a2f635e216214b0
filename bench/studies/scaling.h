#pragma once

#include <vector>

#include "bench/peers/race.h"
#include "bench/report/report.h"

namespace amortix::bench {

/// `amortix-bench scaling`: races on harder and larger problems than the real streams have, and on
/// ever larger ones whose conflicts stay local.
std::vector<Race> measure_scaling(const RaceSettings& settings, const ShowProgress& progress, Report& report);

}  // namespace amortix::bench
