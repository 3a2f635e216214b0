#include "search/relaxation.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "model/argmax.h"

namespace amortix::detail {
namespace {

constexpr double kRounding = 2 * std::numeric_limits<double>::epsilon();

// An oracle's own tolerance grows with the multipliers in its scores. Allowing this much for it
// refuses a proof that rests on multipliers a thousand times the loss.
constexpr double kOracleRounding = 1e-3 * kTolerance;

// On an infeasible node the multipliers grow without end. This keeps their sums finite.
constexpr double kLongestStep = 1e220;

}  // namespace

void Relaxation::reset(const View& view, const Query& query, const Argmax& argmax,
                       std::span<const Subproblem> components) {
  view_ = &view;
  layout_ = &view.layout();
  scores_ = query.scores;
  argmax_ = argmax.labels;
  first_violated_ = components.empty() ? argmax.violated : std::span<const RowKey>{};
  components_ = components;
  deadline_ = query.deadline;
  epsilon_ = query.epsilon;

  if (adjusted_.size() < scores_.size()) adjusted_.resize(scores_.size());
  if (is_touched_.size() < argmax_.size()) is_touched_.resize(argmax_.size());
  for (const int g : touched_) is_touched_[g] = 0;
  touched_.clear();
  floor_ = 0;
  floored_ = 0;
  labels_.assign(argmax_.begin(), argmax_.end());
  solved_.assign(components.size(), {});
  if (!components.empty()) owners_.assign(argmax_.size(), -1);
  for (int k = 0; k < std::ssize(components); ++k) {
    for (const int g : components[k].groups) {
      owners_[g] = k;
      touch(g);
    }
  }

  rows_.clear();
  multipliers_.clear();
  known_.clear();
  largest_multiplier_ = 0;
  drift_ = 0;
  changes_.clear();
  saved_labels_.clear();
  saved_numbers_.clear();
  marks_ = 0;
  queried_ = 0;
}

void Relaxation::touch(int group) {
  if (std::exchange(is_touched_[group], 1) != 0) return;
  touched_.push_back(group);
  const auto scores = layout_->of(scores_, group);
  std::ranges::transform(scores, adjusted(group).begin(),
                         [top = scores[argmax_[group]]](double score) { return score - top; });
}

Objective Relaxation::adjusted_scores() {
  for (int g = 0; g < layout_->groups(); ++g) touch(g);
  return std::span{adjusted_}.first(scores_.size());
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
  const auto& [oracle, groups, fixable] = components_[component];
  const Objective scores = gather(groups);
  queried_ += std::ssize(scores);
  query_labels_.resize(groups.size());
  const bool whole =
      rows_.size() == 0 && groups.size() == argmax_.size() && scores.data() == adjusted_.data();
  const Outcome outcome = oracle->maximise(
      {.scores = scores, .deadline = deadline_, .epsilon = epsilon_, .argmax = whole ? argmax_ : Labels{}},
      query_labels_);
  last_by_ = outcome.by;
  if (!outcome.feasible()) return outcome.status;
  for (std::size_t i = 0; i < groups.size(); ++i) labels_[groups[i]] = query_labels_[i];
  solved_[component] = {.stale = false, .gap = outcome.gap};
  return Status::optimal;
}

bool Relaxation::separate() {
  std::span<const RowKey> violated = std::exchange(first_violated_, {});
  if (violated.empty()) {
    violated_.clear();
    view_->find_violated(labels_, violated_);
    violated = violated_;
  }
  for (const RowKey key : violated) {
    const auto place = std::ranges::lower_bound(known_, key);
    if (place != known_.end() && *place == key) continue;
    known_.insert(place, key);
    view_->write_row(key, rows_);
    const auto in_component = [this](const Term& term) { return owner(term.group) >= 0; };
    const auto terms = rows_[rows_.size() - 1].terms;
    for (const Term& term : terms) touch(term.group);
    multipliers_.push_back({.coupled = !components_.empty() && std::ranges::any_of(terms, in_component)});
  }
  return violated.empty();
}

bool Relaxation::step() {
  for (int r = 0; r < rows_.size(); ++r) {
    const Pull pull = pull_on(rows_[r], multipliers_[r].value, labels_);
    if (pull.direction != 0 && !step(r, pull)) return false;
  }
  return true;
}

bool Relaxation::step(int row, const Pull& pull) {
  Multiplier& multiplier = multipliers_[row];
  line_.scan(rows_[row], pull.direction, *layout_, adjusted_, labels_);
  double length = step_length(multiplier, pull, line_.crossing(pull.excess));
  if (multiplier.value * pull.direction < 0) length = std::min(length, std::abs(multiplier.value));
  if (length == kInfinity) return false;
  length = std::min(length, kLongestStep);

  shift(row, pull.direction * length);
  double excess = pull.excess;
  for (const Breakpoint& breakpoint : line_.breakpoints()) {
    if (breakpoint.length > length || (breakpoint.length == length && excess <= 0)) break;
    if (owner(breakpoint.group) < 0) relabel(breakpoint);
    excess -= breakpoint.relief;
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

void Relaxation::shift(int row, double delta) {
  Multiplier& multiplier = multipliers_[row];
  const double size = std::abs(multiplier.value) + std::abs(delta);
  multiplier.value += delta;
  multiplier.last_step = delta;
  largest_multiplier_ = std::max(largest_multiplier_, std::abs(multiplier.value));
  double weight = 0;
  for (const Term& term : rows_[row].terms) {
    const int variable = layout_->variable(term.group, term.label);
    const double change = -delta * term.coefficient;
    set_score(variable, adjusted_[variable] + change);
    weight += std::abs(term.coefficient);
    // An answer stays optimal while its labels only gain and the others only lose.
    const int k = owner(term.group);
    if (k >= 0 && (labels_[term.group] == term.label) == (change < 0)) solved_[k].stale = true;
  }
  drift_ += size * (kRounding * weight + (multiplier.coupled ? kOracleRounding : 0));
}

void Relaxation::relabel(const Breakpoint& passed) {
  // At the breakpoint itself the labels tie, and rounding must not send the group back.
  const auto scores = adjusted(passed.group);
  const int best = argmax(scores);
  const double behind = scores[best] - scores[passed.label];
  const bool tied = behind <= kRounding * (std::abs(scores[best]) + largest_multiplier_);
  labels_[passed.group] = tied ? passed.label : best;
  if (tied) drift_ += behind;
}

void Relaxation::set_score(int variable, double score) {
  if (marks_ > 0) changes_.push_back({variable, adjusted_[variable]});
  adjusted_[variable] = score;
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
  for (int r = 0; r < rows_.size(); ++r) {
    if (pull_on(rows_[r], multipliers_[r].value, labels_).direction != 0) return false;
  }
  return true;
}

std::optional<Branch> Relaxation::choose_branch() {
  // The row with the largest multiplier has the most at stake, and its nearest breakpoint is the
  // group most in doubt.
  std::optional<Branch> best;
  double stake = -1;
  for (int r = 0; r < rows_.size(); ++r) {
    const double multiplier = multipliers_[r].value;
    if (std::abs(multiplier) <= stake) continue;
    const Row row = rows_[r];
    const Pull pull = pull_on(row, multiplier, labels_);
    if (pull.direction == 0) continue;
    line_.scan(row, pull.direction, *layout_, adjusted_, labels_);
    const auto nearest = std::ranges::find_if(line_.breakpoints(), [this](const Breakpoint& breakpoint) {
      return owner(breakpoint.group) < 0 || components_[owner(breakpoint.group)].fixable;
    });
    if (nearest == line_.breakpoints().end()) continue;  // only steps can settle this row
    const int group = nearest->group;
    best = {r, group, pull.direction, coefficient_of(row.terms_of(group), labels_[group])};
    stake = std::abs(multiplier);
  }
  return best;
}

void Relaxation::restrict(const Branch& branch, bool moved) {
  const int group = branch.group;
  const auto terms = rows_[branch.row].terms_of(group);
  for (int label = 0; label < layout_->size(group); ++label) {
    const double coefficient = coefficient_of(terms, label);
    const bool moves = branch.direction * (branch.coefficient - coefficient) > 0;
    if (moves != moved) set_score(layout_->variable(group, label), kForbidden);
  }
  if (!moved) return;
  labels_[group] = argmax(adjusted(group));
  if (owner(group) >= 0) solved_[owner(group)].stale = true;
}

Relaxation::Mark Relaxation::mark() {
  const Mark mark{changes_.size(), saved_labels_.size(), saved_numbers_.size(), rows_.size(), drift_};
  for (const int g : touched_) saved_labels_.push_back(labels_[g]);
  for (const Multiplier& multiplier : multipliers_) saved_numbers_.push_back(multiplier.value);
  for (const Solved& solved : solved_) saved_numbers_.push_back(solved.gap);
  ++marks_;
  return mark;
}

void Relaxation::undo(const Mark& mark) {
  for (; changes_.size() > mark.changes; changes_.pop_back()) {
    adjusted_[changes_.back().variable] = changes_.back().score;
  }
  for (std::size_t i = 0, saved = mark.labels; i < touched_.size(); ++i, ++saved)
    labels_[touched_[i]] = saved < saved_labels_.size() ? saved_labels_[saved] : argmax_[touched_[i]];
  std::size_t next = mark.numbers;
  largest_multiplier_ = 0;
  for (int r = 0; r < rows_.size(); ++r) {
    multipliers_[r].value = r < mark.rows ? saved_numbers_[next++] : 0;
    multipliers_[r].last_step = 0;
    largest_multiplier_ = std::max(largest_multiplier_, std::abs(multipliers_[r].value));
  }
  for (Solved& solved : solved_) solved = {.stale = false, .gap = saved_numbers_[next++]};
  saved_labels_.resize(mark.labels);
  saved_numbers_.resize(mark.numbers);
  drift_ = mark.drift;
  --marks_;
}

double Relaxation::value() const {
  double value = 0;
  for (const int g : touched_)
    value += scores_[layout_->variable(g, labels_[g])] - scores_[layout_->variable(g, argmax_[g])];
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
  constexpr std::int64_t kScoresPerUnit = 4;  // a sweep over scores is that much quicker than a visit
  return std::ssize(labels_) + static_cast<std::int64_t>(rows_.nonzeros()) +
         std::exchange(queried_, 0) / kScoresPerUnit;
}

double Relaxation::bound() const {
  double bound = drift_;
  for (const int g : touched_) bound += adjusted_[layout_->variable(g, labels_[g])];
  for (const Solved& solved : solved_) bound += solved.gap;
  for (int r = 0; r < rows_.size(); ++r) {
    const double multiplier = multipliers_[r].value;
    if (multiplier != 0) bound += multiplier * (multiplier > 0 ? rows_[r].upper : rows_[r].lower);
  }
  return bound;
}

}  // namespace amortix::detail
