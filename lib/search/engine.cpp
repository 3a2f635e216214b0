#include "search/engine.h"

#include <algorithm>

#include "model/argmax.h"

namespace amortix::detail {
namespace {

// After this many steps in a row without a better bound, the multipliers are cycling.
constexpr int kPatience = 2;

// A node that may not branch has only steps, and is left open after this many.
constexpr int kMostSteps = 200;

}  // namespace

Engine::Summary Engine::solve(const View& view, const Query& query, const Argmax& argmax,
                              std::span<const Subproblem> components, const Effort& effort,
                              std::span<int> labels) {
  relaxation_.reset(view, query, argmax, components);
  forks_.clear();
  effort_ = effort;
  deadline_ = query.deadline;
  best_ = labels;
  std::ranges::copy(query.incumbent, labels.begin());
  best_value_ =
      query.incumbent.empty() ? -kInfinity : -loss_of(view.layout(), query.scores, argmax.labels, labels);
  open_bound_ = -kInfinity;
  summary_ = {
      .status = Status::unknown, .by = By::dual, .bound = 0, .finished = true, .steps = 0, .branches = 0};

  for (double bound = 0;;) {
    if (const auto branch = tighten(bound)) {
      forks_.push_back({*branch, relaxation_.mark(), bound, false});
      relaxation_.restrict(*branch, true);
      ++summary_.branches;
    } else if (!backtrack(bound)) {
      break;
    }
  }

  const bool found = best_value_ != -kInfinity;
  if (found) show(-kInfinity);
  if (found) summary_.status = beaten(open_bound_) ? Status::optimal : Status::bounded;
  if (!found && open_bound_ == -kInfinity) summary_.status = Status::infeasible;
  summary_.by = summary_.branches > 0 ? By::branching : By::dual;
  const bool single = components.size() == 1 && components[0].groups.size() == labels.size();
  if (single && summary_.steps == 0 && summary_.branches == 0) summary_.by = relaxation_.last_by();
  summary_.bound = std::max(best_value_, open_bound_);
  return summary_;
}

/// Lowers the current node's bound. Returns a branch, unless that is the end of the node.
std::optional<Branch> Engine::tighten(double& bound) {
  for (int steps = 0, stalled = 0; summary_.finished; ++steps, ++summary_.steps) {
    const Status status = relaxation_.maximise();
    if (status == Status::infeasible) return std::nullopt;
    if (status == Status::unknown) break;

    const double dual = relaxation_.bound();
    stalled = dual < bound || steps == 0 ? 0 : stalled + 1;
    bound = std::min(bound, dual);
    show(bound);
    if (beaten(bound) || (summary_.branches > 0 && bound < relaxation_.floor() * (1 + kTolerance)))
      return std::nullopt;
    if (relaxation_.separate()) {
      keep_if_best();
      if (beaten(bound)) return std::nullopt;
      // With no row left to pull, the gap is the components' own, or rounding.
      if (relaxation_.stationary()) {
        open_bound_ = std::max(open_bound_, bound);
        return std::nullopt;
      }
    }

    effort_.work -= relaxation_.take_work();
    if (effort_.work < 0 || deadline_.passed()) break;
    if (summary_.branches < effort_.branches_before_steps || steps >= effort_.steps_per_node ||
        stalled >= kPatience) {
      if (const auto branch = relaxation_.choose_branch()) return branch;
    }
    if (steps > kMostSteps) {  // a row that no branch may touch
      open_bound_ = std::max(open_bound_, bound);
      return std::nullopt;
    }
    if (!relaxation_.step()) return std::nullopt;
  }
  summary_.finished = false;
  open_bound_ = std::max(open_bound_, bound);
  return std::nullopt;
}

/// Moves to the next node that could hold a better answer, and gives its parent's bound.
bool Engine::backtrack(double& bound) {
  for (; !forks_.empty(); forks_.pop_back()) {
    Fork& fork = forks_.back();
    relaxation_.undo(fork.mark);
    if (fork.second || beaten(fork.bound)) continue;
    fork.second = true;
    fork.mark = relaxation_.mark();
    relaxation_.restrict(fork.branch, false);
    bound = fork.bound;
    return true;
  }
  return false;
}

void Engine::keep_if_best() {
  const double value = relaxation_.value();
  if (value <= best_value_) return;
  best_value_ = value;
  std::ranges::copy(relaxation_.labels(), best_.begin());
}

/// Shows the probe the bound over the current node and all that are left.
void Engine::show(double bound) const {
  if (probe_ == nullptr || !probe_->on_iteration) return;
  for (const Fork& fork : forks_) bound = fork.second ? bound : std::max(bound, fork.bound);
  probe_->on_iteration(std::max({bound, open_bound_, best_value_}), best_value_);
}

/// Whether the incumbent meets `bound`. Its value is minus its loss.
bool Engine::beaten(double bound) const { return bound <= best_value_ * (1 - kTolerance); }

}  // namespace amortix::detail
