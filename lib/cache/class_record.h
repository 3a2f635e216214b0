#pragma once

#include <memory>

#include "cache/cache.h"
#include "circuit/diagram.h"
#include "search/subsolver.h"

namespace amortix::detail {

/// All that has been learnt of one class and holds for every objective. It is saved and merged as one.
struct ClassRecord {
  [[nodiscard]] bool is_empty() const { return cache.bytes() == 0 && !diagram && leader == nullptr; }

  Cache cache;
  std::shared_ptr<const Diagram> diagram;  ///< Optima, the k best, marginals and margins all pass over it.
  Rows cuts;
  const Subsolver* leader = nullptr;  ///< The subsolver that has been quickest.
};

}  // namespace amortix::detail
