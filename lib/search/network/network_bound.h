// The tree search's bound for a network. A node is worked on in *rounds*, between which the search strikes
// out the labels that the bound has ruled out. Each round passes messages, and so finds a bound and a
// labelling.
//
// Three exact methods may end a node sooner: a minimum cut, elimination of all that is open, and at the root
// elimination of the core in which that labelling misses the bound. An elimination may cost about as much as
// the node's messages have, so neither method is far behind where the other would be quick.
//
// Where the messages stall, the node is either a *leaf* and is eliminated, or branches on a group that makes
// elimination costly. The search learns from its subtrees how large a leaf should be.
//
// Labels that another label dominates are not looked for, since the bound strikes out nearly all of those,
// and sooner.
#pragma once

#include <cstdint>
#include <vector>

#include "search/bounds/bound.h"
#include "search/network/messages.h"
#include "search/network/part_elimination.h"

namespace amortix::detail {

class NetworkBound final : public Bound {
 public:
  /// The arguments must outlive it. Only the network's entries may change between problems.
  NetworkBound(const Layout& layout, const Network& network);

  /// Makes the next problem begin without the last one's messages.
  void forget() { messages_.state = {}; }

  /// Must be called before each turn of the search. A round heeds the deadline, but no limit of work.
  void watch(const Deadline& deadline) { budget_.allow(deadline, kEndless, Budget::kWorkBetweenLooks); }

  /// Frees what the search no longer needs, after each turn.
  void rest(bool is_paused);

  void start(std::span<const double> losses) override;
  State raise(const Trail& trail, double cutoff) override;
  [[nodiscard]] std::optional<Decision> decide(const Trail& trail) override;
  void descend(std::size_t depth, const Decision& decision) override;
  void take_second_side(std::size_t depth) override;
  [[nodiscard]] double joint_loss(Labels labels) override;
  [[nodiscard]] std::size_t bytes() const override;

 private:
  /// What has been done at the present node.
  struct Node {
    int rounds = 0;
    std::int64_t first_work = 0;
    std::int64_t work_at_plan = 0;
    std::size_t labels = 0;  // So many were left in the last round.
    double value = 0;
    bool has_stalled = false;
  };

  /// A node that has branched, and whose subtree is not finished.
  struct Branched {
    std::size_t depth;
    double cells;
    std::int64_t first_work;
  };

  State take_round(double cutoff);
  void begin_node();
  void weigh_subtrees(std::size_t depth);
  [[nodiscard]] bool solves_exactly(bool is_last);
  void pass_messages(double cutoff);
  void solve_core(double cutoff);
  [[nodiscard]] bool widen_core(double least_slack);
  void write_excess();
  [[nodiscard]] std::int64_t work_at_node() const { return budget_.work() - node_.first_work; }

  const Layout& layout_;
  const Network& network_;
  Budget budget_;  // It counts the present problem's work.
  OpenNetwork open_;
  Messages messages_;
  PartElimination part_;
  Node node_;
  std::vector<Branched> branched_;
  double cells_of_leaf_ = 0;  // A node that has stalled is eliminated if that takes no more cells.
  bool is_root_ = true;
  bool is_planned_ = false;  // `part_` has an order for all that is open.
  bool is_exact_ = false;
  std::vector<int> labels_;
  std::vector<int> core_;
  std::vector<char> is_in_core_;
  std::vector<Messages::State> saved_;  // It has one for each depth.
};

}  // namespace amortix::detail
