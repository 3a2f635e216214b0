// The forward pass keeps scores alone. Going back, each token's predecessor is found again, which
// costs less than recording it for every tag.
#include "oracles/chain.h"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "model/kernels.h"

namespace amortix::detail {

Outcome ChainOracle::maximise(const Query& query, std::span<int> labels) {
  const int split = tokens_ * order_.labels();
  Status status = Status::infeasible;
  if (split < std::ssize(query.scores)) {
    status = best_path(query.scores.first(split), query.scores.subspan(split), *query.deadline, labels);
  } else if (best_plain_path(query.scores, query.argmax, labels)) {
    status = Status::optimal;
  }
  return {.status = status, .by = By::viterbi, .work = 2 * std::ssize(query.scores)};
}

Status ChainOracle::best_path(Objective tokens, Objective tables, const Deadline& deadline,
                              std::span<int> labels) {
  const int tags = order_.labels();
  const int stride = std::ssize(tables) > tags * tags ? tags * tags : 0;
  for (auto entry = static_cast<int>(bans_.size()); entry < tags * tags; ++entry)
    bans_.push_back(order_.joins(order_.opens[entry / tags], order_.needs[entry % tags]) ? 0 : kForbidden);
  best_.resize(tokens_ * tags);
  if (!forward(tokens, tables, stride, deadline)) return Status::unknown;

  for (int t = tokens_ - 1, needed = 0; t >= 0; --t) {
    const bool has_next = t + 1 < tokens_;
    double top = kForbidden;
    for (int tag = 0; tag < tags; ++tag) {
      const double total =
          best_[t * tags + tag] + (has_next ? tables[t * stride + tag * tags + labels[t + 1]] : 0);
      if (total <= top || !order_.joins(order_.opens[tag], needed)) continue;
      top = total;
      labels[t] = tag;
    }
    if (top == kForbidden) return Status::infeasible;
    if (has_next) labels[tokens_ + t] = labels[t] * tags + labels[t + 1];
    needed = order_.needs[labels[t]];
  }
  return Status::optimal;
}

/// Their pass weighs every pair of tags and never looks at the deadline, so it must be short.
Layers* ChainOracle::paths() {
  constexpr std::int64_t kMostStepsOfLayers = 100'000'000, kMostTagsOfLayers = 500;
  const std::int64_t tags = order_.labels();
  backwards_.chain = this;
  return tags <= kMostTagsOfLayers && tokens_ * tags * tags <= kMostStepsOfLayers ? &backwards_ : nullptr;
}

bool ChainOracle::Backwards::measure(Objective scores) {
  const int split = layers() * tags();
  zeros_.resize(tags() * tags());
  tokens_ = scores.first(split);
  tables_ = split < std::ssize(scores) ? scores.subspan(split) : zeros_;
  labels_.resize(2 * layers() - 1);
  if (chain->best_path(tokens_, tables_, kNoDeadline, labels_) != Status::optimal) return false;
  top_ = total(0, root(), labels_[layers() - 1]);
  length_ = 0;
  for (int t = 0; t < layers(); ++t)
    length_ = std::max(length_, std::abs(chain->best_[t * tags() + labels_[t]]));
  return true;
}

/// The score of the best path up to the layer's token that ends in `tag`, with its step to the tag after.
double ChainOracle::Backwards::total(int layer, int after, int tag) const {
  const Succession& order = chain->order_;
  if (!order.joins(order.opens[tag], after < 0 ? 0 : order.needs[after])) return kForbidden;
  return chain->best_[group(layer) * tags() + tag] + joint_score(layer, after, tag);
}

double ChainOracle::Backwards::excess(int layer, int after, int tag) const {
  const int own = (group(layer) + 1) * tags() + after;
  return std::max(0.0, (after < 0 ? top_ : chain->best_[own] - tokens_[own]) - total(layer, after, tag));
}

double ChainOracle::Backwards::joint_score(int layer, int after, int tag) const {
  const int table = std::ssize(tables_) > tags() * tags() ? group(layer) : 0;
  return after < 0 ? 0 : tables_[(table * tags() + tag) * tags() + after];
}

void ChainOracle::Backwards::complete(std::span<int> labels) const {
  for (int t = 0; layers() + t < std::ssize(labels); ++t)
    labels[layers() + t] = labels[t] * tags() + labels[t + 1];
}

/// Without tables, the best path up to a token mostly ends in that token's best tag, and the token then costs
/// one look. Only a conflict asks for the paths that leave some state open.
bool ChainOracle::best_plain_path(Objective scores, Labels argmax, std::span<int> labels) {
  if (double total = 0; argmax.empty() && !argmax_of_groups(scores.data(), order_.labels(), labels, total))
    return false;
  std::copy(argmax.begin(), argmax.end(), labels.begin());
  scores_ = scores;
  if (std::ssize(best_open_) < (tokens_ + 1) * order_.states)
    best_open_.resize((tokens_ + 1) * order_.states);
  std::fill_n(best_open_.begin(), order_.states, kForbidden);
  known_until_.assign(order_.states, 0);

  best_open_[0] = 0;
  clashes_.clear();
  for (int t = 0; (t = follow_best_tags(t, labels)) < tokens_; ++t) {
    best_open_[(t + 1) * order_.states] =
        best_ending(t, order_.strict ? order_.openers[0] : order_.all, labels[t]);
    clashes_.push_back(t);
  }
  if (best_open_[tokens_ * order_.states] == kForbidden) return false;

  // Each of those tokens may need other tags before it, as far back as the start of its chunk.
  for (int t = tokens_; !clashes_.empty(); clashes_.pop_back()) {
    for (t = std::min(t, clashes_.back()); t > 0; --t) {
      const int needed = order_.needs[labels[t]];
      if (order_.strict ? needed == 0 : order_.joins(order_.opens[labels[t - 1]], needed)) break;
      best_ending(t - 1, order_.openers[needed], labels[t - 1]);
    }
  }
  return true;
}

/// Extends the best path from `token` on, for as long as each token's best tag may follow the one before.
/// Returns the token where it may not. Under a strict order, it stops at every token.
int ChainOracle::follow_best_tags(int token, Labels labels) {
  if (order_.strict) return token;
  const std::ptrdiff_t tags = order_.labels(), states = order_.states;
  const double* own = scores_.data() + token * tags;
  double* total = &best_open_[token * states];
  for (int open = token > 0 ? order_.opens[labels[token - 1]] : 0; token < tokens_; ++token) {
    const int tag = labels[token];
    if (!order_.joins(std::exchange(open, order_.opens[tag]), order_.needs[tag])) break;
    total[states] = *total + own[tag];
    total += states;
    own += tags;
  }
  return token;
}

/// The best path up to and including `token` that ends in one of `tags`, which it leaves in `label`.
/// The tags that need the state 0 must come first.
double ChainOracle::best_ending(int token, std::span<const Succession::Label> tags, int& label) {
  const double* own = &scores_[token * order_.labels()];
  const double free = best_open_[token * order_.states];
  double top = kForbidden;
  int best = label;
  const auto consider = [&](int tag, double total) {
    best = total > top ? tag : best;
    top = std::max(top, total);
  };
  auto next = tags.begin();
  for (; next != tags.end() && next->needs == 0; ++next) consider(next->label, free + own[next->label]);
  // Unless the order is strict, no path to this token beats the one that leaves the state 0 open.
  const double most = order_.strict ? std::numeric_limits<double>::max() : free;
  for (; next != tags.end(); ++next) {
    if (most + own[next->label] > top)
      consider(next->label, best_open(token, next->needs) + own[next->label]);
  }
  label = best;
  return top;
}

/// The best path before `token` that leaves `state` open.
double ChainOracle::best_open(int token, int state) {
  const int states = order_.states;
  if (!order_.strict) skip_to_fresh_start(token, state);
  for (int& t = known_until_[state]; t < token; ++t) {
    double top = kForbidden;
    for (const auto [tag, needs] : order_.openers[state])
      top = std::max(top, best_open_[t * states + needs] + scores_[t * order_.labels() + tag]);
    best_open_[(t + 1) * states + state] = top;
  }
  return best_open_[token * states + state];
}

/// Where a token scores better as the start of a chunk than inside one, no best path continues that chunk, so
/// the tokens before it do not matter. Without this, a long chain would work through all tokens for each
/// state.
void ChainOracle::skip_to_fresh_start(int token, int state) {
  for (int t = token - 1; t > known_until_[state]; --t) {
    std::array top{kForbidden, kForbidden};
    for (const auto [tag, needs] : order_.openers[state]) {
      double& own = top[needs == 0 ? 0 : 1];
      own = std::max(own, scores_[t * order_.labels() + tag]);
    }
    if (top[0] < top[1]) continue;
    known_until_[state] = t;
    best_open_[t * order_.states + state] = kForbidden;
  }
}

/// Returns false if the deadline passes first.
bool ChainOracle::forward(Objective scores, Objective tables, int stride, const Deadline& deadline) {
  const int tags = order_.labels();
  for (int tag = 0; tag < tags; ++tag) best_[tag] = order_.needs[tag] == 0 ? scores[tag] : kForbidden;
  for (int t = 1; t < tokens_; ++t) {
    if (t % kTokensBetweenLooks == 0 && deadline.passed()) return false;
    const auto best = std::span{best_}.subspan(t * tags, tags);
    best_steps(&best_[(t - 1) * tags], &tables[(t - 1) * stride], bans_.data(), best);
    for (int tag = 0; tag < tags; ++tag) best[tag] += scores[t * tags + tag];
  }
  return true;
}

}  // namespace amortix::detail
