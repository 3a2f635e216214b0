#pragma once

#include <algorithm>
#include <memory>
#include <numeric>
#include <random>
#include <span>
#include <vector>

#include "amortix/train.h"
#include "learn/example.h"
#include "learn/inference.h"

namespace amortix::detail {

/// The indices of the examples, in the order of the current pass.
struct Order {
  Order(std::size_t examples, std::uint64_t seed) : indices(examples), random{seed} {
    std::iota(indices.begin(), indices.end(), 0);
  }

  std::span<const std::size_t> shuffled() {
    std::ranges::shuffle(indices, random);
    return indices;
  }

  std::vector<std::size_t> indices;
  std::mt19937_64 random;
};

/// A learning rule, with its weights.
class Learner {
 public:
  virtual ~Learner() = default;

  /// Answers every example once, and fills in what `pass` says about the result. Returns whether the
  /// weights need no further pass, unless it was only estimated.
  virtual bool run(Inference& inference, int passes_left, Pass& pass) = 0;

  [[nodiscard]] virtual std::vector<double> weights() const = 0;
};

/// `set` must outlive them.
[[nodiscard]] std::unique_ptr<Learner> make_svm(const ExampleSet& set, const TrainOptions& options);
[[nodiscard]] std::unique_ptr<Learner> make_perceptron(const ExampleSet& set, const TrainOptions& options);

}  // namespace amortix::detail
