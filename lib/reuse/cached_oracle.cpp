#include "reuse/cached_oracle.h"

#include <algorithm>

#include "model/argmax.h"
#include "model/hash.h"

namespace amortix::detail {
namespace {

// A thrifty cache may spend what its hits have saved, this share of the base oracle's work, and a
// grant to get started. As the share grows with every miss, a paused cache keeps being retried.
constexpr double kCacheShare = 0.04;
constexpr double kGrant = 20'000;

constexpr std::int64_t kWorkPerLookup = 100;
constexpr std::int64_t kWorkPerLookupVariable = 5;

}  // namespace

ReusePolicy::ReusePolicy(const Options& options) : thrifty{!options.reuse} {
  enabled.fill(thrifty);
  if (thrifty) return;
  for (const Condition condition : *options.reuse) enabled.at(static_cast<int>(condition)) = true;
}

bool ReusePolicy::uses_any() const { return std::ranges::find(enabled, true) != enabled.end(); }

Outcome CachedOracle::maximise(const Query& query, std::span<int> labels) {
  ++queries_;
  if (!policy_.uses_any() || !pays(work_, hits_, kCacheShare)) return ask_base(query, labels);

  work_ += kWorkPerLookup + kWorkPerLookupVariable * std::ssize(query.scores);
  losses_.resize(query.scores.size());
  if (!write_losses(layout_, query.scores, losses_) || cache_.forbids_dead_end(query.scores, work_)) {
    ++hits_;
    return {Status::infeasible, By::cache};
  }
  if (const auto outcome = look_up(query.scores, labels)) {
    ++hits_;
    return *outcome;
  }
  const Outcome outcome = ask_base({query.scores, better_incumbent(query.incumbent), query.deadline}, labels);
  remember(query.scores, outcome.status, labels);
  return outcome;
}

std::optional<Outcome> CachedOracle::look_up(Objective scores, std::span<int> labels) {
  argmax(layout_, scores, labels);
  hints_ = {hash_of(losses_), hash_of(labels)};
  work_ += cache_.find_best(layout_, losses_, hints_, best_);
  for (const Condition condition : {Condition::dominance}) {
    if (!policy_.uses(condition) || best_.empty()) continue;
    ConditionStatistics& counts = conditions_.at(static_cast<int>(condition));
    ++counts.checks;
    for (const Cache::Handle solution : best_) {
      const std::int64_t before = counts.work;
      leads_.assign(layout_, scores, solution->labels);
      counts.work += 2 * std::ssize(scores);
      const bool holds = test(condition, solution);
      work_ += counts.work - before;
      if (!holds) continue;
      ++counts.hits;
      std::ranges::copy(solution->labels, labels.begin());
      return Outcome{Status::optimal, By::cache};
    }
  }
  return std::nullopt;
}

bool CachedOracle::test(Condition condition, Cache::Handle solution) {
  std::int64_t& work = conditions_.at(static_cast<int>(condition)).work;
  dominance_.prepare(leads_, layout_.groups());
  for (std::size_t e = 0; e < solution->entries.size(); ++e) {
    if (!dominance_.follows_from(solution->entries[e].leads, work)) continue;
    cache_.touch(solution, e);
    return true;
  }
  return false;
}

Outcome CachedOracle::ask_base(const Query& query, std::span<int> labels) {
  ++base_calls_;
  const Outcome outcome = base_.maximise(query, labels);
  base_work_ += outcome.work;
  return outcome;
}

void CachedOracle::remember(Objective scores, Status status, Labels labels) {
  if (status == Status::optimal) {
    Entry entry{.leads = {}, .hints = hints_};
    entry.leads.assign(layout_, scores, labels);
    work_ += cache_.add(labels, std::move(entry));
  } else if (status == Status::infeasible) {
    std::vector<int> forbidden;
    for (int j = 0; j < std::ssize(scores); ++j) {
      if (scores[j] == kForbidden) forbidden.push_back(j);
    }
    cache_.add_dead_end(std::move(forbidden));
  }
}

Labels CachedOracle::better_incumbent(Labels given) const {
  if (best_.empty()) return given;
  const Labels cached = best_.front()->labels;
  if (given.empty()) return cached;
  return total_score(layout_, losses_, given) <= total_score(layout_, losses_, cached) ? given : cached;
}

bool CachedOracle::pays(std::int64_t work, std::int64_t hits, double share) const {
  if (!policy_.thrifty || base_calls_ == 0) return true;
  const auto spent = static_cast<double>(base_work_);
  const double saved = spent / static_cast<double>(base_calls_) * static_cast<double>(hits);
  return static_cast<double>(work) <= saved + share * spent + kGrant;
}

void CachedOracle::report(CacheStatistics& statistics) const {
  statistics.queries += queries_;
  statistics.hits += hits_;
  for (std::size_t c = 0; c < conditions_.size(); ++c) {
    if (!policy_.enabled.at(c)) continue;
    ConditionStatistics& total = statistics.conditions[static_cast<Condition>(c)];
    total.checks += conditions_.at(c).checks;
    total.hits += conditions_.at(c).hits;
    total.work += conditions_.at(c).work;
  }
}

}  // namespace amortix::detail
