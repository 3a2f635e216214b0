// The groups are the tokens and then, if there are transition scores, the steps between them. With
// y_ta for "token t has the tag a", and s_tab for "the step into token t goes from a to b":
//
//     scheme   Σ y_tb over the tags that continue X  ≤  Σ y_(t−1)a over those that leave X open,
//              with equality where an open chunk must be continued
//     step     Σ_b s_tab = y_(t−1)a   and   Σ_a s_tab = y_tb
//     count    Σ_t y_ta within its limits
//     need     y_ta  ≤  Σ y_sb over the other tokens s, or over the earlier ones
//
// The chain's oracle keeps the first two, and the others are coupling rows. A skipped token is no group.
#include "amortix/sequence.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "amortix/error.h"
#include "model/argmax.h"
#include "model/view.h"
#include "tasks/sequence_rules.h"

namespace amortix {
namespace detail {

class SequenceView final : public View {
 public:
  void bind(const SequenceRules& rules, const Sequence::Problem& problem) {
    rules_ = &rules;
    table_ = &problem.scores_;
    tokens_ = table_->rows();
    clear_groups(rules.schema.scores, {.split = Split::coarse, .shortcut = steps() > 0});
    add_groups(*table_, tags());
    if (tokens_ > 0) {
      add_to_group(0, rules.schema.start_transitions);
      add_to_group(tokens_ - 1, rules.schema.end_transitions);
    }
    if (steps() > 0) add_repeated(steps(), rules.transitions, rules.magnitude);
    add_own_rows(problem);
  }

  [[nodiscard]] int decisions() const override { return tokens_; }

  void unpack(Labels labels, Sequence::Answer& answer) const {
    answer.tags.clear();
    if (!answer.feasible()) return;
    int done = 0;
    for (const int before : table_->skips()) {
      answer.tags.insert(answer.tags.end(), labels.begin() + std::exchange(done, before),
                         labels.begin() + before);
      answer.tags.push_back(Sequence::kSkipped);
    }
    answer.tags.insert(answer.tags.end(), labels.begin() + done, labels.begin() + tokens_);
  }

  /// Drops the skipped tokens, and appends the steps that the tags imply.
  [[nodiscard]] std::vector<int> pack(const std::vector<int>& given) const {
    if (std::ssize(given) != table_->items())
      throw Error{
          fmt::format("the answer has {} tags, and the problem {} tokens", given.size(), table_->items())};
    std::vector<int> labels(tokens_);
    for (int t = 0; t < tokens_; ++t) labels[t] = given[item(t)];
    // The checker names a bad tag.
    const auto tag = [&](int t) { return std::clamp(labels[t], 0, tags() - 1); };
    for (int t = 1; t <= steps(); ++t) labels.push_back(tag(t - 1) * tags() + tag(t));
    return labels;
  }

  void write_coarse_parts(std::vector<Part>& parts) const override {
    parts.resize(tokens_ == 0 ? 0 : 1);
    chain_.bind(rules_->chain, tokens_);
    if (tokens_ > 0) parts[0].assign("chain", 0, layout().groups(), &chain_);
  }

  [[nodiscard]] bool reconcile(Objective scores, std::span<int> labels) const override {
    if (steps() == 0) return true;
    losses_.resize(scores.size());
    measure_from_best(scores, layout().groups());
    chain_.bind(rules_->unconstrained, tokens_);
    return chain_.maximise({losses_}, labels).feasible();
  }

  /// The best path, or else the best under the scheme, with one matrix of transitions for all steps.
  [[nodiscard]] std::optional<Shortcut> shortcut(std::span<int> labels) const override {
    const Objective scores = unrepeated_scores();
    losses_.resize(tokens_ * tags());
    if (!measure_from_best(scores, tokens_)) return std::nullopt;
    for (const By by : {By::argmax, By::viterbi}) {
      chain_.bind(by == By::argmax ? rules_->unconstrained : rules_->chain, tokens_);
      if (!chain_.best_path(losses_, rules_->transition_losses, labels)) break;
      violated_.clear();
      find_violated(labels, violated_);
      if (!violated_.empty()) continue;
      double score = 0;
      for (int g = 0; g < layout().groups(); ++g) {
        const int index = g < tokens_ ? g * tags() + labels[g] : labels[g];
        if ((g < tokens_ ? losses_ : rules_->transition_losses)[index] <= -kSmallestMask) return std::nullopt;
        score += g < tokens_ ? scores[index] : rules_->transitions[index];
      }
      return Shortcut{score, by};
    }
    return std::nullopt;
  }

