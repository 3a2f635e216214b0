// Which tag may follow which, and the steps that carry transition scores. With y_ta for "token t has the tag
// a", and s_tab for "the step into token t goes from a to b":
//
//     scheme   Σ y_tb over the tags that continue X  ≤  Σ y_(t−1)a over those that leave X open,
//              with equality where an open chunk must be continued
//     step     Σ_b s_tab = y_(t−1)a   and   Σ_a s_tab = y_tb
//
// Viterbi keeps all of these rows, so the tokens and the steps are one component.
#pragma once

#include <fmt/core.h>

#include <string>
#include <vector>

#include "model/argmax.h"
#include "model/instance.h"
#include "model/outline.h"
#include "oracles/needy_chain.h"

namespace amortix::detail {

class TagChain final : public Constraint {
 public:
  /// The tokens are the instance's last list, and any groups between them and the penalties are the steps.
  /// `free` is a scheme for the same tags that allows everything. `needs` is null unless another constraint
  /// states them, whose rows the chain's oracle then helps to keep. The arguments must outlive the
  /// constraint.
  TagChain(const Instance& instance, const ChainScheme& scheme, const ChainScheme& free,
           const TagNeeds* needs)
      : instance_{instance},
        layout_{instance.layout},
        tokens_{instance.lists.back()},
        scheme_{scheme},
        free_{free},
        needs_{needs} {}

  void separate(Labelling& labelling, RowSink& sink) override {
    const Labels tags = labelling.labels().subspan(tokens_.first_group, tokens_.size);
    const std::span<const int> opens = scheme_.opens, needs = scheme_.needs;
    int open = 0;
    for (int t = 0; const int tag : tags) {
      if (!scheme_.joins(open, needs[tag])) [[unlikely]]
        offer_scheme(t, needs[tag] != 0 ? needs[tag] : open, sink);
      open = opens[tag];
      ++t;
    }
    if (!scheme_.joins(open, 0)) offer_scheme(tokens_.size, open, sink);
    for (int t = 1, last = steps(), width = tokens_.width(); t <= last; ++t) {
      const int step = labelling.labels()[step_into(t)];
      if (step == tags[t - 1] * width + tags[t]) continue;
      if (step / width != tags[t - 1]) offer_step(kStepFrom, t, tags[t - 1], sink);
      if (step % width != tags[t]) offer_step(kStepTo, t, tags[t], sink);
    }
  }

  void list(RowSink& sink) override {
    const int boundaries = tokens_.size > 0 && scheme_.strict ? tokens_.size + 1 : tokens_.size;
    for (int t = 0; t < boundaries; ++t) {
      for (int type = 1; type < scheme_.types; ++type) offer_scheme(t, type, sink);
    }
    for (int t = 1; t <= steps(); ++t) {
      for (int tag = 0; tag < tokens_.width(); ++tag) {
        for (const Kind kind : {kStepFrom, kStepTo}) offer_step(kind, t, tag, sink);
      }
    }
  }

  [[nodiscard]] std::string describe(RowKey key) const override {
    const int t = key[1];
    if (key[0] != kScheme)
      return fmt::format("step: into token {}, {} {}", tokens_.number(t), key[0] == kStepFrom ? "from" : "to",
                         tokens_.labels[key[2]]);
    const std::string continuing = tags_with(scheme_.needs, key[2]);
    const std::string opening = tags_with(scheme_.opens, key[2]);
    if (t == 0) return fmt::format("scheme: token {} may not be {}", tokens_.number(0), continuing);
    if (t == tokens_.size) return fmt::format("scheme: the last token may not be {}", opening);
    return fmt::format("scheme: token {} is {} {} token {} is {}", tokens_.number(t), continuing,
                       scheme_.strict ? "exactly if" : "only if", tokens_.number(t - 1), opening);
  }

  void offer_components(Objective /*scores*/, Subproblems& components) override {
    if (tokens_.size == 0) return;
    // In a sentence, a multiplier or two settle a need sooner.
    constexpr int kMostTokensOfSentence = 40;
    const bool needy = needs_ != nullptr && tokens_.size > kMostTokensOfSentence;
    oracle_.bind(scheme_, tokens_.size);
    if (needy) needy_oracle_.bind(scheme_, *needs_, tokens_.size);
    Subproblem& component = components.add("chain", tokens_.first_group, tokens_.size + steps());
    component.oracle = needy ? static_cast<Oracle*>(&needy_oracle_) : &oracle_;
    component.oracle_name = to_string(By::viterbi);
  }

  bool add_to(Outline& outline) const override {
    outline.list = &tokens_;
    outline.scheme = &scheme_;
    return true;
  }

  /// Finds the best path under no scheme.
  [[nodiscard]] bool reconcile(Objective scores, const Deadline& deadline, std::span<int> labels) override {
    if (steps() == 0) return true;
    const std::span<double> relative = room_for(scores.size(), room_);
    measure_from_best(layout_, scores, labels, relative);
    oracle_.bind(free_, tokens_.size);
    const Objective own = relative.first(relative.size() - 2 * instance_.penalties)
                              .subspan(layout_.variable(tokens_.first_group, 0));
    return oracle_
        .maximise({.scores = own, .deadline = &deadline},
                  labels.subspan(tokens_.first_group, tokens_.size + steps()))
        .feasible();
  }

  void derive(std::span<int> labels) const override {
    const Labels tags = labels.subspan(tokens_.first_group);
    for (int t = 1; t <= steps(); ++t) labels[step_into(t)] = tags[t - 1] * tokens_.width() + tags[t];
  }

 private:
  enum Kind { kScheme, kStepFrom, kStepTo };

  [[nodiscard]] int steps() const { return instance_.first_penalty() - step_into(1); }
  [[nodiscard]] int step_into(int token) const { return tokens_.first_group + tokens_.size + token - 1; }

  /// The row of one type at the boundary before token `t`, which may be the end of the sentence.
  void offer_scheme(int t, int type, RowSink& sink) const {
    sink.offer({kScheme, t, type}, [&](Rows& row) {
      for (int tag = 0; tag < tokens_.width(); ++tag) {
        if (t > 0 && scheme_.opens[tag] == type) tokens_.add_term(row, t - 1, tag, -1);
        if (t < tokens_.size && scheme_.needs[tag] == type) tokens_.add_term(row, t, tag, 1);
      }
      row.close(scheme_.strict ? 0 : -kInfinity, 0);
    });
  }

  void offer_step(Kind kind, int t, int tag, RowSink& sink) const {
    sink.offer({kind, t, tag}, [&](Rows& row) {
      const int width = tokens_.width();
      tokens_.add_term(row, kind == kStepFrom ? t - 1 : t, tag, -1);
      for (int other = 0; other < width; ++other)
        row.add(step_into(t), kind == kStepFrom ? tag * width + other : other * width + tag, 1);
      row.close(0, 0);
    });
  }

  [[nodiscard]] std::string tags_with(const std::vector<int>& types, int type) const {
    std::string text;
    for (int tag = 0; tag < tokens_.width(); ++tag) {
      if (types[tag] == type) text.append(text.empty() ? "" : " or ").append(tokens_.labels[tag]);
    }
    return text.empty() ? "a tag that the schema lacks" : text;
  }

  const Instance& instance_;
  const Layout& layout_;
  const ItemList& tokens_;
  const ChainScheme& scheme_;
  const ChainScheme& free_;
  const TagNeeds* needs_;
  ChainOracle oracle_;
  NeedyChainOracle needy_oracle_;
  std::vector<double> room_;
};

}  // namespace amortix::detail
