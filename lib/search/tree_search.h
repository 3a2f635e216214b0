// Depth-first branch and bound over written rows, and over those of a class key, which it asks the pool for
// as it goes. At each node it propagates the rows, asks its `Bound`, and strikes out every label whose excess
// alone would rule out a better answer. It can pause and go on.
//
// Depth first, a poor early answer can hold the search in the wrong part of the tree for long. A search that
// *deepens* looks only for answers just above the root's bound, and widens that band each time that it is
// empty.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <unordered_set>
#include <vector>

#include "model/oracle.h"
#include "model/structure.h"
#include "search/bounds/bound.h"
#include "search/subsolver.h"

namespace amortix::detail {

class TreeSearch final : public Oracle {
 public:
  /// `structure` must outlive it.
  TreeSearch(const Structure& structure, std::unique_ptr<Bound> bound, bool deepens = false);

  Outcome maximise(const Query& query, std::span<int> labels) override;

  /// Begins a problem with these losses, which are infinite for forbidden labels and must outlive it. No
  /// labelling's joint loss may exceed `most_joint_loss`, unless it is infinite.
  void start(std::span<const double> losses, double most_joint_loss = 0);

  /// Searches on for a labelling that loses less than `loss`, within the query's limits. The status is
  /// `optimal` once `labels` holds the best such labelling, and `infeasible` once it is proven that there is
  /// none.
  Outcome minimise(const Query& query, double loss, std::span<int> labels);

  [[nodiscard]] std::size_t bytes() const override;

 private:
  /// A decision whose second side is still to come.
  struct Fork {
    Decision decision;
    Propagation::Mark mark;
    double bound;
  };
  /// The losses that a search which deepens is looking at.
  struct Band {
    double root_bound = 0;
    double width = 0;
    double end = kInfinity;
    std::int64_t nodes = 0;
    std::int64_t nodes_before = 0;  // The band before this one had so many.
  };
  enum class Verdict { closed, undecided, abandoned };

  Verdict visit(const Query& query);
  bool strike_by_excess();
  double take_preferred();
  bool find_rows(const Query& query);
  void try_preferred(const Query& query);
  void set_best_loss(double loss);
  bool backtrack();
  void open_band();
  void fork(const Decision& decision, double bound);
  [[nodiscard]] double cutoff() const { return std::min(cutoff_, band_.end); }
  [[nodiscard]] double least_open_loss() const;

  const Structure& structure_;
  std::unique_ptr<Bound> bound_;
  Propagation domains_;
  bool deepens_;
  double usual_gap_ = 0;  // This is a running mean of how far the optimum has been from the root's bound.
  bool rows_can_hold_;
  Propagation::Mark root_;
  std::vector<double> own_losses_;
  std::unordered_set<std::uint64_t> found_rows_;  // These are the hashes of the rows that the bound has got.

  std::span<const double> losses_;
  double unit_ = 0;  // Every labelling's loss is a whole multiple of it, unless it is 0.
  double resolution_ = kInfinity;
  double best_loss_ = kInfinity;
  double cutoff_ = 0;      // A node that loses this much holds nothing that is wanted.
  std::vector<int> best_;  // It is empty until this search has found a labelling.
  double own_loss_ = kInfinity;
  std::vector<int> candidate_;
  std::vector<Fork> forks_;
  Band band_;
  double node_bound_ = 0;
  bool open_ = false;  // There is a node to visit.
  bool branched_ = false;
  std::int64_t work_ = 0;
};

/// The `Subsolver::make` of a tree search whose bound is made from the layout.
template <class OwnBound>
std::unique_ptr<Oracle> make_tree_search(const Subsolver::Setting& setting) {
  return std::make_unique<TreeSearch>(*setting.structure,
                                      std::make_unique<OwnBound>(setting.structure->layout));
}

}  // namespace amortix::detail
