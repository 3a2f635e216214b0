// Builds the reduced diagram of one order of the groups. It starts from the diagram of all labellings, and
// intersects it with one row at a time.
//
// To intersect is to walk the row's layers depth first, with the row's sum so far. What is left of a node
// under one sum is the same for a whole interval of sums, which follows from the intervals of its children
// (Abío et al., "A new look at BDDs for pseudo-Boolean constraints", 2012). Each interval is remembered, so
// the work follows the size of the result rather than the number of distinct sums, whatever the coefficients.
#pragma once

#include <cstdint>
#include <memory_resource>
#include <span>
#include <vector>

#include "base/budget.h"
#include "circuit/diagram.h"
#include "circuit/interval_sets.h"
#include "model/structure.h"

namespace amortix::detail {

class DiagramBuilder {
 public:
  /// `order` has the group of each layer. `structure` and `budget` must outlive it.
  DiagramBuilder(const Structure& structure, const std::vector<int>& order, Budget& budget);

  [[nodiscard]] bool done() const { return rows_.empty(); }

  /// Goes on until it is done, or has spent about this much more work.
  void advance(std::int64_t work);

  [[nodiscard]] int rows_left() const { return static_cast<int>(rows_.size()); }

  /// The nodes that it holds at the moment.
  [[nodiscard]] std::size_t nodes() const;

  [[nodiscard]] Diagram finish() &&;

 private:
  /// A row, and the first and last of its layers.
  struct Extent {
    int row;
    int first;
    int last;
  };

  struct Layer {
    Layer(int own_group, int label_count, Budget& budget);

    void enter(Node entered, std::int64_t sum_above);

    /// Takes what has become of the child under `label`, and goes on to the next label.
    void take(const Interval& child);

    /// The number of the new node whose arcs are `children`, which is made unless there is one.
    Node intern();
    [[nodiscard]] Node& slot_of(const Node* wanted);

    int group;
    int labels;
    std::pmr::vector<Node> arcs;

    // These serve while one row is added.
    std::pmr::vector<std::int64_t> coefficients;  // It has one for each label.
    std::pmr::vector<Node> new_arcs;
    std::pmr::vector<Node> slots;                  // It is a hash table of the new nodes, by their arcs.
    std::pmr::vector<IntervalSets::Set> outcomes;  // It has a set for each old node.

    // The walk is at `node` with `sum`, and the labels before `label` have given `children` and `interval`.
    Node node = kDead;
    std::int64_t sum = 0;
    int label = 0;
    std::pmr::vector<Node> children;
    Interval interval{};
  };

  void begin_row();
  void walk(std::int64_t until_work);
  void end_row();
  [[nodiscard]] std::span<Layer> layers_of_row();

  const Structure& structure_;
  Budget& budget_;
  std::vector<int> layer_of_;
  std::pmr::vector<Layer> layers_;
  std::vector<Extent> rows_;  // The next row to add comes last.
  IntervalSets intervals_;
  Node root_ = 1;

  // These belong to the row that is being added.
  Layer* at_ = nullptr;  // The walk is in this layer. It is null between rows.
  std::int64_t lower_ = 0;
  std::int64_t upper_ = 0;
};

}  // namespace amortix::detail
