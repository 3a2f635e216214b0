// The forward pass keeps scores alone. Going back, each token's predecessor is found again, which
// costs less than recording it for every tag.
#include "oracle/chain.h"

#include <Eigen/Core>
#include <algorithm>

namespace amortix::detail {

Outcome ChainOracle::maximise(const Query& query, std::span<int> labels) {
  const int split = tokens_ * rules_->tags();
  const bool found = best_path(query.scores.first(split), query.scores.subspan(split), labels);
  return {.status = found ? Status::optimal : Status::infeasible,
          .by = By::viterbi,
          .work = 2 * std::ssize(query.scores)};
}

bool ChainOracle::best_path(Objective tokens, Objective steps, std::span<int> labels) {
  const ChainRules& rules = *rules_;
  const int tags = rules.tags();
  const int stride = std::ssize(steps) / tags > tags ? tags * tags : 0;
  best_.resize(tokens_ * tags);
  steps.empty() ? forward(tokens) : forward(tokens, steps, stride);

  for (int t = tokens_ - 1, needed = 0; t >= 0; --t) {
    const bool stepped = !steps.empty() && t + 1 < tokens_;
    double top = kForbidden;
    for (int tag = 0; tag < tags; ++tag) {
      const double total =
          best_[t * tags + tag] + (stepped ? steps[t * stride + tag * tags + labels[t + 1]] : 0);
      if (total <= top || !rules.joins(rules.opens[tag], needed)) continue;
      top = total;
      labels[t] = tag;
    }
    if (top == kForbidden) return false;
    if (stepped) labels[tokens_ + t] = labels[t] * tags + labels[t + 1];
    needed = rules.needs[labels[t]];
  }
  return true;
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

void ChainOracle::forward(Objective scores, Objective steps, int stride) {
  using Row = Eigen::ArrayXd;
  const ChainRules& rules = *rules_;
  const int tags = rules.tags();
  for (int tag = 0; tag < tags; ++tag) best_[tag] = rules.needs[tag] == 0 ? scores[tag] : kForbidden;
  for (int t = 1; t < tokens_; ++t) {
    auto best = Row::Map(&best_[t * tags], tags);
    best = kForbidden;
    for (int from = 0; from < tags; ++from) {
      const auto step = Row::Map(&steps[(t - 1) * stride + from * tags], tags);
      best = best.max(best_[(t - 1) * tags + from] + step + Row::Map(&rules.bans[from * tags], tags));
    }
    best += Row::Map(&scores[t * tags], tags);
  }
}

}  // namespace amortix::detail
