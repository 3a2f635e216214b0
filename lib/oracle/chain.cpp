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
    all.push_back({tag, needs[tag]});
    for (int to = 0; steps && to < tags(); ++to)
      bans.push_back(joins(opens[tag], needs[to]) ? 0 : kForbidden);
  }
  std::stable_partition(all.begin(), all.end(), [](Tag tag) { return tag.needs == 0; });
}

Outcome ChainOracle::maximise(const Query& query, std::span<int> labels) {
  const int split = tokens_ * rules_->tags();
  const bool found = split == std::ssize(query.scores)
                         ? best_plain_path(query.scores, query.argmax, labels)
                         : best_path(query.scores.first(split), query.scores.subspan(split), labels);
  return {.status = found ? Status::optimal : Status::infeasible,
          .by = By::viterbi,
          .work = 2 * std::ssize(query.scores)};
}

bool ChainOracle::best_path(Objective tokens, Objective steps, std::span<int> labels) {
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

/// Without steps, the best path up to a token mostly ends in that token's best tag, and the token then costs
/// one look. Only a conflict asks for the paths that leave some type open.
bool ChainOracle::best_plain_path(Objective scores, Labels argmax, std::span<int> labels) {
  const ChainRules& rules = *rules_;
  if (argmax.empty() && !argmax_of_groups(scores.data(), rules.tags(), labels)) return false;
  std::ranges::copy(argmax, labels.begin());
  scores_ = scores;
  if (std::ssize(reach_) < (tokens_ + 1) * rules.types) reach_.resize((tokens_ + 1) * rules.types);
  std::fill_n(reach_.begin(), rules.types, kForbidden);
  reached_.assign(rules.types, 0);

  double total = reach_[0] = 0;
  for (int t = 0, open = 0; t < tokens_; open = rules.opens[labels[t++]]) {
    if (rules.strict || !rules.joins(open, rules.needs[labels[t]])) {
      total = best_ending(t, rules.strict ? rules.openers[0] : rules.all, labels[t]);
    } else {
      total += scores[t * rules.tags() + labels[t]];
    }
    reach_[(t + 1) * rules.types] = total;
  }
  if (total == kForbidden) return false;

  for (int t = tokens_ - 1; t > 0; --t) {
    const int needed = rules.needs[labels[t]];
    if (needed != 0 && (rules.strict || needed != rules.opens[labels[t - 1]]))
      best_ending(t - 1, rules.openers[needed], labels[t - 1]);
  }
  return true;
}

/// The best path up to and including `token` that ends in one of `tags`, which it leaves in `label`.
double ChainOracle::best_ending(int token, std::span<const ChainRules::Tag> tags, int& label) {
  const double* own = &scores_[token * rules_->tags()];
  const double free = reach_[token * rules_->types];
  double top = kForbidden;
  for (const auto [tag, needs] : tags) {
    if (needs != 0 && !rules_->strict && free + own[tag] <= top) continue;  // no path beats the free one
    const double total = (needs == 0 ? free : reach(token, needs)) + own[tag];
    label = total > top ? tag : label;
    top = std::max(top, total);
  }
  return top;
}

/// The best path before `token` that leaves `type` open.
double ChainOracle::reach(int token, int type) {
  const int types = rules_->types;
  for (int& t = reached_[type]; t < token; ++t) {
    double top = kForbidden;
    for (const auto [tag, needs] : rules_->openers[type])
      top = std::max(top, reach_[t * types + needs] + scores_[t * rules_->tags() + tag]);
    reach_[(t + 1) * types + type] = top;
  }
  return reach_[token * types + type];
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
