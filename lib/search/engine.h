// The one Lagrangian engine: subgradient steps at each node of a depth-first branch and bound.
// A feasible iterate is only an incumbent. It is optimal once every node's bound has met it.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "model/view.h"
#include "oracle/oracle.h"
#include "oracle/probe.h"
#include "search/relaxation.h"

namespace amortix::detail {

/// How hard the engine tries.
struct Effort {
  int steps_per_node;
  std::int64_t work;  ///< In `Relaxation::take_work`, over all nodes.
  int branches_before_steps = 0;
};

class Engine {
 public:
  explicit Engine(Probe* probe = nullptr) : probe_{probe} {}

  struct Summary {
    Status status;
    By by;
    double bound;   ///< Measured from the score of the argmax.
    bool finished;  ///< False if the effort or the time ran out.
    std::int64_t steps;
    std::int64_t branches;
  };

  /// `labels` gets the best feasible labelling, if there is one: the incumbent, or a better.
  Summary solve(const View& view, const Query& query, const Argmax& argmax,
                std::span<const Subproblem> components, const Effort& effort, std::span<int> labels);

  /// After `solve`, the relaxation is back where the first branch was made.
  [[nodiscard]] Relaxation& root() { return relaxation_; }

 private:
  /// A branch whose first side is being searched, or its second.
  struct Fork {
    Branch branch;
    Relaxation::Mark mark;
    double bound;
    bool second;
  };

  std::optional<Branch> tighten(double& bound);
  bool backtrack(double& bound);
  void keep_if_best();
  void show(double bound) const;
  [[nodiscard]] bool beaten(double bound) const;

  Probe* probe_;
  Relaxation relaxation_;
  std::vector<Fork> forks_;
  Effort effort_{};
  Deadline deadline_;
  std::span<int> best_;
  double best_value_ = 0;
  double open_bound_ = 0;  // over the nodes that were left without a proof
  Summary summary_{};
};

}  // namespace amortix::detail
