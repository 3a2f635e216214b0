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

/// The algorithm that `train` uses.
enum class Learner {
  svm,         ///< A structured SVM with the squared hinge loss, trained by dual coordinate descent.
  perceptron,  ///< An averaged structured perceptron.
};

/// The state of training after one pass over the examples, or epoch. The perceptron has no objective, so its
/// `primal`, `dual` and `gap` are NaN.
struct Pass {
  /// The number of this pass, counted from 1.
  int number = 0;

  /// If true, inference was approximate or the weights were still moving, so `primal` and `gap` prove
  /// nothing.
  bool estimated = false;

  /// The objective that the SVM minimises: the regulariser plus C times the sum of the examples' losses.
  double primal = std::numeric_limits<double>::quiet_NaN();

  /// A lower bound on the best possible `primal`.
  double dual = std::numeric_limits<double>::quiet_NaN();

  /// How far training may be from its optimum, as (primal − dual) / primal.
  double gap = std::numeric_limits<double>::quiet_NaN();

  /// The examples that were answered wrongly or, for the SVM, whose gold answer won by too small a margin.
  std::int64_t mistakes = 0;

  /// The examples that met the time limit. If there are any, `primal` is only a bound, and may be infinite.
  std::int64_t unproven = 0;

  /// The value of `Statistics::solver_calls` since training began.
  std::int64_t solver_calls = 0;

  /// The time since training began.
  double seconds = 0;
};

/// The settings of `train`.
struct TrainOptions {
  /// The learning algorithm.
  Learner learner = Learner::svm;

  /// The weight of the SVM's loss against its regulariser. A larger value fits the examples more closely.
  double c = 0.1;

  /// The SVM stops once an exact pass proves that `Pass::gap` is no larger than this.
  double gap = 1e-3;

  /// The most passes over the examples. 0 means 1000 for the SVM, and 10 for the perceptron.
  int passes = 0;

  /// Seeds the order in which the examples are visited.
  std::uint64_t seed = 0;

  /// The options of the solver that training calls. A positive `epsilon` makes its reuse approximate.
  Options inference = {};

  /// Under a positive `inference.epsilon`, every `tau`-th pass is exact all the same.
  /// An example that has just gained a rival answer is also solved exactly, and an estimate that meets `gap`
  /// triggers an exact pass at once.
  int tau = 20;

  /// Each exact pass multiplies epsilon by this factor, which is from 0 to 1.
  double epsilon_decay = 1;

  /// If set, this is called after each pass, for example to log progress.
  std::function<void(const Pass&)> on_pass = nullptr;
};

/// What `train` returns.
struct Training {
  /// The learnt linear model.
  Weights weights;

  /// Whether the SVM proved its gap, or the perceptron made an exact pass without a mistake.
  bool converged = false;

  /// The state after the last whole pass.
  Pass last;

  /// The solver's totals over all passes.
  Statistics statistics;
};

/// Returns a report on the training, without the weights, as the JSON that `amortix train --stats` writes.
[[nodiscard]] std::string to_json(const Training& training);

class Examples;

/// Learns the weights of a linear model under which each example's gold answer should beat its other feasible
/// answers. Throws `Error` if there are no examples, or if an option is out of range.
[[nodiscard]] Training train(const Examples& examples, const TrainOptions& options = {});

/// A training set for `train`. Its examples all have the same schema, or else are all problems of models,
/// which may differ.
class Examples {
 public:
  /// Makes an empty set.
  Examples();

  /// Takes over the examples of `other`.
  Examples(Examples&& other) noexcept;

  /// Replaces these examples with those of `other`.
  Examples& operator=(Examples&& other) noexcept;
  ~Examples();

  /// Adds a problem with its correct answer, `gold`. Returns the constraints that `gold` breaks; such an
  /// example is learnt from all the same. Throws `Error` if the schema differs from that of earlier examples.
  ///
  /// `features` has a list for each part of the problem, or for each variable of a model. Entities come
  /// before pairs, and the tuples of a rules task come predicate by predicate. The learnt scores are added to
  /// the problem's own, which are usually 0 or `kForbidden`.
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

  /// Returns the number of examples.
  [[nodiscard]] std::size_t size() const;

 private:
  friend struct detail::ExampleSet;
  std::vector<std::string> add_example(std::shared_ptr<const detail::Preset> preset,
                                       detail::ProblemPointer problem, std::span<const Features> features,
                                       const Result& gold, const std::function<std::string()>& schema);

  std::unique_ptr<detail::ExampleSet> set_;
};

}  // namespace amortix
