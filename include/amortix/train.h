// Learns weights w under which each example's gold answer beats every other feasible answer y.
// With Ψ = φ(gold) − φ(y), and Δ the number of labels that differ, the SVM minimises
//
//     ½ ‖w‖² + C Σ_i ξ_i²,      ξ_i = max(0, max over y of Δ + s·(y − gold) − w·Ψ),
//
// where s are the problem's own scores, usually 0.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "amortix/detail/access.h"
#include "amortix/options.h"
#include "amortix/statistics.h"
#include "amortix/weights.h"

namespace amortix {

namespace detail {
struct ExampleSet;
}

enum class Learner {
  svm,         ///< An L2-loss structured SVM, by dual coordinate descent.
  perceptron,  ///< An averaged structured perceptron.
};

/// The state after a pass over the examples. The perceptron has no objective, so for it these are NaN.
struct Pass {
  int number = 0;  ///< From 1.
  bool estimated =
      false;  ///< Inference was approximate, or w was still moving: `primal` and `gap` prove nothing.
  double primal = std::numeric_limits<double>::quiet_NaN();
  double dual = std::numeric_limits<double>::quiet_NaN();
  double gap = std::numeric_limits<double>::quiet_NaN();  ///< (primal − dual) / primal.
  std::int64_t mistakes = 0;  ///< Examples that were answered wrongly or, for the SVM, within the margin.
  std::int64_t unproven =
      0;  ///< Examples that met the time limit. `primal` is then only a bound, perhaps infinite.
  std::int64_t solver_calls = 0;  ///< So far, as are the seconds.
  double seconds = 0;
};

struct TrainOptions {
  Learner learner = Learner::svm;
  double c = 0.1;     ///< The SVM's C. More fits the examples closer.
  double gap = 1e-3;  ///< The SVM stops once exact inference has certified this relative gap.
  int passes = 0;     ///< At most. With 0: 1000 for the SVM, and 10 for the perceptron.
  std::uint64_t seed = 0;

  /// With a positive `inference.epsilon`, reuse is approximate, except in every `tau`-th pass. Each exact
  /// pass multiplies epsilon by `epsilon_decay`.
  Options inference = {};
  int tau = 20;
  double epsilon_decay = 1;

  std::function<void(const Pass&)> on_pass = nullptr;
};

struct Training {
  Weights weights;
  bool converged = false;  ///< The gap is certified, or the perceptron made an exact pass without a mistake.
  Pass last;               ///< The last whole pass.
  Statistics statistics;
};

/// The JSON object that `amortix train --stats` writes.
[[nodiscard]] std::string to_json(const Training& training);

class Examples;

/// Throws if there are no examples, or if an option is out of range.
[[nodiscard]] Training train(const Examples& examples, const TrainOptions& options = {});

/// The examples of one schema, or of any models.
class Examples {
 public:
  Examples();
  Examples(Examples&& other) noexcept;
  Examples& operator=(Examples&& other) noexcept;
  ~Examples();

  /// `features` has a list for each part of the problem, entities before pairs and a rules task's predicates
  /// in their order, or for each variable of a model. What is learnt is a gain on top of the problem's own
  /// scores, which are usually 0 or `kForbidden`. Returns the constraints that `gold` breaks; such an example
  /// is learnt from all the same.
  template <class Task>
  std::vector<std::string> add(const Task& task, typename Task::Problem problem,
                               std::span<const Features> features, const typename Task::Answer& gold) {
    const auto schema = [&]() -> std::string {
      if constexpr (requires { task.schema(); }) return to_json(task.schema());
      return {};
    };
    return add_example(detail::Access::preset(task), std::move(detail::Access::data(problem)), features, gold,
                       schema);
  }

  [[nodiscard]] std::size_t size() const;

 private:
  friend struct detail::ExampleSet;
  std::vector<std::string> add_example(std::shared_ptr<const detail::Preset> preset,
                                       detail::ProblemPointer problem, std::span<const Features> features,
                                       const Result& gold, const std::function<std::string()>& schema);

  std::unique_ptr<detail::ExampleSet> set_;
};

}  // namespace amortix
