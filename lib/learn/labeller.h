// Training and prediction on corpora, with the built-in features.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "amortix/solver.h"
#include "amortix/train.h"
#include "learn/corpus.h"

namespace amortix::detail {

/// A score for each label of each item of one problem.
using ItemScores = std::vector<std::vector<double>>;

struct CorpusExamples {
  /// A sequence also learns its transitions.
  CorpusExamples(const BuiltInTask& given, const CorpusSettings& settings);

  /// Throws if there are labels that the schema lacks, and that are not to be ignored. The error names each
  /// of them, with its first place.
  void expect_known_labels(std::span<const std::unique_ptr<Corpus>> corpora) const;

  /// The corpus must have passed that check. `name` is what errors call it.
  void add(const Corpus& corpus, std::string_view name);

  BuiltInTask task;
  double recall_bias;
  bool ignores_unknown_labels;
  Examples examples;
  std::vector<std::string> warnings;  ///< The place and the causes, for each example that breaks the schema.
};

/// The column that weights were trained on. Throws unless they are for the built-in features.
[[nodiscard]] TagColumn tag_column(const Weights& weights, std::string_view name);

struct Labeller {
  /// `schema` is the task that the weights name.
  Labeller(Weights learnt, const BuiltInTask& schema, TagColumn tags);

  /// The corpus's text with predicted labels. `on_scores`, if set, sees each problem before it is solved.
  [[nodiscard]] std::string predict(
      const Corpus& corpus, Solver& solver,
      const std::function<void(std::size_t, const CorpusProblem&, const ItemScores&)>& on_scores) const;

  Weights weights;
  BuiltInTask task;  ///< With what was learnt about transitions.
  TagColumn column;
};

}  // namespace amortix::detail
