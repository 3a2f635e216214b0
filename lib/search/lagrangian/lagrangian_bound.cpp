#include "search/lagrangian/lagrangian_bound.h"

#include <algorithm>
#include <utility>

#include "base/parameters.h"

namespace amortix::detail {
namespace {

// One unit of effort takes about as long as this many of `Outcome::work`.
constexpr std::int64_t kWorkPerEffort = 4;

}  // namespace

void LagrangianBound::reset(const Layout& layout, const Query& query, std::span<const Subproblem> components,
                            bool argmax_separated) {
  relaxation.reset(layout, query, components, argmax_separated);
  layout_ = &layout;
  query_ = &query;
  saved_.clear();
  value = 0;
  trail_length_ = 0;
  is_evaluated_ = is_paused_at_root_ = false;
  node_steps_ = stalled_steps_ = 0;
  steps = branches_ = spent_ = 0;
  next_repair_ = kWorkBeforeRepair + kStepsBeforeRepair * layout.groups();
}

/// One call maximises the relaxation, and then takes one step or asks for a branch.
Bound::State LagrangianBound::raise(const Trail& trail, double /*cutoff*/) {
  is_paused_at_root_ = false;
  const std::optional<State> end = std::exchange(is_evaluated_, false) ? std::nullopt : evaluate(trail);
  return end ? *end : move_on();
}

/// Returns a state unless the node is to go on at once.
[[gnu::always_inline]] inline std::optional<Bound::State> LagrangianBound::evaluate(const Trail& trail) {
  bool has_labels = true;
  trail.each_strike_since(std::exchange(trail_length_, trail.length()), [&](int variable) {
    const int group = trail.group_of(variable);
    has_labels = has_labels && relaxation.forbid(group, variable - layout_->variable(group, 0));
  });
  const Status status = has_labels ? relaxation.maximise() : Status::infeasible;
  if (status == Status::infeasible) value = kInfinity;
  if (status == Status::optimal) {
    const double own = -relaxation.bound();
    stalled_steps_ = own > value || node_steps_ == 0 ? 0 : stalled_steps_ + 1;
    value = std::max(value, own);
    if (branches_ > 0 && is_below_floor()) value = kInfinity;
  }
  const bool is_feasible = status == Status::optimal && value < best_.cutoff() && relaxation.separate();
  if (is_feasible) best_.offer(relaxation.labels(), -relaxation.value());
  take_work();
  if (status == Status::unknown) return query_->deadline->passed() ? State::paused : State::abandoned;
  if (value >= best_.cutoff()) return State::open;
  // With no row left to pull, the gap is the components' own, or rounding.
  if (is_feasible && relaxation.stationary()) return State::stuck;

  if (spent_ > next_repair_ && effort.repairs) [[unlikely]]
    repair();
  if (value >= best_.cutoff()) return State::open;
  is_evaluated_ = has_spent_effort() || query_->deadline->passed();
  return is_evaluated_ ? std::optional{State::paused} : std::nullopt;
}

Bound::State LagrangianBound::move_on() {
  if (branches_ < effort.branches_before_steps || node_steps_ >= effort.steps_per_node ||
      stalled_steps_ >= kStepsUntilStalled) {
    if (branches_ == 0 && pool_.size() >= std::exchange(effort.rows_to_pause, kEndless)) {
      if (effort.repairs && query_->deadline->seconds_left() < kInfinity)
        repair();  // The next stage may find no answer in time.
      is_evaluated_ = is_paused_at_root_ = true;
      return State::paused;
    }
    if (const std::optional<Branch> branch = relaxation.choose_branch()) {
      branch_ = *branch;
      return State::open;
    }
  }
  if (node_steps_ > kMostStepsOfNode) return State::stuck;  // Some row has no group that a branch may touch.
  if (!relaxation.step()) {
    value = kInfinity;
    return State::open;
  }
  ++node_steps_;
  ++steps;
  return State::unfinished;
}

/// The first side keeps the labels that move the branch's row in the way that it needs.
std::optional<Decision> LagrangianBound::decide(const Trail& /*trail*/) {
  relaxation.write_movers(branch_, kept_);
  return Decision{kept_[0], std::span{kept_}.subspan(1)};
}

void LagrangianBound::descend(std::size_t /*depth*/, const Decision& /*decision*/) {
  saved_.push_back({relaxation.mark(), trail_length_, value});
  node_steps_ = 0;
  ++branches_;
}

void LagrangianBound::take_second_side(std::size_t depth) {
  const Saved saved = saved_[depth];
  saved_.resize(depth);
  relaxation.undo(saved.mark);
  relaxation.forget_steps();
  trail_length_ = saved.trail_length;
  value = saved.value;
  node_steps_ = 0;
  is_evaluated_ = false;
}

/// Turns the present labelling into a feasible one, if greedy moves can, and then goes back.
void LagrangianBound::repair() {
  const std::int64_t start = spent_;
  const Relaxation::Mark mark = relaxation.mark();
  for (int round = 0; round < kMostRepairRounds && !query_->deadline->passed(); ++round) {
    if (!relaxation.force_rows() || relaxation.maximise() != Status::optimal) break;
    take_work();
    if (!relaxation.separate()) continue;
    best_.offer(relaxation.labels(), -relaxation.value());
    break;
  }
  relaxation.undo(mark);
  next_repair_ = std::max(spent_ + kWorkBetweenRepairs * (spent_ - start), spent_ + spent_ / 4);
}

/// Whether the bound shows that no labelling is feasible.
bool LagrangianBound::is_below_floor() {
  const double missed = query_->resolution < kInfinity ? query_->resolution / 2 : 0;
  return missed - value < relaxation.floor() * (1 + kTolerance);
}

bool LagrangianBound::has_spent_effort() const {
  return spent_ > effort.work || (spent_ > effort.work_while_far && value < kNearShare * best_.loss());
}

void LagrangianBound::take_work() {
  const std::int64_t own = relaxation.take_work();
  spent_ += own;
  work += kWorkPerEffort * own + relaxation.take_oracle_work();
}

}  // namespace amortix::detail
