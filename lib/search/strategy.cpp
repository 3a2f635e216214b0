#include "search/strategy.h"

#include <algorithm>

#include "base/parameters.h"
#include "search/split.h"

namespace amortix::detail {

void write_components(const Instance& instance, Objective scores, Split split, const Options& options,
                      Subproblems& components) {
  const bool by_class = options.oracle != BaseSolver::automatic;
  components.shrink(0);
  if (split == Split::coarse) write_coarse_components(instance, scores, components);
  if (split == Split::fine && by_class) write_fine_components(instance, components);
  for (Subproblem& component : components.all()) component.oracle = by_class ? nullptr : component.oracle;
}

bool can_fix(const Instance& instance) {
  Subproblems components;
  if (instance.plan.user_components) write_coarse_components(instance, instance.scores, components);
  return std::ranges::all_of(components.all(), &Subproblem::fixable);
}

Effort effort_for(const Instance& instance, Split split) {
  const bool costly = instance.plan.costly_components && split == Split::coarse;
  const std::int64_t work = kEffortPerProblem + kEffortPerVariable * instance.layout.variables();
  // A user's component may allow no branch at all, and only propagation can then close a node.
  const bool branches_freely = !costly && !instance.plan.user_components;
  return {
      .steps_per_node = kStepsPerNode,
      .work = instance.plan.user_components ? kPersistence * work : work,
      .branches_before_steps = costly ? kBranchesBeforeSteps : 0,
      .work_while_far = split == Split::fine ? std::max(kLeastWorkWhileFar, work / kCutWhileFar) : kEndless,
      .branches_before_propagation = branches_freely ? kBranchesBeforePropagation : 0};
}

}  // namespace amortix::detail
