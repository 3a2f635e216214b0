// Training and prediction on corpora, with the built-in features.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "amortix/solver.h"
#include "amortix/train.h"
#include "io/corpus.h"

namespace amortix::detail {

struct CorpusSettings {
  std::vector<std::string> paths;
  TagColumn column = TagColumn::upos;

  /// The head start of "no relation" or "no role" in training. The other labels learn to overcome it, and so
  /// prediction, which leaves it out, finds more of them.
  double recall_bias = 0.3;
};

struct CorpusExamples {
  /// A sequence also learns its transitions.
  CorpusExamples(AnyTask task, const CorpusSettings& settings);

  Examples examples;
  std::vector<std::string> warnings;  ///< The place and the causes, for each example that breaks the schema.
};

class Labeller {
 public:
  /// Throws unless the weights are for the built-in features.
  explicit Labeller(const std::filesystem::path& weights);

  /// With what was learnt about transitions.
  [[nodiscard]] const AnyTask& task() const { return task_; }

  /// The corpus's text with predicted labels. `stream`, if set, gets each problem as a line of JSON.
  [[nodiscard]] std::string predict(const std::filesystem::path& path, Solver& solver,
                                    const std::function<void(std::string_view)>& stream) const;

 private:
  Weights weights_;
  TagColumn column_;
  AnyTask task_;
};

}  // namespace amortix::detail
