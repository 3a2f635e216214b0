// Generated streams, known by name.
#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "bench/workloads/synthetic.h"

namespace amortix::bench {

struct Family {
  std::string_view name;
  Workload (*make)(const Shape&, std::size_t);
};

inline constexpr std::array kFamilies{Family{"relations", synthetic_relations},
                                      Family{"roles", synthetic_roles}, Family{"tags", synthetic_tags}};

/// Up to `limit` seeded problems. Throws if the name is unknown.
[[nodiscard]] Workload scenario(std::string_view name, std::size_t limit);

/// The names of those that are harder or larger than the real streams.
[[nodiscard]] std::vector<std::string> hard_scenarios();

}  // namespace amortix::bench
