#pragma once

#include <span>

#include "model/oracle.h"
#include "model/problem_data.h"

namespace amortix::detail {

/// The best clustering of some items. It keeps nothing between queries, so a paused one begins again.
class ClusterOracle final : public Oracle {
 public:
  /// Each pair has a group of "off" and "on", and no barred pair may be in one cluster. The lists must
  /// outlive it.
  ClusterOracle(int items, std::span<const Pair> pairs, std::span<const Pair> barred)
      : items_{items}, pairs_{pairs}, barred_{barred} {}

  Outcome maximise(const Query& query, std::span<int> labels) override;

 private:
  int items_;
  std::span<const Pair> pairs_;
  std::span<const Pair> barred_;
};

}  // namespace amortix::detail
