#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "oracle/oracle.h"

namespace amortix::detail {

/// Which tag may follow which, in the terms of every chunking scheme: some tags leave a chunk of some
/// type open, and some need one of their type to be open. Type 0 is "none".
struct ChainScheme {
  std::vector<int> opens;  ///< opens[tag] is the type that the tag leaves open.
  std::vector<int> needs;  ///< needs[tag] is the type that must be open before it.
  int types = 1;
  bool strict = false;            ///< An open chunk must be continued, and so cannot end the chain.
  std::vector<double> bans = {};  ///< bans[from × tags + to] is 0 or `kForbidden`.

  struct Tag {
    int tag;
    int needs;
  };
  std::vector<std::vector<Tag>> openers = {};  ///< openers[type] lists the tags that leave it open.
  std::vector<Tag> all = {};                   ///< The tags that need nothing come first.

  /// Fills those lists and, with `steps`, `bans`.
  void index(bool steps);

  [[nodiscard]] int tags() const { return static_cast<int>(opens.size()); }

  /// Whether a tag that needs `needed` may follow one that opens `open`. The ends of the chain open
  /// and need type 0.
  [[nodiscard]] bool joins(int open, int needed) const {
    return (static_cast<int>(open == needed) | static_cast<int>(needed == (strict ? -1 : 0))) != 0;
  }
};

/// A pass over a chain looks at its deadline after this many tokens, so a sentence never does.
inline constexpr int kTokensBetweenLooks = 256;

/// Viterbi. The groups are the tokens and then, if there are transition scores, the steps between
/// them, each with the label from × tags + to. Without those a token takes time linear in the tags.
class ChainOracle final : public Oracle {
 public:
  /// `scheme` must outlive the calls. There must be at least one token.
  void bind(const ChainScheme& scheme, int tokens) {
    scheme_ = &scheme;
    tokens_ = tokens;
  }

  /// It cannot exclude a labelling.
  Outcome maximise(const Query& query, std::span<int> labels) override;

 private:
  /// `steps` has a matrix for each step, or one for them all.
  Status best_path(Objective tokens, Objective steps, const Deadline& deadline, std::span<int> labels);
  bool best_plain_path(Objective scores, Labels argmax, std::span<int> labels);
  double best_ending(int token, std::span<const ChainScheme::Tag> tags, int& label);
  double best_open(int token, int type);
  void skip_to_fresh_start(int token, int type);
  bool forward(Objective scores, Objective steps, int stride, const Deadline& deadline);

  const ChainScheme* scheme_ = nullptr;
  int tokens_ = 0;

  // best_[t][a] is the best score of a path over the tokens up to t that gives t the tag a.
  std::vector<double> best_;

  // These serve a chain without steps. best_open_[t][x] is the best score of a path over the first t tokens
  // that leaves a chunk of type x open; for type 0, of one that a tag which continues nothing may follow. It
  // is known up to known_until_[x], as far back as a best path can need it.
  Objective scores_;
  std::vector<double> best_open_;
  std::vector<int> known_until_;
};

}  // namespace amortix::detail
