#include "search/lagrangian/lagrangian_search.h"

#include <algorithm>
#include <cassert>
#include <utility>

#include "base/parameters.h"
#include "model/argmax.h"

namespace amortix::detail {

void LagrangianSearch::start(const Layout& layout, const Query& query, std::span<const Subproblem> components,
                             bool argmax_separated) {
  assert(std::ssize(query.argmax) == layout.groups());
  query_ = query;
  has_components_ = !components.empty();
  has_begun_ = false;
  rows_seen_ = 0;
  reset(layout);
  // Scores with a resolution are whole, and the components' oracles may miss the other half of it.
  const double half = query.resolution / 2;
  TreeSearch::start({.least_gain = half < kInfinity ? half : 0, .resolution = half});
  bound.reset(layout, query_, components, argmax_separated);
}

Outcome LagrangianSearch::maximise(const Query& turn, std::span<int> labels) {
  if (!turn.incumbent.empty())
    best_.offer(turn.incumbent, loss_of(*layout_, query_.scores, query_.argmax, turn.incumbent));
  if (std::exchange(has_begun_, true)) bound.relaxation.add_multipliers();
  query_.work = turn.work;
  all_steps -= bound.steps;
  all_branches -= branches_;
  Outcome outcome = minimise(query_, kInfinity, labels);
  all_steps += bound.steps;
  all_branches += branches_;

  if (outcome.feasible()) query_.show(outcome.bound, -best_.loss());
  if (branches_ == 0 && bound.steps == 0) outcome.by = bound.relaxation.answered_by();
  outcome.gap_allowed = query_.epsilon > 0 && has_components_ && !outcome.paused && outcome.feasible();
  return outcome;
}

TreeSearch::Verdict LagrangianSearch::examine(const Query& /*query*/, Bound::State /*state*/) {
  trail_.cover(bound.branch_group() + 1);
  if (branches_ < bound.effort.branches_before_propagation) return Verdict::open;
  const std::int64_t unseen = pool_.rows_added() - std::exchange(rows_seen_, pool_.rows_added());
  for (auto r = static_cast<int>(std::max<std::int64_t>(0, pool_.size() - unseen));
       r < pool_.size() && trail_.terms() < kMostPropagatedTerms; ++r)
    trail_.add_if_new(pool_[r]);
  return Verdict::open;
}

}  // namespace amortix::detail
