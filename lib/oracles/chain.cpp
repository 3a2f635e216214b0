// The forward pass keeps scores alone. Going back, each token's predecessor is found again, which
// costs less than recording it for every tag.
#include "oracles/chain.h"

#include <algorithm>
#include <array>

#include "model/kernels.h"

namespace amortix::detail {

Outcome ChainOracle::maximise(const Query& query, std::span<int> labels) {
  const int split = tokens_ * scheme_->tags();
  Status status = Status::infeasible;
  if (split < std::ssize(query.scores)) {
    status = best_path(query.scores.first(split), query.scores.subspan(split), *query.deadline, labels);
  } else if (best_plain_path(query.scores, query.argmax, labels)) {
    status = Status::optimal;
  }
  return {.status = status, .by = By::viterbi, .work = 2 * std::ssize(query.scores)};
}

Status ChainOracle::best_path(Objective tokens, Objective steps, const Deadline& deadline,
                              std::span<int> labels) {
  const ChainScheme& scheme = *scheme_;
  const int tags = scheme.tags();
  const int stride = std::ssize(steps) > tags * tags ? tags * tags : 0;
  best_.resize(tokens_ * tags);
  if (!forward(tokens, steps, stride, deadline)) return Status::unknown;

  for (int t = tokens_ - 1, needed = 0; t >= 0; --t) {
    const bool stepped = t + 1 < tokens_;
    double top = kForbidden;
    for (int tag = 0; tag < tags; ++tag) {
      const double total =
          best_[t * tags + tag] + (stepped ? steps[t * stride + tag * tags + labels[t + 1]] : 0);
      if (total <= top || !scheme.joins(scheme.opens[tag], needed)) continue;
      top = total;
      labels[t] = tag;
    }
    if (top == kForbidden) return Status::infeasible;
    if (stepped) labels[tokens_ + t] = labels[t] * tags + labels[t + 1];
    needed = scheme.needs[labels[t]];
  }
  return Status::optimal;
}

/// Without steps, the best path up to a token mostly ends in that token's best tag, and the token then costs
/// one look. Only a conflict asks for the paths that leave some type open.
bool ChainOracle::best_plain_path(Objective scores, Labels argmax, std::span<int> labels) {
  const ChainScheme& scheme = *scheme_;
  if (double total = 0; argmax.empty() && !argmax_of_groups(scores.data(), scheme.tags(), labels, total))
    return false;
  std::copy(argmax.begin(), argmax.end(), labels.begin());
  scores_ = scores;
  if (std::ssize(best_open_) < (tokens_ + 1) * scheme.types) best_open_.resize((tokens_ + 1) * scheme.types);
  std::fill_n(best_open_.begin(), scheme.types, kForbidden);
  known_until_.assign(scheme.types, 0);

  double total = best_open_[0] = 0;
  for (int t = 0, open = 0; t < tokens_; open = scheme.opens[labels[t++]]) {
    if (scheme.strict || !scheme.joins(open, scheme.needs[labels[t]])) {
      total = best_ending(t, scheme.strict ? scheme.openers[0] : scheme.all, labels[t]);
    } else {
      total += scores[t * scheme.tags() + labels[t]];
    }
    best_open_[(t + 1) * scheme.types] = total;
  }
  if (total == kForbidden) return false;

  for (int t = tokens_ - 1; t > 0; --t) {
    const int needed = scheme.needs[labels[t]];
    if (needed != 0 && (scheme.strict || needed != scheme.opens[labels[t - 1]]))
      best_ending(t - 1, scheme.openers[needed], labels[t - 1]);
  }
  return true;
}

/// The best path up to and including `token` that ends in one of `tags`, which it leaves in `label`.
double ChainOracle::best_ending(int token, std::span<const ChainScheme::Tag> tags, int& label) {
  const double* own = &scores_[token * scheme_->tags()];
  const double free = best_open_[token * scheme_->types];
  double top = kForbidden;
  for (const auto [tag, needs] : tags) {
    // No path to this token beats the one that leaves no chunk open.
    if (needs != 0 && !scheme_->strict && free + own[tag] <= top) continue;
    const double total = (needs == 0 ? free : best_open(token, needs)) + own[tag];
    label = total > top ? tag : label;
    top = std::max(top, total);
  }
  return top;
}

/// The best path before `token` that leaves `type` open.
double ChainOracle::best_open(int token, int type) {
  const int types = scheme_->types;
  if (!scheme_->strict) skip_to_fresh_start(token, type);
  for (int& t = known_until_[type]; t < token; ++t) {
    double top = kForbidden;
    for (const auto [tag, needs] : scheme_->openers[type])
      top = std::max(top, best_open_[t * types + needs] + scores_[t * scheme_->tags() + tag]);
    best_open_[(t + 1) * types + type] = top;
  }
  return best_open_[token * types + type];
}

/// Where a token scores better as the start of a chunk than inside one, no best path continues that chunk, so
/// the tokens before it do not matter. Without this, a long chain would work through all tokens for each
/// type.
void ChainOracle::skip_to_fresh_start(int token, int type) {
  for (int t = token - 1; t > known_until_[type]; --t) {
    std::array top{kForbidden, kForbidden};
    for (const auto [tag, needs] : scheme_->openers[type]) {
      double& own = top[needs == 0 ? 0 : 1];
      own = std::max(own, scores_[t * scheme_->tags() + tag]);
    }
    if (top[0] < top[1]) continue;
    known_until_[type] = t;
    best_open_[t * scheme_->types + type] = kForbidden;
  }
}

/// Returns false if the deadline passes first.
bool ChainOracle::forward(Objective scores, Objective steps, int stride, const Deadline& deadline) {
  const ChainScheme& scheme = *scheme_;
  const int tags = scheme.tags();
  for (int tag = 0; tag < tags; ++tag) best_[tag] = scheme.needs[tag] == 0 ? scores[tag] : kForbidden;
  for (int t = 1; t < tokens_; ++t) {
    if (t % kTokensBetweenLooks == 0 && deadline.passed()) return false;
    const auto best = std::span{best_}.subspan(t * tags, tags);
    best_steps(&best_[(t - 1) * tags], &steps[(t - 1) * stride], scheme.bans.data(), best);
    for (int tag = 0; tag < tags; ++tag) best[tag] += scores[t * tags + tag];
  }
  return true;
}

}  // namespace amortix::detail
