#include "solver/pipeline.h"

#include <algorithm>
#include <cmath>

#include "amortix/error.h"
#include "decompose/split.h"
#include "model/argmax.h"
#include "solver/masks.h"

namespace amortix::detail {
namespace {

// Scores beyond this are scaled by a power of two, so that no sum or difference overflows.
constexpr double kLargestScore = 1e200;
constexpr double kDownscale = 0x1p-400;

// The engine gives up after a few times the work that GLPK needs for an easy problem of that size.
constexpr int kStepsPerNode = 8;
constexpr std::int64_t kWorkPerProblem = 5000;
constexpr std::int64_t kWorkPerVariable = 200;

const Options& validated(const Options& options) {
  if (!(options.time_limit >= 0)) throw Error{"the time limit must be a number of seconds, 0 or more"};
  return options;
}

Split chosen_split(const Options& options) {
  if (options.split != Split::automatic) return options.split;
  // A call of GLPK costs much the same for one group as for a sentence.
  return options.oracle == BaseSolver::glpk ? Split::whole : Split::fine;
}

bool proven(Status status) { return status == Status::optimal || status == Status::infeasible; }

}  // namespace

Pipeline::Pipeline(const Options& options)
    : options_{validated(options)},
      split_{chosen_split(options)},
      flat_{split_ == Split::fine && options.oracle == BaseSolver::automatic},
      classes_{options} {}

Labels Pipeline::solve(const View& view, Result& result) {
  const Layout& layout = view.layout();
  const Deadline deadline{options_.time_limit};
  const double scale = view.magnitude() > kLargestScore ? kDownscale : 1;
  Objective scores = view.scores();
  if (scale != 1) {
    scaled_.resize(scores.size());
    std::ranges::transform(scores, scaled_.begin(), [scale](double score) { return scale * score; });
    scores = scaled_;
  }

  Verdict verdict = optimise(view, scores, deadline);
  totals_.changed += violated_.empty() ? 0 : 1;
  if (verdict.status == Status::optimal && !violated_.empty())
    verdict = resolve_masks(view, scores, deadline, verdict);
  ++totals_.problems;
  ++by_status_.at(static_cast<int>(verdict.status));
  ++by_method_.at(static_cast<int>(verdict.by));

  result = {.status = verdict.status, .by = verdict.by};
  if (result.feasible()) result.score = total_score(layout, scores, labels_) / scale;
  if (result.status == Status::optimal) {
    result.bound = result.score;
  } else if (result.status != Status::infeasible) {
    result.bound = std::fmax(result.score, (total_score(layout, scores, argmax_) + verdict.bound) / scale);
  }
  if (std::isinf(result.score) || std::isinf(result.bound)) throw Error{"the total score overflows a double"};
  return result.feasible() ? Labels{labels_} : Labels{};
}

Pipeline::Verdict Pipeline::resolve_masks(const View& view, Objective scores, const Deadline& deadline,
                                          const Verdict& first) {
  if (!soften_masks(view.layout(), scores, argmax_, labels_, softened_)) return first;
  const std::vector<int> labels = labels_;
  const Verdict second = optimise(view, softened_, deadline);
  if (second.status == Status::optimal) return second;
  labels_ = labels;
  return first;
}

Pipeline::Verdict Pipeline::optimise(const View& view, Objective scores, const Deadline& deadline) {
  violated_.clear();
  argmax_.resize(view.layout().groups());
  if (!argmax(view.layout(), scores, argmax_)) return {Status::infeasible, By::argmax};
  view.find_violated(argmax_, violated_);
  labels_ = argmax_;
  // Other splits ask their oracles even so, since they are chosen to study or to feed them.
  if (violated_.empty() && (flat_ || argmax_.empty())) return {Status::optimal, By::argmax};

  Verdict verdict{Status::unknown, By::glpk};
  if (split_ != Split::whole) verdict = decompose(view, scores, deadline);
  if (split_ == Split::whole || (!proven(verdict.status) && !deadline.passed()))
    verdict = solve_whole(view, scores, deadline, verdict);
  classes_.trim();
  if (violated_.empty() && verdict.status != Status::optimal) {
    labels_ = argmax_;
    return {Status::optimal, By::argmax};
  }
  return verdict;
}

Pipeline::Verdict Pipeline::decompose(const View& view, Objective scores, const Deadline& deadline) {
  std::vector<Component> components;
  if (!flat_) {
    std::vector<Part> parts = split_ == Split::fine ? fine_parts(view) : view.coarse_parts();
    Division division = divide(view, parts);
    for (std::size_t k = 0; k < parts.size(); ++k) {
      components.push_back(
          {&classes_.oracle(std::move(division.structures[k]), parts[k].kind), std::move(parts[k].groups)});
    }
  }
  const Effort effort{kStepsPerNode, kWorkPerProblem + kWorkPerVariable * view.layout().variables()};
  const Engine::Summary summary = engine_.solve(view, scores, argmax_, components, effort, deadline, labels_);
  totals_.subgradient_steps += summary.steps;
  totals_.branches += summary.branches;
  return {summary.status, summary.by, summary.bound};
}

Pipeline::Verdict Pipeline::solve_whole(const View& view, Objective scores, const Deadline& deadline,
                                        const Verdict& so_far) {
  Oracle& oracle = classes_.oracle(whole_structure(view), "whole");
  std::vector<int> labels(labels_.size());
  const Outcome outcome = oracle.maximise(
      {scores, so_far.status == Status::bounded ? Labels{labels_} : Labels{}, deadline}, labels);
  if (outcome.status == Status::unknown) return {so_far.status, outcome.by, so_far.bound};
  if (outcome.status == Status::infeasible) return {outcome.status, outcome.by};
  labels_ = labels;
  const double value = -loss_of(view.layout(), scores, argmax_, labels_);
  return {outcome.status, outcome.by, std::min(so_far.bound, value + outcome.gap)};
}

Statistics Pipeline::statistics() const {
  Statistics statistics = totals_;
  for (std::size_t s = 0; s < by_status_.size(); ++s)
    statistics.status[static_cast<Status>(s)] = by_status_.at(s);
  for (std::size_t m = 0; m < by_method_.size(); ++m) statistics.by[static_cast<By>(m)] = by_method_.at(m);
  classes_.report(statistics);
  return statistics;
}

}  // namespace amortix::detail
