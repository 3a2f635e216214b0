#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "base/budget.h"
#include "circuit/diagram.h"
#include "model/structure.h"

namespace amortix::detail {

struct Compilation {
  std::optional<Diagram> diagram;

  // If there is no diagram, these say which limit came first, and how many nodes there were by then.
  Budget::Limit limit = Budget::Limit::work;
  std::size_t nodes = 0;
};

/// Compiles a structure's rows; its class key is ignored. `written` is the order in which a user wrote the
/// groups, or empty.
[[nodiscard]] Compilation compile(const Structure& structure, std::span<const int> written, Budget& budget);

}  // namespace amortix::detail
