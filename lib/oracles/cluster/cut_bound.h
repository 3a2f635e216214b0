// The bound of the linear program. With x_e = 1 for a parted edge, and multipliers λ ≥ 0 for inequalities
// a·x ≤ b that every clustering keeps,
//
//     L(λ) = Σ_e min over x_e of (loss_e(x_e) + (Aᵀλ)_e x_e)  −  λ·b
//
// bounds the loss from below. Raising one multiplier at a time soon gets stuck on that function. So a term
// (ρ / 2) ‖x − centre‖² is added, which makes it smooth (Hildreth, 1957), and the centre follows x, so that
// the term fades away. A sweep then costs one pass over the inequalities, and there is no basis to keep.
// Nothing rests on its converging: `evaluate` computes L from the multipliers alone.
#pragma once

#include <span>
#include <vector>

#include "base/interner.h"
#include "oracles/cluster/effort.h"
#include "oracles/cluster/graph.h"

namespace amortix::detail::cluster {

struct CutTerm {
  int edge;
  int coefficient;
};

class CutBound {
 public:
  /// Where an edge goes when its graph is contracted or taken apart.
  struct Home {
    static constexpr int kJoined = -1, kParted = -2;

    int graph;  ///< It is an index, or one of those two.
    int edge = 0;
  };

  /// Centres the program on a clustering.
  void start(const Graph& graph, const Clusters& clusters);

  /// Adds Σ coefficient · x_edge ≤ limit, and reorders the terms. Returns whether it is new and can fail.
  bool add(std::vector<CutTerm>& terms, int limit, double multiplier = 0);

  /// Moves the multipliers and `parted`, and drops the inequalities that have no part in them.
  void sweep(const Graph& graph, Effort& effort);

  /// L(λ), less an allowance for rounding. It brings `shifts` up to date.
  [[nodiscard]] double evaluate(const Graph& graph);

  /// Hands x and the inequalities on to the bounds of other graphs, whose `parted` have their sizes already.
  void hand_on(std::span<const Home> homes, std::span<CutBound> others, Effort& effort) const;

  [[nodiscard]] std::size_t size() const { return terms_; }

  std::vector<double> parted;  ///< This is x. It is empty until `start`.
  std::vector<double> shifts;  ///< This is Aᵀλ. Parting an edge costs its weight plus its shift.

 private:
  void drop_idle_rows();

  Interner<int> rows_;  // Each has its limit, and then an edge and a coefficient for each term.
  std::vector<double> multipliers_;
  std::size_t terms_ = 0;
};

}  // namespace amortix::detail::cluster
