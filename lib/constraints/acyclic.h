// The pairs that are on form no cycle. For each cycle C,
//
//     Σ_{p in C} y_p  ≤  |C| − 1.
#pragma once

#include <vector>

#include "constraints/pair_graph.h"

namespace amortix::detail {

class Acyclic : public GraphConstraint {
 public:
  using GraphConstraint::GraphConstraint;

  /// Offers the shortest cycle through each pair.
  void separate(Labelling& labelling, RowSink& sink) override;

  void list(RowSink& sink) override;
  [[nodiscard]] std::string describe(RowKey key) const override;

  /// The items get an order, which every pair that is on must follow.
  bool export_to(LinearProgram& program) const override;

 protected:
  /// `cycle` has its pairs in their order, and may be changed.
  virtual void offer_cycle(std::vector<int>& cycle, RowSink& sink);

  void offer_cycles(std::span<const int> on, RowSink& sink);

  using CycleVisit = std::function<void(std::vector<int>& cycle)>;

  /// Throws if the cycles are too many.
  void each_cycle(const CycleVisit& visit) const;

 private:
  [[nodiscard]] std::string_view keyword() const override { return "acyclic"; }
  void extend(const Lists<Link>& links, int start, int end, std::vector<int>& path, std::int64_t& steps,
              const CycleVisit& visit) const;
};

}  // namespace amortix::detail
