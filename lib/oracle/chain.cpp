// The forward pass keeps scores alone. Going back, each token's predecessor is found again, which
// costs less than recording it for every tag.
#include "oracle/chain.h"

#include <algorithm>

#include "model/kernels.h"

namespace amortix::detail {

void ChainRules::index(bool steps) {
  openers.resize(types);
  for (int tag = 0; tag < tags(); ++tag) {
    openers[opens[tag]].push_back({tag, needs[tag]});
    for (int to = 0; steps && to < tags(); ++to)
      bans.push_back(joins(opens[tag], needs[to]) ? 0 : kForbidden);
  }
}

Outcome ChainOracle::maximise(const Query& query, std::span<int> labels) {
  const int split = tokens_ * rules_->tags();
  const bool found = best_path(query.scores.first(split), query.scores.subspan(split), labels);
  return {.status = found ? Status::optimal : Status::infeasible,
          .by = By::viterbi,
          .work = 2 * std::ssize(query.scores)};
}

bool ChainOracle::best_path(Objective tokens, Objective steps, std::span<int> labels) {
  if (steps.empty()) return best_plain_path(tokens, labels);
  const ChainRules& rules = *rules_;
  const int tags = rules.tags();
  const int stride = std::ssize(steps) > tags * tags ? tags * tags : 0;
  best_.resize(tokens_ * tags);
  forward(tokens, steps, stride);

  for (int t = tokens_ - 1, needed = 0; t >= 0; --t) {
    const bool stepped = t + 1 < tokens_;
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

/// Without steps, the best path up to a token mostly ends in that token's best tag. So that tag is
/// tried first going back, and the tokens after the last conflict keep theirs.
bool ChainOracle::best_plain_path(Objective scores, std::span<int> labels) {
  const ChainRules& rules = *rules_;
  if (!argmax_of_groups(scores.data(), rules.tags(), labels)) return false;
  int last = tokens_ - 1;  // after it, the best tags join each other and any path
  for (int t = rules.strict ? -1 : last;
       t >= 0 && rules.joins(t > 0 ? rules.opens[labels[t - 1]] : 0, rules.needs[labels[t]]); --t) {
    if (rules.needs[labels[t]] == 0) last = t - 1;
  }

  if (std::ssize(reach_) < (last + 2) * rules.types) reach_.resize((last + 2) * rules.types);
  std::fill_n(reach_.begin(), rules.types, kForbidden);
  reach_[0] = 0;
  for (int t = 0; t <= last; ++t) reach(scores, t);
  if (reach_[(last + 1) * rules.types] == kForbidden) return false;

  for (int t = last, needed = 0; t >= 0; needed = rules.needs[labels[t--]]) {
    const double* before = &reach_[t * rules.types];
    const auto fits = [&](int tag) {
      return before[rules.needs[tag]] + scores[t * rules.tags() + tag] == before[rules.types + needed] &&
             rules.joins(rules.opens[tag], needed);
    };
    if (fits(labels[t])) continue;
    for (labels[t] = 0; !fits(labels[t]);) ++labels[t];
  }
  return true;
}

void ChainOracle::reach(Objective scores, int token) {
  const ChainRules& rules = *rules_;
  const double* own = &scores[token * rules.tags()];
  const double* before = &reach_[token * rules.types];
  double* after = &reach_[(token + 1) * rules.types];
  double any = kForbidden;
  for (int type = 0; type < rules.types; ++type) {
    double top = kForbidden;
    for (const auto [tag, needs] : rules.openers[type]) top = std::max(top, before[needs] + own[tag]);
    after[type] = top;
    any = std::max(any, top);
  }
  if (!rules.strict) after[0] = any;
}

void ChainOracle::forward(Objective scores, Objective steps, int stride) {
  const ChainRules& rules = *rules_;
  const int tags = rules.tags();
  for (int tag = 0; tag < tags; ++tag) best_[tag] = rules.needs[tag] == 0 ? scores[tag] : kForbidden;
  for (int t = 1; t < tokens_; ++t) {
    const auto best = std::span{best_}.subspan(t * tags, tags);
    best_steps(&best_[(t - 1) * tags], &steps[(t - 1) * stride], rules.bans.data(), best);
    for (int tag = 0; tag < tags; ++tag) best[tag] += scores[t * tags + tag];
  }
}

}  // namespace amortix::detail
