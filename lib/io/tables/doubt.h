#pragma once

#include <cstdint>
#include <string>

namespace amortix::detail {

/// A cell that can be read in two ways, which only later cells have shown. The table is refused for it.
struct Doubt {
  std::int64_t line;
  std::string cause;
};

}  // namespace amortix::detail
