#pragma once

#include <string>

namespace amortix::bench {

/// A table of what a lookup costs in a small cache and in one a hundred times as large.
[[nodiscard]] std::string measure_lookups(int rounds);

/// A table of what `--reuse auto` costs beside `--reuse none` where nothing can be reused.
[[nodiscard]] std::string measure_overhead(int rounds);

}  // namespace amortix::bench
