#include "search/conflict_solver.h"

namespace amortix::detail {
namespace {

constexpr std::int64_t kWorkOfFirstTry = 1'000'000, kWorkOfFirstTryPerGroup = 20'000;

}  // namespace

bool ConflictSolver::is_quick(Conflicts& conflicts, int root) {
  if (conflicts.traits(root).all_implications || conflicts.lone_component(root) != nullptr) return true;
  return conflicts.traits(root).all_counts && write(conflicts, root);
}

/// Makes the conflict the excerpt, and returns whether it is a matching.
bool ConflictSolver::write(Conflicts& conflicts, int root) {
  if (matched_root_ == root) return true;
  conflicts.write(root, excerpt_);
  const Conflicts::Traits& traits = conflicts.traits(root);
  const bool is_matching = traits.all_counts && !traits.all_implications &&
                           matching_.bind(excerpt_.instance.layout, excerpt_.rows);
  matched_root_ = is_matching ? root : -1;
  return is_matching;
}

Objective ConflictSolver::gather(const Layout& layout, Objective scores, std::span<const int> groups) {
  Instance& conflict = excerpt_.instance;
  conflict.room.clear();
  for (const int g : groups) {
    for (const double score : layout.of(scores, g)) conflict.room.push_back(score);
  }
  found_.resize(groups.size());
  return conflict.scores = conflict.room;
}

void ConflictSolver::solve(Conflicts& conflicts, OpenConflict& open, const Query& whole, bool first_try,
                           std::span<int> labels) {
  const Layout& layout = conflicts.layout();
  const Subproblem* const component = conflicts.lone_component(open.root);
  if (component == nullptr) static_cast<void>(write(conflicts, open.root));
  const std::span<const int> groups = component != nullptr ? component->groups : excerpt_.groups;
  Query query{.scores = gather(layout, whole.scores, groups),
              .deadline = whole.deadline,
              .resolution = whole.resolution,
              .watch = whole.watch};
  if (first_try && component != nullptr)
    query.work = kWorkOfFirstTry + kWorkOfFirstTryPerGroup * std::ssize(groups);
  Outcome outcome = component != nullptr ? component->oracle->maximise(query, found_)
                                         : solve_excerpt(conflicts, open.root, query, first_try);

  double loss = 0;
  for (std::size_t i = 0; outcome.feasible() && i < groups.size(); ++i)
    loss += layout.score(whole.scores, groups[i], whole.argmax[groups[i]]) -
            layout.score(whole.scores, groups[i], found_[i]);
  if (outcome.status == Status::optimal ||
      (outcome.feasible() && (!open.outcome.feasible() || loss < open.loss))) {
    for (std::size_t i = 0; i < groups.size(); ++i) labels[groups[i]] = found_[i];
    open.loss = loss;
  }
  if (outcome.status == Status::unknown) outcome.status = open.outcome.status;
  outcome.bound = std::min(outcome.bound, open.outcome.bound);
  open.outcome = outcome;
}

Outcome ConflictSolver::solve_excerpt(Conflicts& conflicts, int root, Query query, bool first_try) {
  const Instance& conflict = excerpt_.instance;
  Conflicts::Traits& traits = conflicts.traits(root);
  if (traits.all_implications) {
    closure_.bind(conflict.layout.groups(), excerpt_.rows);
    return closure_.maximise(query, found_);
  }
  if (matched_root_ == root) {
    const Outcome outcome = matching_.maximise(query, found_);
    if (is_proven(outcome.status) || outcome.paused) return outcome;
  }
  if (query.deadline->passed()) return {Status::unknown, By::dual};
  // Without a time limit, an early answer is of no use.
  query.accept_unproven = first_try && query.deadline->seconds_left() < kInfinity;
  query.watch = nullptr;
  const Outcome outcome = search(conflict, query, found_);
  if (is_proven(outcome.status) || !conflict.plan.user_components || query.accept_unproven ||
      query.deadline->passed())
    return outcome;
  // Only the engine can use the components' oracles, and it has given up. Rows alone are open to every way.
  traits.is_relaxed = true;
  conflicts.write(root, excerpt_);
  return search(conflict, query, found_);
}

}  // namespace amortix::detail
