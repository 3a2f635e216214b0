// The best tree, by the method of Chu, Liu and Edmonds in Tarjan's form (1977). Each item takes its cheapest
// arc. Where those close a cycle, the cycle becomes one item, and an arc into it costs only what it loses
// against the arc that it would replace. An item's arcs are a pairing heap, so it takes O(m log m) for m
// arcs.
#pragma once

#include <span>

#include "model/oracle.h"
#include "model/problem_data.h"

namespace amortix::detail {

class ArborescenceOracle final : public Oracle {
 public:
  /// Each arc has `width` groups of "off" and "on", and leads from its head to its tail, which is one of the
  /// `items`. A root is the head `items`. The arcs must outlive it.
  ArborescenceOracle(int items, std::span<const Pair> arcs, int width)
      : items_{items}, arcs_{arcs}, width_{width} {}

  Outcome maximise(const Query& query, std::span<int> labels) override;

 private:
  int items_;
  std::span<const Pair> arcs_;
  int width_;
};

}  // namespace amortix::detail
