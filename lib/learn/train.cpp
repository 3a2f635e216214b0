// The passes, and which of them are exact.
#include "amortix/train.h"

#include <chrono>

#include "amortix/error.h"
#include "learn/learner.h"

namespace amortix {
namespace {

constexpr int kSvmPasses = 1000;
constexpr int kPerceptronPasses = 10;

void validate(const TrainOptions& options) {
  if (!(options.c >= 1e-30 && options.c <= 1e30))
    throw Error{"C must be a positive number, from 1e-30 to 1e30"};
  if (!(options.gap >= 0 && options.gap < 1)) throw Error{"the gap must be 0 or more, and below 1"};
  if (options.passes < 0) throw Error{"the number of passes must not be negative"};
  if (options.tau < 1) throw Error{"tau must be 1 or more"};
  if (!(options.epsilon_decay >= 0 && options.epsilon_decay <= 1))
    throw Error{"the decay of epsilon must be from 0 to 1"};
}

}  // namespace

Training train(const Examples& examples, const TrainOptions& options) {
  validate(options);
  if (examples.size() == 0) throw Error{"there are no examples to learn from"};
  const auto start = std::chrono::steady_clock::now();
  const detail::ExampleSet& set = detail::ExampleSet::of(examples);
  const bool svm = options.learner == Learner::svm;
  const int passes = options.passes > 0 ? options.passes : svm ? kSvmPasses : kPerceptronPasses;
  const auto learner = (svm ? detail::make_svm : detail::make_perceptron)(set, options);
  detail::Inference inference{set.examples, options.inference};

  Pass last;
  bool converged = false;
  try {
    double epsilon = options.inference.epsilon;
    // An estimated pass that finds no fault only calls for an exact one.
    for (bool settled = false; !converged && last.number < passes;) {
      Pass pass{last.number + 1};
      const bool exact = settled || pass.number % options.tau == 0 || pass.number == passes;
      inference.epsilon = exact ? 0 : epsilon;
      pass.estimated = inference.epsilon > 0;
      if (exact) epsilon *= options.epsilon_decay;
      inference.begin_pass();
      settled = learner->run(inference, passes - pass.number, pass);
      converged = settled && !pass.estimated;
      pass.unproven = inference.unproven.exchange(0);
      pass.solver_calls = inference.statistics().solver_calls;
      pass.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
      last = pass;
      if (options.on_pass) options.on_pass(pass);
    }
  } catch (const detail::Inference::Stopped&) {
    converged = false;
  }
  detail::WeightTable table = set.weights;
  table.values = learner->weights();
  return {std::move(table).finish(), converged, last, inference.statistics()};
}

}  // namespace amortix
