#include "solver/strategy.h"

#include <algorithm>

#include "model/user_component.h"
#include "search/split.h"

namespace amortix::detail {
namespace {

// The engine gives up after a few times the work that GLPK needs for an easy problem of that size.
constexpr int kStepsPerNode = 8;
constexpr std::int64_t kWorkPerProblem = 5000;
constexpr std::int64_t kWorkPerVariable = 200;

// It tries far longer where the last resort is hopeless, or there is none.
constexpr std::int64_t kPersistence = 100;

// Multipliers push objectives out of the cached cones, so costly parts first get plain branching.
constexpr int kBranchesBeforeSteps = 100;

}  // namespace

Split split_for(const Plan& plan, const Options& options) {
  if (plan.opaque) return Split::coarse;
  if (options.split != Split::automatic) return options.split;
  if (options.oracle == BaseSolver::automatic) return plan.split;
  // A call of GLPK costs much the same for one group as for an easy problem.
  return plan.costly_parts ? Split::coarse : Split::whole;
}

void write_parts(const View& view, Split split, const Options& options, std::vector<Part>& parts) {
  const bool over_glpk = options.oracle == BaseSolver::glpk;
  if (split == Split::coarse) view.write_coarse_parts(parts);
  if (split == Split::fine) parts = over_glpk ? fine_parts(view) : std::vector<Part>{};
  for (Part& part : parts) part.oracle = over_glpk ? nullptr : part.oracle;
}

bool can_fix(const View& view) {
  std::vector<Part> parts;
  if (view.plan().opaque) view.write_coarse_parts(parts);
  return std::ranges::none_of(parts, [](const Part& part) { return part.user->fixing == Fixing::never; });
}

Effort effort_for(const View& view, Split split) {
  const bool costly = view.plan().costly_parts && split == Split::coarse;
  const std::int64_t work = kWorkPerProblem + kWorkPerVariable * view.layout().variables();
  return {kStepsPerNode, costly || view.plan().opaque ? kPersistence * work : work,
          costly ? kBranchesBeforeSteps : 0};
}

}  // namespace amortix::detail