  [[nodiscard]] std::string_view group_kind(int group) const override {
    return group < tokens_ ? "token" : "step";
  }

  [[nodiscard]] std::string group_name(int group) const override {
    return group < tokens_ ? fmt::format("token {}", item(group))
                           : fmt::format("step into token {}", item(group - tokens_ + 1));
  }

  [[nodiscard]] std::string label_name(int group, int label) const override {
    const auto& names = rules_->schema.tags;
    return group < tokens_ ? names[label]
                           : fmt::format("{} to {}", names[label / tags()], names[label % tags()]);
  }

 private:
  static constexpr int kScheme = 0;    // the token after the boundary, which may be the end, and a type
  static constexpr int kStepFrom = 1;  // the token after the step, and a tag
  static constexpr int kStepTo = 2;    // the same
  static constexpr int kCount = 3;     // an index into the counts
  static constexpr int kNeed = 4;      // a token, and an index into the needs

  [[nodiscard]] int tags() const { return rules_->chain.tags(); }
  [[nodiscard]] int steps() const { return rules_->transitions.empty() ? 0 : std::max(tokens_ - 1, 0); }
  [[nodiscard]] int step_into(int token) const { return tokens_ + token - 1; }

  [[nodiscard]] int item(int token) const { return table_->item_of(token); }

  /// Writes the first groups to `losses_`, so that a large constant costs a path no digits. Returns false
  /// if one has only forbidden labels.
  bool measure_from_best(Objective scores, int groups) const {
    for (int g = 0; g < groups; ++g) {
      const auto group = layout().of(scores, g);
      const double top = group[argmax(group)];
      if (top == kForbidden) return false;
      std::ranges::transform(group, layout().of(losses_, g).begin(),
                             [top](double score) { return score - top; });
    }
    return true;
  }

  void list_task_rows(std::vector<RowKey>& keys) const override {
    const int boundaries = tokens_ > 0 && rules_->chain.strict ? tokens_ + 1 : tokens_;
    for (int t = 0; t < boundaries; ++t) {
      for (int type = 1; type < rules_->chain.types; ++type) keys.push_back({kScheme, t, type});
    }
    for (int t = 1; t <= steps(); ++t) {
      for (int tag = 0; tag < tags(); ++tag)
        keys.insert(keys.end(), {{kStepFrom, t, tag}, {kStepTo, t, tag}});
    }
    for (int c = 0; c < std::ssize(rules_->counts); ++c) keys.push_back({kCount, c});
    for (int n = 0; n < std::ssize(rules_->needs); ++n) {
      for (int t = 0; t < tokens_; ++t) keys.push_back({kNeed, t, n});
    }
  }

  void find_violated_task_rows(Labels labels, std::vector<RowKey>& keys) const override {
    const ChainRules& chain = rules_->chain;
    uses_.assign(tags(), 0);
    const std::span<const int> opens = chain.opens, needs = chain.needs;
    const std::span<int> uses = uses_;
    int open = 0;
    for (int t = 0, end = tokens_; t < end; ++t) {
      const int tag = labels[t];
      const int needed = needs[tag];
      if (!chain.joins(open, needed)) [[unlikely]]
        keys.push_back({kScheme, t, needed != 0 ? needed : open});
      open = opens[tag];
      ++uses[tag];
    }
    if (!chain.joins(open, 0)) keys.push_back({kScheme, tokens_, open});
    for (int t = 1; t <= steps(); ++t) {
      if (labels[step_into(t)] / tags() != labels[t - 1]) keys.push_back({kStepFrom, t, labels[t - 1]});
      if (labels[step_into(t)] % tags() != labels[t]) keys.push_back({kStepTo, t, labels[t]});
    }
    for (int c = 0; c < std::ssize(rules_->counts); ++c) {
      const auto& [tag, limits] = rules_->counts[c];
      const double count = uses_[tag];
      if (count < limits.lower || count > limits.upper) keys.push_back({kCount, c});
    }
    for (int n = 0; n < std::ssize(rules_->needs); ++n) {
      const auto [tag, other, earlier] = rules_->needs[n];
      if (uses_[tag] == 0 || (!earlier && uses_[other] > (tag == other ? 1 : 0))) continue;
      for (int t = 0; t < tokens_ && (t == 0 || labels[t - 1] != other); ++t) {
        if (labels[t] == tag) keys.push_back({kNeed, t, n});
      }
    }
  }

