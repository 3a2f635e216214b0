#include "oracle/chain.h"

#include <algorithm>

#include "model/argmax.h"

namespace amortix::detail {

Outcome ChainOracle::maximise(const Query& query, std::span<int> labels) {
  const ChainRules& rules = *rules_;
  const std::size_t tags = rules.tags();
  const auto token = [&](auto& values, int t) { return std::span{values}.subspan(t * tags, tags); };
  const Objective steps = query.scores.subspan(tokens_ * tags);
  from_.resize(tokens_ * tags);
  best_.resize(tags);

  for (std::size_t tag = 0; tag < tags; ++tag)
    best_[tag] = rules.needs[tag] == 0 ? query.scores[tag] : kForbidden;
  for (int t = 1; t < tokens_; ++t) {
    if (steps.empty()) {
      advance(token(query.scores, t), token(from_, t));
    } else {
      advance(token(query.scores, t), steps.subspan((t - 1) * tags * tags, tags * tags), token(from_, t));
    }
  }
  for (std::size_t tag = 0; tag < tags; ++tag) {
    if (!rules.joins(rules.opens[tag], 0)) best_[tag] = kForbidden;
  }

  labels[tokens_ - 1] = argmax(best_);
  Outcome outcome{.status = Status::infeasible, .by = By::viterbi, .work = 2 * std::ssize(query.scores)};
  if (best_[labels[tokens_ - 1]] == kForbidden) return outcome;
  for (int t = tokens_ - 1; t > 0; --t) {
    labels[t - 1] = token(from_, t)[labels[t]];
    if (!steps.empty()) labels[tokens_ + t - 1] = labels[t - 1] * rules.tags() + labels[t];
  }
  outcome.status = Status::optimal;
  return outcome;
}

void ChainOracle::advance(std::span<const double> scores, std::span<int> from) {
  const ChainRules& rules = *rules_;
  reach_.assign(rules.types, kForbidden);
  reach_from_.resize(rules.types);
  for (int tag = 0; tag < rules.tags(); ++tag) {
    const int type = rules.opens[tag];
    const bool better = best_[tag] > reach_[type];
    reach_from_[type] = better ? tag : reach_from_[type];
    reach_[type] = std::max(reach_[type], best_[tag]);
  }
  if (!rules.strict) {
    const int type = argmax(reach_);
    reach_[0] = reach_[type];
    reach_from_[0] = reach_from_[type];
  }
  for (int tag = 0; tag < rules.tags(); ++tag) {
    best_[tag] = reach_[rules.needs[tag]] + scores[tag];
    from[tag] = reach_from_[rules.needs[tag]];
  }
}

void ChainOracle::advance(std::span<const double> scores, std::span<const double> steps,
                          std::span<int> from) {
  const ChainRules& rules = *rules_;
  const int tags = rules.tags();
  reach_.assign(tags, kForbidden);
  for (int before = 0; before < tags; ++before) {
    for (int tag = 0; tag < tags; ++tag) {
      const double total = best_[before] + steps[before * tags + tag];
      if (total <= reach_[tag] || !rules.joins(rules.opens[before], rules.needs[tag])) continue;
      reach_[tag] = total;
      from[tag] = before;
    }
  }
  for (int tag = 0; tag < tags; ++tag) best_[tag] = reach_[tag] + scores[tag];
}

}  // namespace amortix::detail
