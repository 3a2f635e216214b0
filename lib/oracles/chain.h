#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "model/automaton.h"
#include "model/layers.h"
#include "model/oracle.h"

namespace amortix::detail {

/// A pass over a chain looks at its deadline after this many tokens, so a sentence never does.
inline constexpr int kTokensBetweenLooks = 256;

/// Viterbi. The groups are the tokens and then, if there are any, the tables between neighbours. Without
/// tables, a token takes time linear in the labels.
class ChainOracle final : public Oracle {
 public:
  /// `order` must outlive it.
  explicit ChainOracle(const Succession& order) : order_{order} {}

  /// There must be at least one token.
  void bind(int tokens) { tokens_ = tokens; }

  /// It cannot exclude a labelling.
  Outcome maximise(const Query& query, std::span<int> labels) override;

  [[nodiscard]] Layers* paths() override;

 private:
  /// The chain from its last token to its first. A node is the tag of the token after, or −1.
  class Backwards final : public Layers {
   public:
    bool measure(Objective scores) override;
    [[nodiscard]] std::int64_t work_of_pass() const override {
      return std::int64_t{chain->tokens_} * tags() * (tags() + 10);
    }
    void shortest(std::span<int> labels) const override {
      std::copy_n(labels_.begin(), labels.size(), labels.begin());
    }
    [[nodiscard]] double length() const override { return length_; }

    [[nodiscard]] int root() const override { return -1; }
    [[nodiscard]] int layers() const override { return chain->tokens_; }
    [[nodiscard]] int group(int layer) const override { return chain->tokens_ - 1 - layer; }
    [[nodiscard]] int next(int /*layer*/, int /*after*/, int tag) const override { return tag; }
    [[nodiscard]] double excess(int layer, int after, int tag) const override;
    [[nodiscard]] double joint_score(int layer, int after, int tag) const override;
    void complete(std::span<int> labels) const override;

    ChainOracle* chain = nullptr;

   private:
    [[nodiscard]] int tags() const { return chain->order_.labels(); }
    [[nodiscard]] double total(int layer, int after, int tag) const;

    Objective tokens_;
    Objective tables_;
    std::vector<double> zeros_;
    std::vector<int> labels_;
    double top_ = 0;
    double length_ = 0;
  };

  /// `tables` has the entries of each table, or of one for them all.
  Status best_path(Objective tokens, Objective tables, const Deadline& deadline, std::span<int> labels);
  bool best_plain_path(Objective scores, Labels argmax, std::span<int> labels);
  int follow_best_tags(int token, Labels labels);
  double best_ending(int token, std::span<const Succession::Label> tags, int& label);
  double best_open(int token, int state);
  void skip_to_fresh_start(int token, int state);
  bool forward(Objective scores, Objective tables, int stride, const Deadline& deadline);

  const Succession& order_;
  std::vector<double> bans_;  // It is a table of 0 and `kForbidden` for `order_`, once that is needed.
  int tokens_ = 0;

  // best_[t][a] is the best score of a path over the tokens up to t that gives t the tag a.
  std::vector<double> best_;

  // These serve a chain without tables. best_open_[t][x] is the best score of a path over the first t tokens
  // that leaves the state x open; for the state 0, of one that a tag which needs that state may follow. It
  // is known up to known_until_[x], as far back as a best path can need it.
  Objective scores_;
  std::vector<double> best_open_;
  std::vector<int> known_until_;
  std::vector<int> clashes_;  // At these tokens, `follow_best_tags` has stopped.
  Backwards backwards_;
};

}  // namespace amortix::detail
