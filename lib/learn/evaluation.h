#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "learn/corpus.h"

namespace amortix::detail {

struct Tally {
  std::int64_t right = 0;
  std::int64_t predicted = 0;
  std::int64_t gold = 0;

  /// In percent; 0 where there is nothing to divide by.
  [[nodiscard]] double precision() const { return percent(right, predicted); }
  [[nodiscard]] double recall() const { return percent(right, gold); }
  [[nodiscard]] double f1() const { return percent(2 * right, predicted + gold); }

 private:
  static double percent(double part, double whole) { return whole > 0 ? 100 * part / whole : 0; }
};

struct Tallies {
  Tally micro;
  std::map<std::string, Tally> labels;
};

/// By what is counted: "entities", "relations", "strict_relations", "roles", "tags" or "chunks".
using Evaluation = std::map<std::string, Tallies>;

struct NamedCorpus {
  std::string name;
  const Corpus& corpus;
};

/// Throws unless the two corpora have the same words and predicates.
[[nodiscard]] Evaluation evaluate(const BuiltInTask& task, const NamedCorpus& gold,
                                  const NamedCorpus& predicted);

[[nodiscard]] std::string to_json(const Evaluation& evaluation);

}  // namespace amortix::detail
