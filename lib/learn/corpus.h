// Labelled text of any task, as `train`, `predict` and `evaluate` see it. A corpus keeps its file's
// bytes, so that writing labels back changes nothing else.
#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "amortix/weights.h"
#include "learn/corpus_settings.h"
#include "tasks/any_task.h"

namespace amortix::detail {

/// The labels of one item. There are none for a pair without a relation, or a word without a role.
using Names = std::vector<std::string>;

/// One problem: a sentence, or one predicate of it.
struct CorpusProblem {
  struct Item {
    int list;    ///< 1 for a pair, and otherwise 0. Pairs come last.
    int first;   ///< The start of the span, or the pair's head.
    int second;  ///< Its end, or the pair's tail.
    Names labels;
  };

  std::string place;  ///< Such as "train.json:3: sentence 7".
  std::vector<std::string> words;
  std::vector<Item> items;
  std::vector<std::string> flaws = {};  ///< Labels in the file that no item can hold.
};

/// Whether a corpus must have labels.
enum class Gold { needed, ignored };

class Corpus {
 public:
  virtual ~Corpus() = default;

  [[nodiscard]] virtual std::size_t size() const = 0;
  [[nodiscard]] virtual CorpusProblem problem(std::size_t index) const = 0;

  /// For each item of that problem.
  [[nodiscard]] virtual std::vector<Features> features(std::size_t index,
                                                       const CorpusProblem& problem) const = 0;

  /// The file's text with other labels, which are given for each item of each problem.
  [[nodiscard]] virtual std::string relabelled(const std::vector<std::vector<Names>>& labels) const = 0;
};

}  // namespace amortix::detail
