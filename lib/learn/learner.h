#pragma once

#include <memory>
#include <span>
#include <vector>

#include "amortix/train.h"
#include "learn/example.h"
#include "learn/inference.h"

namespace amortix::detail {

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
