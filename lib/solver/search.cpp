#include "solver/search.h"

#include <algorithm>

#include "model/argmax.h"
#include "model/status.h"
#include "model/user_component.h"
#include "search/split.h"
#include "solver/strategy.h"

namespace amortix::detail {

Verdict Search::run(const Job& job, const Argmax& argmax, std::span<int> labels) {
  job_ = &job;
  argmax_ = argmax;
  labels_ = labels;
  found_.resize(labels.size());
  std::ranges::copy(job.incumbent, labels.begin());
  verdict_ = {job.incumbent.empty() ? Status::unknown : Status::bounded, By::dual};

  const Plan& plan = job.view.plan();
  const auto attempt = [&](Split split) {
    write_parts(job.view, split, options_, parts_);
    decompose(subproblems(), effort_for(job.view, split));
  };
  const Split split = split_for(plan, options_);
  if (split != Split::whole) attempt(split);
  if (split == Split::fine && (plan.costly_parts || plan.then_coarse) && is_open()) attempt(Split::coarse);
  verdict_.approximate |= job.hasty && split != Split::whole;
  if (split == Split::fine && options_.split == Split::automatic) solve_apart();
  if (!plan.opaque && is_open()) solve_whole();
  // GLPK gives up on rows that are finer than its tolerances. Branching on the true rows does not.
  for (const Effort& effort : kEndlessEfforts) {
    if (!plan.opaque && is_open()) decompose({}, effort);
  }
  classes_.trim();
  return verdict_;
}

Relaxation& Search::multipliers_for(const Job& job, Labels argmax, Labels best) {
  found_.resize(best.size());
  engine_.solve(job.view, {job.scores, best, job.deadline}, {argmax}, {}, effort_for(job.view, Split::fine),
                found_);
  return engine_.root();
}

void Search::report(Statistics& statistics) const {
  statistics.subgradient_steps = steps_;
  statistics.branches = branches_;
  classes_.report(statistics);
}

bool Search::is_open() const {
  return !is_proven(verdict_.status) && !verdict_.approximate && !job_->deadline.passed();
}

Query Search::query() const {
  return {.scores = job_->scores,
          .incumbent = verdict_.status == Status::bounded ? labels_ : Labels{},
          .deadline = job_->deadline,
          .epsilon = job_->epsilon};
}

std::span<const Subproblem> Search::subproblems() {
  const auto needs_structure = [](const Part& part) { return part.oracle == nullptr && !part.user; };
  components_.clear();
  Division division;
  if (std::ranges::any_of(parts_, needs_structure)) {
    division = divide(job_->view, parts_, job_->deadline);
    if (job_->deadline.passed()) return {};  // rows may be missing; the engine can relax them all instead
  }
  for (std::size_t k = 0; k < parts_.size(); ++k) {
    Part& part = parts_[k];
    if (needs_structure(part)) part.oracle = &classes_.oracle(std::move(division.structures[k]), part.kind);
    if (part.user) part.oracle = &classes_.oracle(part.user);
    components_.push_back({part.oracle, part.groups, !part.user || part.user->fixing != Fixing::never});
  }
  return components_;
}

void Search::decompose(std::span<const Subproblem> components, const Effort& effort) {
  const Engine::Summary summary = engine_.solve(job_->view, query(), argmax_, components, effort, found_);
  steps_ += summary.steps;
  branches_ += summary.branches;
  const bool approximate = job_->epsilon > 0 && !components.empty() && summary.finished;
  improve({summary.status, summary.by, summary.bound, approximate});
}

/// Branching multiplies the cases of conflicts that have nothing to do with each other. As components, they
/// add up.
void Search::solve_apart() {
  std::vector<RowKey> keys;
  for (int round = 0; round < kRoundsApart && is_open(); ++round) {
    std::vector<RowKey> more;
    std::ranges::set_union(keys, engine_.root().keys(), std::back_inserter(more));
    if (more.size() == keys.size()) return;
    keys = std::move(more);
    parts_ = conflict_parts(job_->view, keys);
    if (parts_.empty()) return;
    decompose(subproblems(), kEffortApart);
  }
}

void Search::solve_whole() {
  Structure structure = whole_structure(job_->view, job_->deadline);
  if (job_->deadline.passed()) return;
  const Outcome outcome = classes_.oracle(std::move(structure), "whole").maximise(query(), found_);
  const double bound = outcome.feasible()
                           ? outcome.gap - loss_of(job_->view.layout(), job_->scores, argmax_.labels, found_)
                           : 0;
  improve({outcome.status, outcome.by, bound, outcome.by == By::cache});
}

/// Keeps the better labels, of `labels_` and `found_`, and the better bound.
void Search::improve(Verdict found) {
  const bool had_labels = has_labels(verdict_.status);
  if (has_labels(found.status) &&
      (!had_labels || loss_of(job_->view.layout(), job_->scores, found_, labels_) > 0))
    std::ranges::copy(found_, labels_.begin());
  if (had_labels && !has_labels(found.status)) found.status = Status::bounded;
  found.bound = std::min(found.bound, verdict_.bound);
  verdict_ = found;
}

}  // namespace amortix::detail
