// An example as a linear map Φ from the weights to its problem's variables, so that φ(y) = Φᵀ y.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "amortix/train.h"
#include "learn/weight_table.h"
#include "model/preset.h"

namespace amortix::detail {

struct Example {
  struct Entry {
    std::uint32_t offset;
    float value;
  };

  /// Writes Φ w.
  void score(std::span<const double> weights, std::vector<double>& scores) const;

  /// Adds Φᵀ `amounts`, of which there is one for each variable.
  void add(std::span<const double> amounts, std::span<double> weights) const;

  /// Sets every weight that the example uses to 0.
  void clear(std::span<double> weights) const;

  [[nodiscard]] std::span<const Entry> features(std::size_t row) const {
    return std::span{entries}.subspan(starts[row], starts[row + 1] - starts[row]);
  }

  std::shared_ptr<const Preset> preset;
  ProblemPointer problem;
  std::vector<int> gold;
  int variables = 0;
  std::vector<ScoreRow> rows = {};
  std::vector<Entry> entries = {};
  std::vector<std::size_t> starts{0};  ///< Of each row's entries.
};

/// gold − y, whose image under Φᵀ is Ψ.
struct Difference {
  struct Swap {
    int right;
    int wrong;
  };

  Difference(const Instance& instance, Labels gold, Labels labels);

  [[nodiscard]] double dot(std::span<const double> scores) const {
    double sum = 0;
    for (const auto [right, wrong] : swaps) sum += scores[right] - scores[wrong];
    return sum;
  }

  void add(double factor, std::span<double> amounts) const {
    for (const auto [right, wrong] : swaps) {
      amounts[right] += factor;
      amounts[wrong] -= factor;
    }
  }

  std::vector<Swap> swaps;  ///< The two variables of each group that differs.
  double loss = 0;          ///< Δ, plus what y gains on gold under the problem's own scores.
};

struct ExampleSet {
  static const ExampleSet& of(const Examples& given) { return *given.set_; }
  static ExampleSet& of(Examples& given) { return *given.set_; }

  std::vector<Example> examples;
  WeightTable weights;  ///< All 0.
  Instance instance;    ///< It holds the example that was added last.
};

}  // namespace amortix::detail
