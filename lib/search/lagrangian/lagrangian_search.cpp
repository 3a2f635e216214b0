#include "search/lagrangian/lagrangian_search.h"

#include <algorithm>
#include <cassert>
#include <utility>

#include "model/argmax.h"
#include "search/debug_solution.h"

namespace amortix::detail {
namespace {

// After this many steps in a row without a better bound, the multipliers are cycling.
constexpr int kPatience = 2;

// A node that may not branch has only steps, and is left open after this many.
constexpr int kMostSteps = 200;

// One unit of effort takes about as long as this many of `Outcome::work`.
constexpr std::int64_t kWorkPerEffort = 4;

// Most problems are proven before a repair would pay. After that, repairs take a quarter of the work at most.
constexpr std::int64_t kWorkBeforeRepair = 20'000;
constexpr std::int64_t kStepsBeforeRepair = 8;
constexpr std::int64_t kWorkBetweenRepairs = 3;
constexpr int kMostRepairRounds = 50;

// The best answer is near if the bound has accounted for this share of its loss.
constexpr double kNearShare = 0.9;

}  // namespace

Outcome LagrangianSearch::solve(const Layout& layout, const Query& query, const Stage& stage,
                                std::span<int> labels) {
  relaxation_.reset(layout, query, stage.components, stage.argmax_separated);
  forks_.clear();
  effort_ = stage.effort;
  assert(std::ssize(query.argmax) == layout.groups() && labels.size() == query.argmax.size());
  layout_ = &layout;
  query_ = &query;
  pauses_at_root_ = stage.pauses_at_root;
  work_ = 0;
  next_repair_ = kWorkBeforeRepair + kStepsBeforeRepair * layout.groups();
  best_ = labels;
  std::ranges::copy(query.incumbent, labels.begin());
  best_value_ = query.incumbent.empty() ? -kInfinity : -loss_of(layout, query.scores, query.argmax, labels);
  open_bound_ = -kInfinity;
  branches_ = 0;
  finished_ = true;
  const std::int64_t steps_before = totals.steps;

  for (double bound = 0;;) {
    if (const auto branch = tighten(bound)) {
      forks_.push_back({*branch, relaxation_.mark(), bound, false});
      relaxation_.restrict(*branch, true);
      ++branches_;
    } else if (!backtrack(bound)) {
      break;
    }
  }

  const bool found = best_value_ != -kInfinity;
  if (found) show(-kInfinity);
  Outcome outcome{.status = open_bound_ == -kInfinity ? Status::infeasible : Status::unknown,
                  .by = branches_ > 0                 ? By::branching
                        : totals.steps > steps_before ? By::dual
                                                      : relaxation_.answered_by(),
                  .bound = std::max(best_value_, open_bound_),
                  .gap_allowed = query.epsilon > 0 && !stage.components.empty() && finished_};
  work_ += relaxation_.take_work();
  outcome.work = spent();
  outcome.paused = !finished_;
  if (found) outcome.status = beaten(open_bound_) ? Status::optimal : Status::bounded;
  totals.branches += branches_;
  return outcome;
}

/// Lowers the current node's bound. Returns a branch, unless that is the end of the node.
std::optional<Branch> LagrangianSearch::tighten(double& bound) {
  for (int steps = 0, stalled = 0; finished_; ++steps, ++totals.steps) {
    const Status status = relaxation_.maximise();
    if (!query_->debug_solution.empty()) [[unlikely]]
      check_bound(status);
    if (status == Status::infeasible) return std::nullopt;
    if (status == Status::unknown) break;

    const double dual = relaxation_.bound();
    stalled = dual < bound || steps == 0 ? 0 : stalled + 1;
    bound = std::min(bound, dual);
    show(bound);
    if (beaten(bound) || (branches_ > 0 && is_below_floor(bound))) return std::nullopt;
    if (relaxation_.separate()) {
      keep_if_best();
      if (beaten(bound)) return std::nullopt;
      // With no row left to pull, the gap is the components' own, or rounding.
      if (relaxation_.stationary()) {
        open_bound_ = std::max(open_bound_, bound);
        return std::nullopt;
      }
    }

    work_ += relaxation_.take_work();
    if (work_ > next_repair_) [[unlikely]] {
      repair();
      if (beaten(bound)) return std::nullopt;
    }
    if (work_ > effort_.work_while_far && bound > kNearShare * best_value_) break;
    if (work_ > effort_.work || spent() > query_->work || query_->deadline->passed()) break;
    if (branches_ < effort_.branches_before_steps || steps >= effort_.steps_per_node ||
        stalled >= kPatience) {
      if (const auto* pauses = std::exchange(pauses_at_root_, nullptr); pauses != nullptr && (*pauses)()) {
        if (query_->deadline->seconds_left() < kInfinity)
          repair();  // The next stage may find no answer in time.
        break;
      }
      if (const auto branch = relaxation_.choose_branch()) return branch;
    }
    if (steps > kMostSteps) {  // Some row has no group that a branch may touch.
      open_bound_ = std::max(open_bound_, bound);
      return std::nullopt;
    }
    if (!relaxation_.step()) return std::nullopt;
  }
  finished_ = false;
  open_bound_ = std::max(open_bound_, bound);
  return std::nullopt;
}

/// Holds the relaxation against the debug solution, once it has been maximised with that status.
void LagrangianSearch::check_bound(Status status) const {
  if (status == Status::unknown) return;
  const auto is_allowed = [this](int group, int label) { return relaxation_.is_allowed(group, label); };
  DebugSolution{*layout_, *query_, is_allowed}.expect_loss_from(
      status == Status::infeasible ? kInfinity : -relaxation_.bound(), "a Lagrangian bound");
}

/// Moves to the next node that could hold a better answer, and gives its parent's bound.
bool LagrangianSearch::backtrack(double& bound) {
  for (; !forks_.empty(); forks_.pop_back()) {
    Fork& fork = forks_.back();
    relaxation_.undo(fork.mark);
    relaxation_.forget_steps();
    if (fork.second || beaten(fork.bound)) continue;
    fork.second = true;
    fork.mark = relaxation_.mark();
    relaxation_.restrict(fork.branch, false);
    bound = fork.bound;
    return true;
  }
  return false;
}

/// Turns the present labelling into a feasible one, if greedy moves can, and then goes back.
void LagrangianSearch::repair() {
  const std::int64_t start = work_;
  const Relaxation::Mark mark = relaxation_.mark();
  for (int round = 0; round < kMostRepairRounds && !query_->deadline->passed(); ++round) {
    if (!relaxation_.force_rows() || relaxation_.maximise() != Status::optimal) break;
    work_ += relaxation_.take_work();
    if (!relaxation_.separate()) continue;
    keep_if_best();
    break;
  }
  relaxation_.undo(mark);
  next_repair_ = std::max(work_ + kWorkBetweenRepairs * (work_ - start), work_ + work_ / 4);
}

std::int64_t LagrangianSearch::spent() const { return kWorkPerEffort * work_ + relaxation_.oracle_work(); }

void LagrangianSearch::keep_if_best() {
  const double value = relaxation_.value();
  if (value <= best_value_) return;
  best_value_ = value;
  std::ranges::copy(relaxation_.labels(), best_.begin());
}

/// Shows the bound over the current node and all that are left.
void LagrangianSearch::show(double bound) const {
  if (query_->watch == nullptr) return;
  for (const Fork& fork : forks_) bound = fork.second ? bound : std::max(bound, fork.bound);
  query_->show(std::max({bound, open_bound_, best_value_}), best_value_);
}

/// Whether `bound` shows that no labelling is feasible.
bool LagrangianSearch::is_below_floor(double bound) {
  const double missed = query_->resolution < kInfinity ? query_->resolution / 2 : 0;
  return bound + missed < relaxation_.floor() * (1 + kTolerance);
}

/// Whether the incumbent meets `bound`. Its value is minus its loss. Scores with a resolution are whole, so a
/// bound that comes within it of the incumbent leaves no room for a better answer.
bool LagrangianSearch::beaten(double bound) const {
  if (query_->resolution < kInfinity) return bound - query_->resolution / 2 <= best_value_;
  return bound <= best_value_ * (1 - kTolerance);
}

}  // namespace amortix::detail
