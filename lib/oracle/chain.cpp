// The forward pass keeps scores alone. Going back, each token's predecessor is found again, which
// costs less than recording it for every tag.
#include "oracle/chain.h"

#include <algorithm>

namespace amortix::detail {

Outcome ChainOracle::maximise(const Query& query, std::span<int> labels) {
  const ChainRules& rules = *rules_;
  const int tags = rules.tags();
  const Objective steps = query.scores.subspan(tokens_ * tags);
  best_.resize(tokens_ * tags);
  steps.empty() ? forward(query.scores) : forward(query.scores, steps);

  Outcome outcome{.status = Status::infeasible, .by = By::viterbi, .work = 2 * std::ssize(query.scores)};
  for (int t = tokens_ - 1, needed = 0; t >= 0; --t) {
    const bool stepped = !steps.empty() && t + 1 < tokens_;
    double top = kForbidden;
    for (int tag = 0; tag < tags; ++tag) {
      const double total =
          best_[t * tags + tag] + (stepped ? steps[(t * tags + tag) * tags + labels[t + 1]] : 0);
      if (total <= top || !rules.joins(rules.opens[tag], needed)) continue;
      top = total;
      labels[t] = tag;
    }
    if (top == kForbidden) return outcome;
    if (stepped) labels[tokens_ + t] = labels[t] * tags + labels[t + 1];
    needed = rules.needs[labels[t]];
  }
  outcome.status = Status::optimal;
  return outcome;
}

void ChainOracle::forward(Objective scores) {
  const ChainRules& rules = *rules_;
  const int tags = rules.tags();
  reach_.assign((tokens_ + 1) * rules.types, kForbidden);
  reach_[0] = 0;
  for (int t = 0; t < tokens_; ++t) {
    const double* before = &reach_[t * rules.types];
    double* after = &reach_[(t + 1) * rules.types];
    double any = kForbidden;
    for (int tag = 0; tag < tags; ++tag) {
      const double total = before[rules.needs[tag]] + scores[t * tags + tag];
      best_[t * tags + tag] = total;
      after[rules.opens[tag]] = std::max(after[rules.opens[tag]], total);
      any = std::max(any, total);
    }
    if (!rules.strict) after[0] = any;
  }
}

void ChainOracle::forward(Objective scores, Objective steps) {
  const ChainRules& rules = *rules_;
  const int tags = rules.tags();
  for (int tag = 0; tag < tags; ++tag) best_[tag] = rules.needs[tag] == 0 ? scores[tag] : kForbidden;
  for (int t = 1; t < tokens_; ++t) {
    const auto best = std::span{best_}.subspan(t * tags, tags);
    std::ranges::fill(best, kForbidden);
    for (int before = 0; before < tags; ++before) {
      const int from = (t - 1) * tags + before;
      for (int tag = 0; tag < tags; ++tag) {
        if (rules.joins(rules.opens[before], rules.needs[tag]))
          best[tag] = std::max(best[tag], best_[from] + steps[from * tags + tag]);
      }
    }
    for (int tag = 0; tag < tags; ++tag) best[tag] += scores[t * tags + tag];
  }
}

}  // namespace amortix::detail
