#include "search/strategy.h"

#include <algorithm>

#include "search/split.h"

namespace amortix::detail {
namespace {

// The engine gives up after a few times the work that the portfolio needs for an easy problem of that size.
constexpr int kStepsPerNode = 8;
constexpr std::int64_t kWorkPerProblem = 5000;
constexpr std::int64_t kWorkPerVariable = 200;

// On a large problem, a gap that is still wide after a part of that is seldom closed.
constexpr std::int64_t kLeastWorkWhileFar = 60'000;
constexpr std::int64_t kShareWhileFar = 16;

// It tries far longer where the last resort is hopeless, or there is none.
constexpr std::int64_t kPersistence = 100;

// Multipliers push objectives out of the cached cones, so costly components first get plain branching.
constexpr int kBranchesBeforeSteps = 100;

}  // namespace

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
  const std::int64_t work = kWorkPerProblem + kWorkPerVariable * instance.layout.variables();
  return {kStepsPerNode, costly || instance.plan.user_components ? kPersistence * work : work,
          costly ? kBranchesBeforeSteps : 0,
          split == Split::fine ? std::max(kLeastWorkWhileFar, work / kShareWhileFar) : kEndless};
}

}  // namespace amortix::detail