  void write_task_row(RowKey key, Rows& rows) const override {
    const auto [rule, t, subject] = key;
    if (rule == kCount) {
      const auto& [tag, limits] = rules_->counts[key.first];
      for (int token = 0; token < tokens_; ++token) rows.add(token, tag, 1);
      rows.close(limits.lower, limits.upper);
    } else if (rule == kNeed) {
      const auto [tag, other, earlier] = rules_->needs[subject];
      for (int token = 0; token < (earlier ? t + 1 : tokens_); ++token)
        rows.add(token, token == t ? tag : other, token == t ? 1 : -1);
      rows.close_at_most(0);
    } else if (rule == kScheme) {
      for (int tag = 0; tag < tags(); ++tag) {
        if (t > 0 && rules_->chain.opens[tag] == subject) rows.add(t - 1, tag, -1);
        if (t < tokens_ && rules_->chain.needs[tag] == subject) rows.add(t, tag, 1);
      }
      rows.close(rules_->chain.strict ? 0 : -kInfinity, 0);
    } else {
      rows.add(rule == kStepFrom ? t - 1 : t, subject, -1);
      for (int other = 0; other < tags(); ++other) {
        rows.add(step_into(t), rule == kStepFrom ? subject * tags() + other : other * tags() + subject, 1);
      }
      rows.close(0, 0);
    }
  }

  [[nodiscard]] bool is_coupling_task_row(RowKey key) const override {
    return key.rule == kCount || key.rule == kNeed;
  }

  [[nodiscard]] std::string describe_task_row(RowKey key) const override {
    const auto [rule, t, subject] = key;
    const auto& names = rules_->schema.tags;
    if (rule == kCount) {
      const auto& [tag, limits] = rules_->counts[key.first];
      if (limits.upper < kInfinity)
        return fmt::format("at_most: no more than {} of the tokens may be {}", limits.upper, names[tag]);
      return fmt::format("at_least: {} or more of the tokens must be {}", limits.lower, names[tag]);
    }
    if (rule == kNeed) {
      const auto [tag, other, earlier] = rules_->needs[subject];
      return fmt::format("{}: {} on token {} needs {} token to be {}", earlier ? "continuation" : "reference",
                         names[tag], item(t), earlier ? "an earlier" : "another", names[other]);
    }
    if (rule != kScheme)
      return fmt::format("step: into token {}, {} {}", item(t), rule == kStepFrom ? "from" : "to",
                         names[subject]);
    const std::string continuing = tags_with(rules_->chain.needs, subject);
    const std::string opening = tags_with(rules_->chain.opens, subject);
    if (t == 0) return fmt::format("scheme: token {} may not be {}", item(0), continuing);
    if (t == tokens_) return fmt::format("scheme: the last token may not be {}", opening);
    return fmt::format("scheme: token {} is {} {} token {} is {}", item(t), continuing,
                       rules_->chain.strict ? "exactly if" : "only if", item(t - 1), opening);
  }

  [[nodiscard]] std::string tags_with(const std::vector<int>& types, int type) const {
    std::string text;
    for (int tag = 0; tag < tags(); ++tag) {
      if (types[tag] == type) text.append(text.empty() ? "" : " or ").append(rules_->schema.tags[tag]);
    }
    return text.empty() ? "a tag that the schema lacks" : text;
  }

  const SequenceRules* rules_ = nullptr;
  const ScoreTable* table_ = nullptr;
  int tokens_ = 0;  // without the skipped
  mutable ChainOracle chain_;
  mutable std::vector<int> uses_;
  mutable std::vector<double> losses_;
  mutable std::vector<RowKey> violated_;
};

}  // namespace detail

void Sequence::Problem::clear() {
  scores_.clear();
  clear_rows();
}

Sequence::Sequence(Schema schema)
    : rules_{std::make_shared<const detail::SequenceRules>(std::move(schema))} {}

const Sequence::Schema& Sequence::schema() const { return rules_->schema; }

const detail::View& Sequence::view(const Problem& problem, detail::ViewSlot& slot) const {
  auto& view = detail::reuse_view<detail::SequenceView>(slot);
  view.bind(*rules_, problem);
  return view;
}

void Sequence::unpack(const detail::View& view, std::span<const int> labels, Answer& answer) {
  static_cast<const detail::SequenceView&>(view).unpack(labels, answer);
}

std::vector<int> Sequence::pack(const detail::View& view, const Answer& answer) {
  return static_cast<const detail::SequenceView&>(view).pack(answer.tags);
}

}  // namespace amortix
