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

// Softer masks are worth another solve if they are this many times smaller than the loss.
constexpr double kLeastSoftening = 64;

// The engine gives up after a few times the work that GLPK needs for an easy problem of that size.
constexpr int kStepsPerNode = 8;
constexpr std::int64_t kWorkPerProblem = 5000;
constexpr std::int64_t kWorkPerVariable = 200;

const Options& validated(const Options& options) {
  if (!(options.time_limit >= 0)) throw Error{"the time limit must be a number of seconds, 0 or more"};
  if (!(options.epsilon >= 0 && options.epsilon < kInfinity))
    throw Error{"epsilon must be a finite number, 0 or more"};
  return options;
}

}  // namespace

Pipeline::Pipeline(const Options& options) : options_{validated(options)}, classes_{options} {}

Labels Pipeline::solve(const View& view, Result& result) {
  const Layout& layout = view.layout();
  const double scale = view.magnitude() > kLargestScore ? kDownscale : 1;
  Job job{view, view.scores(), Deadline{options_.time_limit}};
  if (scale != 1) {
    scaled_.resize(job.scores.size());
    std::ranges::transform(job.scores, scaled_.begin(), [scale](double score) { return scale * score; });
    job.scores = scaled_;
  }

  Verdict verdict = optimise(job);
  if (!violated_.empty()) {
    ++totals_.changed;
    if (verdict.status == Status::optimal) verdict = resolve_masks(job, verdict);
  }
  ++totals_.problems;
  ++by_status_.at(static_cast<int>(verdict.status));
  ++by_method_.at(static_cast<int>(verdict.by));

  result = {.status = verdict.status, .by = verdict.by};
  if (result.status == Status::infeasible) return {};
  const double score = result.feasible() ? total_score(layout, job.scores, labels_) : -kInfinity;
  const double bound = result.status == Status::optimal
                           ? score
                           : std::max(score, total_score(layout, job.scores, argmax_) + verdict.bound);
  result.bound = view.user_score(bound / scale);
  if (!result.feasible()) return {};
  result.score = result.status == Status::optimal ? result.bound : view.user_score(score / scale);
  if (!std::isfinite(result.score)) throw Error{"the total score overflows a double"};
  return labels_;
}

Pipeline::Verdict Pipeline::resolve_masks(const Job& job, Verdict verdict) {
  const Layout& layout = job.view.layout();
  for (double size = loss_of(layout, job.scores, argmax_, labels_);;) {
    const double soft_mask = soften_masks(layout, job.scores, argmax_, labels_, softened_);
    if (!(soft_mask * kLeastSoftening < size)) return verdict;
    const std::vector<int> before = labels_;
    verdict = optimise({job.view, softened_, job.deadline});
    argmax(layout, job.scores, argmax_);
    if (verdict.status != Status::optimal) {
      labels_ = before;
      return {Status::bounded, verdict.by, kTolerance * size - loss_of(layout, job.scores, argmax_, labels_)};
    }
    size = soft_mask;
  }
}

Split Pipeline::split_for(const View& view) const {
  if (options_.split != Split::automatic) return options_.split;
  // A call of GLPK costs much the same for one group as for a sentence.
  const Split best = view.best_split();
  return best == Split::fine && options_.oracle == BaseSolver::glpk ? Split::whole : best;
}

Pipeline::Verdict Pipeline::optimise(const Job& job) {
  violated_.clear();
  argmax_.resize(job.view.layout().groups());
  if (!argmax(job.view.layout(), job.scores, argmax_)) return {Status::infeasible, By::argmax};
  job.view.find_violated(argmax_, violated_);
  labels_ = argmax_;
  // Other options ask their oracles even so, since they are chosen to study or to feed them.
  const bool hurried = options_.oracle == BaseSolver::automatic &&
                       (options_.split == Split::automatic || options_.split == Split::fine);
  if (violated_.empty() && (hurried || argmax_.empty())) return {Status::optimal, By::argmax};

  Verdict verdict{Status::unknown, By::glpk};
  const Split split = split_for(job.view);
  if (split == Split::whole || !decompose(job, split, verdict)) verdict = solve_whole(job, verdict);
  classes_.trim();
  if (violated_.empty() && verdict.status != Status::optimal) {
    labels_ = argmax_;
    return {Status::optimal, By::argmax};
  }
  return verdict;
}

bool Pipeline::decompose(const Job& job, Split split, Verdict& verdict) {
  const View& view = job.view;
  std::vector<Component> components;
  if (split == Split::coarse || options_.oracle == BaseSolver::glpk) {
    std::vector<Part> parts = split == Split::fine ? fine_parts(view) : view.coarse_parts();
    std::vector<Structure> structures = divide(view, parts);
    for (std::size_t k = 0; k < parts.size(); ++k) {
      components.push_back(
          {&classes_.oracle(std::move(structures[k]), parts[k].kind), std::move(parts[k].groups)});
    }
  }
  const Effort effort{kStepsPerNode, kWorkPerProblem + kWorkPerVariable * view.layout().variables()};
  const Engine::Summary summary =
      engine_.solve(view, job.scores, argmax_, components, effort, job.deadline, labels_);
  totals_.subgradient_steps += summary.steps;
  totals_.branches += summary.branches;
  verdict = {summary.status, summary.by, summary.bound};
  const bool approximated = options_.epsilon > 0 && !components.empty() && summary.finished;
  return summary.status == Status::optimal || summary.status == Status::infeasible || approximated ||
         job.deadline.passed();
}

Pipeline::Verdict Pipeline::solve_whole(const Job& job, const Verdict& so_far) {
  Oracle& oracle = classes_.oracle(whole_structure(job.view), "whole");
  std::vector<int> labels(labels_.size());
  const Labels incumbent = so_far.status == Status::bounded ? Labels{labels_} : Labels{};
  const Outcome outcome = oracle.maximise({job.scores, incumbent, job.deadline}, labels);
  if (outcome.status == Status::unknown) return {so_far.status, outcome.by, so_far.bound};
  if (outcome.status == Status::infeasible) return {outcome.status, outcome.by};
  labels_ = labels;
  const double value = -loss_of(job.view.layout(), job.scores, argmax_, labels_);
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
