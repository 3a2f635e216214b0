// How sure an answer is. A feasible answer has a probability in proportion to exp(score), or to exp(−cost) in
// a model that minimises.
//
// Values come in one list for each kind of part: the entities and then the pairs; the candidates; the tokens;
// each decided predicate of a rules task, in the order of `Rules::predicate`; or a model's variables.
#pragma once

#include <limits>
#include <string>
#include <vector>

namespace amortix {

struct Marginals {
  /// The logarithm of the sum of all those weights. It is −infinity for an infeasible problem, and NaN where
  /// the exact sum is out of reach.
  double log_partition = std::numeric_limits<double>::quiet_NaN();

  /// The probability of each label of each part, laid out as the problem's scores are. A skipped token has
  /// NaNs. There are no lists unless `log_partition` is finite.
  std::vector<std::vector<double>> probabilities = {};
};

struct Confidence {
  /// For each part, by how much the best answer with another label there trails the optimum. Each label that
  /// is on or off by itself counts as a part. A margin is infinite if there is no such answer, and NaN for a
  /// skipped token. There are no lists unless the optimum and all margins are proven.
  std::vector<std::vector<double>> margins = {};
};

/// The tokens from `start` up to `end`, which is exclusive, that a sequence's tags make one entity or phrase.
struct Chunk {
  int start;
  int end;
  std::string label;  ///< The tags' type, without their prefix.

  /// That of the answers with exactly this chunk. It is NaN if it was not asked for, or is out of reach.
  double probability = std::numeric_limits<double>::quiet_NaN();
};

}  // namespace amortix
