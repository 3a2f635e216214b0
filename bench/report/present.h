// What the reports of `compare` and `peers` show.
#pragma once

#include <string>
#include <vector>

#include "bench/peers/race.h"
#include "bench/report/report.h"
#include "bench/studies/compare.h"

namespace amortix::bench {

void introduce_studies(Report& report);
void present(const Study& study, Report& report);

void introduce_races(Report& report);
void present(const Race& race, Report& report);

/// The speed of every peer on every stream.
[[nodiscard]] std::string speed_plot(const std::vector<Race>& races);

[[nodiscard]] std::string to_json(const std::vector<Study>& studies);
[[nodiscard]] std::string to_json(const std::vector<Race>& races);

}  // namespace amortix::bench
