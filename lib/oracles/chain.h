#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "model/chain_scheme.h"
#include "model/oracle.h"

namespace amortix::detail {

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
