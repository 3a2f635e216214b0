// A structure in the form that a sampler needs: an order of the groups, and *factors* that read the labels in
// that order. A factor is a small diagram for the rows over one set of groups, or for a table of scores. A
// row whose diagram would be large is a *knapsack* instead, and just has its sum added up.
//
// Groups with few neighbours, such as the pairs between entities, are first summed out exactly
// (circuit/buckets.h). A sampler then has fewer steps to take, and sees all that those groups mean for the
// others.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/lists.h"
#include "circuit/buckets.h"
#include "model/reach.h"
#include "model/structure.h"

namespace amortix::detail::sum {

class Factors {
 public:
  /// A factor's nodes before it reads a group. Each has an arc for each label.
  struct Layer {
    int group;
    int nodes;
    std::size_t first_arc;
    int slot = 0;  ///< A sampler keeps the factor's node here, and 0 while the factor is not open.

    /// Unless it is −1, this label acts as do all but the layer's `special_labels`, which are few.
    int usual = -1;
  };

  struct Arc {
    int to;  ///< It is −1 if the factor forbids the label, and 0 from the last layer.
    double score = 0;

    bool operator==(const Arc&) const = default;
  };

  /// What a group adds to a knapsack.
  struct Addend {
    int group;
    int knapsack;
    std::size_t first_amount;
    Reach rest = {};  ///< The later groups add this much.
    bool is_last = false;
    int slot = 0;
  };

  /// The layers of one factor, or the addends of one knapsack.
  struct Range {
    int first;
    int end;
  };

  /// Throws `Budget::Exhausted` if the deadline passes first. The structure must outlive it.
  Factors(const Structure& structure, Objective scores, Budget& budget);

  /// Draws the labels of the groups that the order leaves out, given those of the others.
  void complete(std::span<int> labels, Random& random, std::vector<int>& room) const {
    plan_.complete(pass_, labels, room, ByChance{random});
  }

  const Layout& layout;
  std::vector<int> order;
  double constant = 0;  ///< It is the score of what has been summed out, and touches no group in the order.
  bool is_infeasible = false;

  std::vector<Range> factors;
  std::vector<Layer> layers;
  std::vector<Arc> arcs;
  Lists<int> special_labels;  ///< It has a list for each layer.
  Lists<int> layers_of;       ///< It has a list for each group.
  int node_slots = 0;

  Rows knapsacks;
  std::vector<Range> ranges_of_knapsacks;
  std::vector<Addend> addends;
  std::vector<double> amounts;  ///< It has one for each addend and label.
  Lists<int> addends_of;
  int sum_slots = 0;

  std::int64_t work = 0;  ///< One labelling takes about this much to draw.

 private:
  void find_order(const Lists<int>& scopes);
  [[nodiscard]] std::vector<int> in_order(std::span<const int> scope) const;
  void add_table(std::span<const int> scope, const Wide* entries);
  bool add_rows(const Rows& rows, std::span<const int> chosen, std::span<const int> scope, Budget& budget);
  void find_special_labels(Layer& layer);
  void add_knapsack(const Row& row, std::span<const int> scope);

  Buckets plan_;
  Pass<Wide> pass_;
  std::vector<int> positions_;  // It has each group's place in the order.
};

}  // namespace amortix::detail::sum
