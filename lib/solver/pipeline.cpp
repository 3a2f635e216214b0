#include "solver/pipeline.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "amortix/error.h"
#include "model/argmax.h"
#include "model/status.h"
#include "solver/masks.h"
#include "solver/ranking.h"
#include "solver/strategy.h"

namespace amortix::detail {
namespace {

// Scores beyond this are scaled by a power of two, so that no sum or difference overflows.
constexpr double kLargestScore = 1e200;
constexpr double kDownscale = 0x1p-400;

// Softer masks are worth another solve if they are this many times smaller than the loss.
constexpr double kLeastSoftening = 64;

const Options& validated(const Options& options) {
  if (!(options.time_limit >= 0)) throw Error{"the time limit must be a number of seconds, 0 or more"};
  if (!(options.epsilon >= 0 && options.epsilon < kInfinity))
    throw Error{"epsilon must be a finite number, 0 or more"};
  return options;
}

}  // namespace

Pipeline::Pipeline(const Options& options, Probe* probe)
    : options_{validated(options)}, search_{options_, probe} {}

Labels Pipeline::solve(const View& view, Result& result) {
  if (view.plan().shortcut && hurried() && options_.split == Split::automatic &&
      view.magnitude() <= kLargestScore) {
    labels_.resize(view.layout().groups());
    if (const auto found = view.shortcut(labels_)) {
      result = {Status::optimal, found->score, found->score, found->by};
      changed_ = found->by != By::argmax;
      count(view, result.status, result.by);
      return labels_;
    }
  }
  return solve(view, {.scores = view.scores(), .epsilon = options_.epsilon}, result);
}

Labels Pipeline::solve(const View& view, const Request& request, Result& result) {
  const Job job = begin(view, request);
  const Verdict verdict = solve_first(job);
  result = result_of(job, verdict, labels_);
  return result.feasible() ? Labels{labels_} : Labels{};
}

void Pipeline::expect_rankable(int count) const {
  if (count < 1 || count > kMostRanked)
    throw Error{fmt::format("the number of best answers must be from 1 to {}", kMostRanked)};
  if (options_.epsilon > 0)
    throw Error{"the best answers are exact, so they cannot be combined with epsilon"};
}

void Pipeline::solve_best(const View& view, int count,
                          const std::function<void(const Result&, Labels)>& give) {
  expect_rankable(count);
  if (count > 1 && !can_fix(view))
    throw Error{"the best answers need to fix variables, which Fixing::never rules out"};
  const Job job = begin(view, {view.scores()});
  Verdict verdict = solve_first(job);
  Result result = result_of(job, verdict, labels_);
  if (result.status != Status::optimal || count == 1)
    return give(result, result.feasible() ? Labels{labels_} : Labels{});

  Ranking ranking{view.layout(), job.scores, view.decisions()};
  ranking.next_open();
  ranking.record(labels_);
  if (changed_ && !view.plan().opaque) {
    Relaxation& root = search_.multipliers_for(job, argmax_, labels_);
    ranking.tighten(root.adjusted_scores(), -root.bound());
  }
  for (int given = 0; given < count; ++given) {
    while (const auto scores = ranking.next_open()) {
      if (!job.deadline.passed()) verdict = optimise_precisely({{*scores}, view, job.deadline});
      if (job.deadline.passed() || !is_proven(verdict.status))
        return give({.bound = result.bound, .by = verdict.by}, {});
      if (verdict.status == Status::optimal) ranking.record(labels_);
    }
    const auto labels = ranking.next_best();
    if (!labels) return;
    result = result_of(job, {Status::optimal, result.by}, *labels);
    give(result, *labels);
  }
}

Job Pipeline::begin(const View& view, const Request& request) {
  Job job{request, view, Deadline{options_.time_limit, &options_.stop}};
  if (view.magnitude() <= kLargestScore) return job;
  scaled_.resize(job.scores.size());
  std::ranges::transform(job.scores, scaled_.begin(), [](double score) { return kDownscale * score; });
  job.scores = scaled_;
  job.scale = kDownscale;
  return job;
}

Verdict Pipeline::solve_first(const Job& job) {
  const Verdict verdict = optimise_precisely(job);
  count(job.view, verdict.status, verdict.by);
  return verdict;
}

void Pipeline::count(const View& view, Status status, By by) {
  if (totals_.problems++ < problems_to_examine_) {
    if (const auto alike = view.looks_like_probabilities()) {
      totals_.looks_like_probabilities = *alike;
      if (!*alike) problems_to_examine_ = 0;
    }
  }
  totals_.changed += changed_ ? 1 : 0;
  ++by_status_.at(static_cast<int>(status));
  ++by_method_.at(static_cast<int>(by));
}

/// Other options ask their oracles for every problem, since they are chosen to study or to feed them.
bool Pipeline::hurried() const {
  return options_.oracle == BaseSolver::automatic &&
         (options_.split == Split::automatic || options_.split == Split::fine);
}

Result Pipeline::result_of(const Job& job, const Verdict& verdict, Labels labels) const {
  const Layout& layout = job.view.layout();
  Result result{.status = verdict.status, .by = verdict.by};
  if (result.status == Status::infeasible) return result;
  const double score = result.feasible() ? total_score(layout, job.scores, labels) : -kInfinity;
  const double bound = result.status == Status::optimal
                           ? score
                           : std::max(score, total_score(layout, job.scores, argmax_) + verdict.bound);
  result.bound = job.view.user_score(bound / job.scale);
  if (!result.feasible()) return result;
  result.score = result.status == Status::optimal ? result.bound : job.view.user_score(score / job.scale);
  if (!std::isfinite(result.score)) throw Error{"the total score overflows a double"};
  return result;
}

/// Solves again for as long as masks can be softened.
Verdict Pipeline::optimise_precisely(const Job& job) {
  Verdict verdict = optimise(job);
  if (verdict.status != Status::optimal || labels_ == argmax_) return verdict;
  const bool changed = changed_;
  const Layout& layout = job.view.layout();
  double size = loss_of(layout, job.scores, argmax_, labels_);
  if (size < kSmallestMask || !can_fix(job.view)) return verdict;
  for (;;) {
    const double soft_mask = soften_masks(layout, job.scores, argmax_, labels_, softened_);
    if (!(soft_mask * kLeastSoftening < size)) return verdict;
    const std::vector<int> before = labels_;
    verdict = optimise({{softened_}, job.view, job.deadline});
    argmax(layout, job.scores, argmax_);
    changed_ = changed;
    if (verdict.status != Status::optimal) {
      labels_ = before;
      return {Status::bounded, verdict.by, kTolerance * size - loss_of(layout, job.scores, argmax_, labels_)};
    }
    size = soft_mask;
  }
}

Verdict Pipeline::optimise(const Job& job) {
  const View& view = job.view;
  changed_ = false;
  argmax_.resize(view.layout().groups());
  if (!argmax(view.layout(), job.scores, argmax_)) return {Status::infeasible, By::argmax};
  labels_ = argmax_;
  if (!view.reconcile(job.scores, labels_)) return {Status::infeasible, By::argmax};
  if (view.plan().opaque) {
    const Verdict verdict = search_.run(job, {argmax_}, labels_);
    changed_ = verdict.status != Status::optimal || loss_of(view.layout(), job.scores, argmax_, labels_) > 0;
    return verdict;
  }

  violated_.clear();
  view.find_violated(labels_, violated_);
  changed_ = !violated_.empty();
  if (changed_)
    return search_.run(job, labels_ == argmax_ ? Argmax{argmax_, violated_} : Argmax{argmax_}, labels_);
  if (hurried() || argmax_.empty()) return {Status::optimal, By::argmax};
  const std::vector<int> known = labels_;
  if (const Verdict verdict = search_.run(job, {argmax_}, labels_); verdict.status == Status::optimal)
    return verdict;
  labels_ = known;
  return {Status::optimal, By::argmax};
}

Statistics Pipeline::statistics() const {
  Statistics statistics = totals_;
  for (std::size_t s = 0; s < by_status_.size(); ++s)
    statistics.status[static_cast<Status>(s)] = by_status_.at(s);
  for (std::size_t m = 0; m < by_method_.size(); ++m) statistics.by[static_cast<By>(m)] = by_method_.at(m);
  search_.report(statistics);
  return statistics;
}

}  // namespace amortix::detail
