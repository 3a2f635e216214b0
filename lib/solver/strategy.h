// What the options and a problem's plan come to: a split, its parts, and how hard to try.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <vector>

#include "amortix/options.h"
#include "model/view.h"
#include "search/engine.h"

namespace amortix::detail {

/// Never `automatic`.
[[nodiscard]] Split split_for(const Plan& plan, const Options& options);

/// The parts that get an oracle under `coarse` or `fine`. The other groups stand alone.
void write_parts(const View& view, Split split, const Options& options, std::vector<Part>& parts);

/// Whether every variable may be fixed, which only a user's component can rule out.
[[nodiscard]] bool can_fix(const View& view);

[[nodiscard]] Effort effort_for(const View& view, Split split);

/// Where conflicts become components, the rows that their answers violate join them for the next round.
inline constexpr int kRoundsApart = 8;
inline constexpr Effort kEffortApart{0, 0};

/// For when nothing else is left, and only the time limit ends the search: with multipliers and, if
/// their rounding spoils the proof, without.
inline constexpr std::int64_t kEndless = std::numeric_limits<std::int64_t>::max();
inline constexpr std::array kEndlessEfforts{Effort{2, kEndless}, Effort{0, kEndless}};

}  // namespace amortix::detail
