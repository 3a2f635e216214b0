#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "oracle/oracle.h"

namespace amortix::detail {

/// Which tag may follow which, in the terms of every chunking scheme: some tags leave a chunk of some
/// type open, and some need one of their type to be open. Type 0 is "none".
struct ChainRules {
  std::vector<int> opens;  ///< By tag.
  std::vector<int> needs;  ///< By tag.
  int types = 1;
  bool strict = false;            ///< An open chunk must be continued, and so cannot end the chain.
  std::vector<double> bans = {};  ///< For use with steps: by from × to, 0 or `kForbidden`.

  struct Tag {
    int tag;
    int needs;
  };
  std::vector<std::vector<Tag>> openers = {};  ///< By the type that they open.
  std::vector<Tag> all = {};                   ///< Those that need nothing first.

  /// Fills those lists and, with `steps`, `bans`.
  void index(bool steps);

  [[nodiscard]] int tags() const { return static_cast<int>(opens.size()); }

  /// Whether a tag that needs `needed` may follow one that opens `open`. The ends of the chain open
  /// and need type 0.
  [[nodiscard]] bool joins(int open, int needed) const {
    return (static_cast<int>(open == needed) | static_cast<int>(needed == (strict ? -1 : 0))) != 0;
  }
};

/// Viterbi. The groups are the tokens and then, if there are transition scores, the steps between
/// them, each with the label from × tags + to. Without those a token takes time linear in the tags.
class ChainOracle final : public Oracle {
 public:
  /// `rules` must outlive the calls. There must be at least one token.
  void bind(const ChainRules& rules, int tokens) {
    rules_ = &rules;
    tokens_ = tokens;
  }

  /// It cannot exclude a labelling.
  Outcome maximise(const Query& query, std::span<int> labels) override;

  /// `steps` has a matrix for each step, or one for them all. Returns false if every path is
  /// forbidden.
  bool best_path(Objective tokens, Objective steps, std::span<int> labels);

 private:
  bool best_plain_path(Objective scores, Labels argmax, std::span<int> labels);
  double best_ending(int token, std::span<const ChainRules::Tag> tags, int& label);
  double reach(int token, int type);
  void forward(Objective scores, Objective steps, int stride);

  const ChainRules* rules_ = nullptr;
  int tokens_ = 0;
  std::vector<double> best_;  // by token and tag: of a path that ends there

  // Without steps.
  Objective scores_;
  std::vector<double> reach_;  // by boundary and type: of a path to there that a tag needing it may follow
  std::vector<int> reached_;   // by type: the last boundary for which that is known
};

}  // namespace amortix::detail
