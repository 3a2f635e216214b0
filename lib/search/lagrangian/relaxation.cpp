#include "search/lagrangian/relaxation.h"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "base/parameters.h"
#include "model/argmax.h"

namespace amortix::detail {
namespace {

constexpr double kRounding = 2 * std::numeric_limits<double>::epsilon();

// An oracle's own tolerance grows with the multipliers in its scores. Allowing this much for it
// refuses a proof that rests on multipliers a thousand times the loss.
constexpr double kOracleRounding = 1e-3 * kTolerance;

}  // namespace

void Relaxation::reset(const Layout& layout, const Query& query, std::span<const Subproblem> components,
                       bool argmax_separated) {
  layout_ = &layout;
  scores_ = query.scores;
  argmax_ = query.argmax;
  components_ = components;
  deadline_ = query.deadline;
  epsilon_ = query.epsilon;
  resolution_ = query.resolution;
  argmax_separated_ = argmax_separated;

  adjusted_ = room_for(scores_.size(), room_);
  any_score_changed_ = false;
  if (is_touched_.size() < argmax_.size()) is_touched_.resize(argmax_.size());
  for (const int g : touched_) is_touched_[g] = 0;
  touched_.clear();
  floor_ = 0;
  floored_ = 0;
  labels_.assign(argmax_.begin(), argmax_.end());
  solved_.assign(components.size(), {});
  is_undivided_ = components.size() == 1 && components[0].groups.size() == argmax_.size() &&
                  std::ranges::is_sorted(components[0].groups);
  if (!components.empty()) assign_owners();

  multipliers_.clear();
  add_multipliers();
  largest_multiplier_ = 0;
  drift_ = {};
  changes_.clear();
  saved_labels_.clear();
  saved_numbers_.clear();
  marked_rows_.clear();
  queried_ = oracle_work_ = 0;
  answered_by_.reset();
}

/// Tells each group its component, and touches those that have one.
void Relaxation::assign_owners() {
  owners_.assign(argmax_.size(), is_undivided_ ? 0 : -1);
  if (is_undivided_) return touch_all();
  for (int k = 0; k < std::ssize(components_); ++k) {
    for (const int g : components_[k].groups) {
      owners_[g] = k;
      touch(g);
    }
  }
}

void Relaxation::touch(int group) {
  if (std::exchange(is_touched_[group], 1) != 0) return;
  touched_.push_back(group);
  const bool shared = layout_->variable(group, 0) >= std::ssize(adjusted_);
  if (shared && is_touched_[group - 1] != 0) return;
  subtract_label(layout_->of(scores_, group), argmax_[group], adjusted(group).data());
}

/// Does what `touch` does for every group, in one pass. No group may have been touched yet.
void Relaxation::touch_all() {
  touched_.resize(argmax_.size());
  std::iota(touched_.begin(), touched_.end(), 0);
  std::fill_n(is_touched_.begin(), touched_.size(), 1);
  measure_from_best(*layout_, scores_, argmax_, adjusted_);
}

void Relaxation::add_multipliers() {
  for (int r = static_cast<int>(multipliers_.size()); r < pool_.size(); ++r) {
    const auto terms = pool_[r].terms;
    if (!terms.empty() && layout_->variable(terms.back().group + 1, 0) >= std::ssize(adjusted_))
      unshare_scores();
    if (touched_.size() < argmax_.size())
      pool_[r].each_group([this](int group, auto /*terms*/) { touch(group); });
    const auto in_component = [this](const Term& term) { return owner(term.group) >= 0; };
    multipliers_.push_back({.coupled = !components_.empty() && std::ranges::any_of(terms, in_component)});
  }
}

/// Gives each of the groups that share their scores a copy of its own.
void Relaxation::unshare_scores() {
  if (std::ssize(adjusted_) == layout_->variables()) return;
  const std::vector<double> shared(adjusted_.begin(), adjusted_.end());
  layout_->expand(shared, room_);
  adjusted_ = room_;
}

void Relaxation::retire_idle_rows() {
  const int first = marked_rows_.empty() ? 0 : marked_rows_.back();
  const auto is_idle = [](const Multiplier& multiplier) { return multiplier.idle_steps >= kStepsUntilIdle; };
  const auto count = std::count_if(multipliers_.begin() + first, multipliers_.end(), is_idle);
  if (count < std::max(kFewestRetiring, pool_.size() / 2)) return;
  std::vector<bool> idle(multipliers_.size());
  std::transform(multipliers_.begin() + first, multipliers_.end(), idle.begin() + first, is_idle);
  pool_.retire(idle);
  multipliers_.erase(std::remove_if(multipliers_.begin() + first, multipliers_.end(), is_idle),
                     multipliers_.end());
}

Objective Relaxation::adjusted_scores() {
  for (int g = 0; g < layout_->groups(); ++g) touch(g);
  return adjusted_;
}

Status Relaxation::maximise() {
  for (int k = 0; k < std::ssize(components_); ++k) {
    if (!solved_[k].stale) continue;
    if (const Status status = maximise(k); status != Status::optimal) return status;
  }
  return Status::optimal;
}

/// The adjusted scores of some groups, side by side.
Objective Relaxation::gather(std::span<const int> groups) {
  const bool consecutive = !groups.empty() && std::ranges::adjacent_find(groups, [](int a, int b) {
                                                return b != a + 1;
                                              }) == groups.end();
  if (consecutive) return {adjusted(groups.front()).begin(), adjusted(groups.back()).end()};
  query_scores_.clear();
  for (const int g : groups)
    query_scores_.insert(query_scores_.end(), adjusted(g).begin(), adjusted(g).end());
  return query_scores_;
}

Status Relaxation::maximise(int component) {
  const std::span<const int> groups = components_[component].groups;
  const Objective scores = is_undivided_ ? adjusted_ : gather(groups);
  queried_ += std::ssize(scores);
  query_labels_.resize(groups.size());
  const Outcome outcome = components_[component].oracle->maximise(
      {.scores = scores,
       .deadline = deadline_,
       .epsilon = epsilon_,
       .argmax = is_undivided_ && !any_score_changed_ ? argmax_ : Labels{},
       .resolution = resolution_ / static_cast<double>(2 * components_.size())},
      query_labels_);
  oracle_work_ += outcome.work;
  // A constraint's own oracle has no cache that could make up for its work later.
  if (!components_[component].oracle_name.empty())
    queried_ += std::max<std::int64_t>(0, outcome.work - 2 * std::ssize(scores));
  answered_by_ = answered_by_.value_or(outcome.by) == outcome.by ? outcome.by : By::dual;
  if (!outcome.feasible()) return outcome.status;
  if (is_undivided_) {
    labels_.swap(query_labels_);
  } else {
    for (std::size_t i = 0; i < groups.size(); ++i) labels_[groups[i]] = query_labels_[i];
  }
  solved_[component] = {.stale = false, .gap = outcome.gap};
  return Status::optimal;
}

bool Relaxation::separate() {
  if (std::exchange(argmax_separated_, false)) return false;
  const bool feasible = pool_.separate(labels_);
  oracle_work_ += pool_.take_work();
  add_multipliers();
  return feasible;
}

bool Relaxation::step() {
  for (int r = 0; r < pool_.size(); ++r) {
    Multiplier& multiplier = multipliers_[r];
    const Pull pull = pull_on(pool_[r], multiplier.value, labels_);
    multiplier.idle_steps = pull.direction == 0 && multiplier.value == 0 ? multiplier.idle_steps + 1 : 0;
    if (pull.direction != 0 && !step(r, pull)) return false;
  }
  if (pool_.size() >= kFewestRetiring) retire_idle_rows();
  return true;
}

bool Relaxation::step(int row, const Pull& pull) {
  Multiplier& multiplier = multipliers_[row];
  line_.scan(pool_[row], pull.direction, *layout_, adjusted_, labels_);
  double length = step_length(multiplier, pull, line_.crossing(pull.excess));
  if (multiplier.value * pull.direction < 0) length = std::min(length, std::abs(multiplier.value));
  if (length == kInfinity) return false;
  length = std::min(length, kLongestStep);

  shift(row, pull.direction * length);
  double excess = pull.excess;
  for (std::size_t rank = 0; const Breakpoint* next = line_.nearest(rank); ++rank) {
    if (next->length > length || (next->length == length && excess <= 0)) break;
    if (owner(next->group) < 0) relabel(*next);
    excess -= next->relief;
  }
  return true;
}

double Relaxation::step_length(const Multiplier& multiplier, const Pull& pull,
                               const Crossing& crossing) const {
  if (crossing.from == kInfinity) return kInfinity;
  // The middle of the crossing leaves no ties, which would stall the next row. But its far end may
  // be a mask, and a multiplier of that size would round the other scores away.
  double reach = std::max(crossing.from, largest_multiplier_);
  if (reach == 0) reach = smallest_loss();
  const double length = crossing.from + std::min((crossing.to - crossing.from) / 2, reach);
  if (!multiplier.coupled) return length;

  // A component's breakpoints are unknown: double the step until it overshoots, and then halve it.
  const double last = multiplier.last_step * pull.direction;
  if (last == 0) return length > 0 ? length : reach;
  return last > 0 ? 2 * last : -last / 2;
}

void Relaxation::set_multiplier(int row, double value) {
  const double limit = value > 0 ? pool_[row].upper : pool_[row].lower;
  assert(value == 0 || std::isfinite(limit));
  multipliers_[row].value = value;
  multipliers_[row].bound_term = value == 0 ? 0 : value * limit;
  largest_multiplier_ = std::max(largest_multiplier_, std::abs(value));
}

void Relaxation::shift(int row, double delta) {
  Multiplier& multiplier = multipliers_[row];
  const double size = std::abs(multiplier.value) + std::abs(delta);
  set_multiplier(row, multiplier.value + delta);
  multiplier.last_step = delta;
  const std::span<const Term> terms = pool_[row].terms;
  if (!marked_rows_.empty()) {
    for (const Term& term : terms) remember(layout_->variable(term.group, term.label));
  }
  any_score_changed_ = true;
  double weight = 0;
  for (const Term& term : terms) {
    adjusted_[layout_->variable(term.group, term.label)] -= delta * term.coefficient;
    weight += std::abs(term.coefficient);
  }
  if (multiplier.coupled) mark_stale(terms, delta);
  const bool trusts_tolerance = multiplier.coupled && resolution_ == kInfinity;
  drift_.error += size * (kRounding * weight + (trusts_tolerance ? kOracleRounding : 0));
  drift_.moved += std::abs(delta) * weight;
  ++drift_.steps;
}

/// A component's answer stays optimal while its labels only gain and the others only lose.
void Relaxation::mark_stale(std::span<const Term> terms, double delta) {
  for (const Term& term : terms) {
    const int k = owners_[term.group];
    if (k < 0 || (labels_[term.group] == term.label) != (delta * term.coefficient > 0)) continue;
    solved_[k].stale = true;
    if (solved_.size() == 1) return;
  }
}

void Relaxation::relabel(const Breakpoint& passed) {
  // At the breakpoint itself the labels tie, and rounding must not send the group back.
  const auto scores = adjusted(passed.group);
  const int best = argmax(scores);
  const double behind = scores[best] - scores[passed.label];
  const bool tied = behind <= kRounding * (std::abs(scores[best]) + largest_multiplier_);
  labels_[passed.group] = tied ? passed.label : best;
  if (tied) drift_.error += behind;
}

void Relaxation::ban(int group, int label) {
  const int variable = layout_->variable(group, label);
  any_score_changed_ = true;
  if (!marked_rows_.empty()) remember(variable);
  adjusted_[variable] = kForbidden;
}

double Relaxation::smallest_loss() const {
  double smallest = kInfinity;
  for (const int g : touched_) {
    for (const double score : layout_->of(adjusted_, g))
      smallest = std::min(smallest, score < 0 ? -score : kInfinity);
  }
  return smallest == kInfinity ? 1 : smallest;
}

bool Relaxation::stationary() const {
  for (int r = 0; r < pool_.size(); ++r) {
    if (pull_on(pool_[r], multipliers_[r].value, labels_).direction != 0) return false;
  }
  return true;
}

std::optional<Branch> Relaxation::choose_branch() {
  // The row with the largest multiplier has the most at stake, and its nearest breakpoint is the
  // group most in doubt.
  std::optional<Branch> best;
  double stake = -1;
  for (int r = 0; r < pool_.size(); ++r) {
    const double multiplier = multipliers_[r].value;
    if (std::abs(multiplier) <= stake) continue;
    const Row row = pool_[r];
    const Pull pull = pull_on(row, multiplier, labels_);
    if (pull.direction == 0) continue;
    line_.scan(row, pull.direction, *layout_, adjusted_, labels_);
    const Breakpoint* nearest = line_.nearest(0);
    for (std::size_t rank = 1; nearest != nullptr && !is_fixable(nearest->group); ++rank)
      nearest = line_.nearest(rank);
    if (nearest == nullptr) continue;  // Only steps can settle this row.
    const int group = nearest->group;
    best = {r, group, pull.direction, coefficient_of(row.terms_of(group), labels_[group])};
    stake = std::abs(multiplier);
  }
  return best;
}

bool Relaxation::moves(const Branch& branch, int label) const {
  const double coefficient = coefficient_of(pool_[branch.row].terms_of(branch.group), label);
  return branch.direction * (branch.coefficient - coefficient) > 0;
}

void Relaxation::write_movers(const Branch& branch, std::vector<int>& variables) const {
  variables.clear();
  for (int label = 0; label < layout_->size(branch.group); ++label) {
    const int variable = layout_->variable(branch.group, label);
    if (adjusted_[variable] != kForbidden && moves(branch, label)) variables.push_back(variable);
  }
}

/// Forbids the labels that do not move the branch's row.
void Relaxation::force(const Branch& branch) {
  for (int label = 0; label < layout_->size(branch.group); ++label) {
    if (!moves(branch, label)) ban(branch.group, label);
  }
  choose_again(branch.group);
}

bool Relaxation::forbid(int group, int label) {
  assert(is_touched_[group] != 0);  // Only a row of the pool leads to a strike.
  if (!is_fixable(group)) return true;
  ban(group, label);
  if (label == labels_[group]) choose_again(group);
  return adjusted(group)[labels_[group]] != kForbidden;
}

/// For a group whose label has been forbidden.
void Relaxation::choose_again(int group) {
  labels_[group] = argmax(adjusted(group));
  if (owner(group) >= 0) solved_[owner(group)].stale = true;
}

/// Forbids each label that would burden the row more than its group's present one. A component would
/// otherwise answer a forced group by moving another into its place.
void Relaxation::hold(const Row& row, double direction) {
  row.each_group([&](int group, std::span<const Term> terms) {
    const double present = coefficient_of(terms, labels_[group]);
    for (int label = 0; is_fixable(group) && label < layout_->size(group); ++label) {
      if (direction * (coefficient_of(terms, label) - present) > 0) ban(group, label);
    }
  });
}

bool Relaxation::force_rows() {
  bool moved = false;
  for (int r = 0; r < pool_.size(); ++r) {
    const Row row = pool_[r];
    Pull pull = pull_on(row, 0, labels_);
    if (pull.direction == 0) continue;
    line_.scan(row, pull.direction, *layout_, adjusted_, labels_);
    for (std::size_t rank = 0; pull.excess > 0 && line_.nearest(rank) != nullptr; ++rank) {
      const auto [length, relief, group, label] = *line_.nearest(rank);
      if (!is_fixable(group)) continue;
      force({r, group, pull.direction, coefficient_of(row.terms_of(group), labels_[group])});
      pull.excess -= relief;
      moved = true;
    }
    if (multipliers_[r].coupled) hold(row, pull.direction);
  }
  return moved;
}

Relaxation::Mark Relaxation::mark() {
  const Mark mark{changes_.size(),       saved_labels_.size(), touched_.size(),
                  saved_numbers_.size(), marked_rows_.size(),  drift_};
  for (const int g : touched_) saved_labels_.push_back(labels_[g]);
  for (const Multiplier& multiplier : multipliers_) saved_numbers_.push_back(multiplier.value);
  for (const Solved& solved : solved_) saved_numbers_.push_back(solved.gap);
  marked_rows_.push_back(pool_.size());
  return mark;
}

void Relaxation::undo(const Mark& mark) {
  assert(mark.depth < marked_rows_.size() && mark.changes <= changes_.size());
  for (; changes_.size() > mark.changes; changes_.pop_back()) {
    adjusted_[changes_.back().variable] = changes_.back().score;
  }
  for (std::size_t i = 0; i < touched_.size(); ++i)
    labels_[touched_[i]] = i < mark.touched ? saved_labels_[mark.labels + i] : argmax_[touched_[i]];
  std::size_t next = mark.numbers;
  largest_multiplier_ = 0;
  for (int r = 0; r < pool_.size(); ++r)
    set_multiplier(r, r < marked_rows_[mark.depth] ? saved_numbers_[next++] : 0);
  for (Solved& solved : solved_) solved = {.stale = false, .gap = saved_numbers_[next++]};
  saved_labels_.resize(mark.labels);
  saved_numbers_.resize(mark.numbers);
  drift_ = mark.drift;
  marked_rows_.resize(mark.depth);
}

void Relaxation::forget_steps() {
  for (Multiplier& multiplier : multipliers_) multiplier.last_step = 0;
}

double Relaxation::value() const {
  double value = 0;
  for (const int g : touched_)
    value += layout_->score(scores_, g, labels_[g]) - layout_->score(scores_, g, argmax_[g]);
  return value;
}

double Relaxation::floor() {
  for (; floored_ < touched_.size(); ++floored_) {
    const auto group = layout_->of(scores_, touched_[floored_]);
    const double best = group[argmax_[touched_[floored_]]];
    double worst = best;
    for (const double score : group) worst = score == kForbidden ? worst : std::min(worst, score);
    floor_ += worst - best;
  }
  return floor_;
}

std::int64_t Relaxation::take_work() {
  constexpr std::int64_t kScoresPerUnit = 4;  // A sweep over scores is that much quicker than a visit.
  return std::ssize(labels_) + static_cast<std::int64_t>(pool_.rows().nonzeros()) +
         std::exchange(queried_, 0) / kScoresPerUnit;
}

double Relaxation::bound() const {
  double bound = drift_.error;
  for (const int g : touched_) bound += layout_->score(adjusted_, g, labels_[g]);
  for (const Solved& solved : solved_) bound += solved.gap;
  for (const Multiplier& multiplier : multipliers_) bound += multiplier.bound_term;
  if (resolution_ == kInfinity || drift_.steps == 0) return bound;
  // The scores' own last digits are far below the tolerance, but not always below a resolution.
  const auto additions = static_cast<double>(drift_.steps + pool_.size() + std::ssize(touched_));
  return bound + additions * std::numeric_limits<double>::epsilon() / 2 * (std::abs(bound) + drift_.moved);
}

}  // namespace amortix::detail
