// Each mistake adds its Ψ to w. The result is the mean of w over all T steps, which is
// w − (1/T) Σ t Ψ_t, where t counts the steps before the mistake.
#include <algorithm>

#include "learn/learner.h"

namespace amortix::detail {
namespace {

class Perceptron final : public Learner {
 public:
  Perceptron(const ExampleSet& set, const TrainOptions& options)
      : examples_{set.examples},
        weights_{set.weights.values},
        delayed_(weights_.size()),
        answers_(examples_.size()),
        order_{examples_.size(), options.seed} {}

  bool run(Inference& inference, int passes_left, Pass& pass) override {
    bool proven = true;
    for (const std::size_t i : order_.shuffled()) {
      const Example& example = examples_[i];
      example.score(weights_, scores_);
      const auto [instance, labels, gap] = inference.answer(i,
                                                            {.scores = scores_,
                                                             .incumbent = answers_[i],
                                                             .epsilon = inference.epsilon,
                                                             .accept_unproven = true},
                                                            0);
      proven &= gap == 0;
      answers_[i].assign(labels.begin(), labels.end());
      if (!labels.empty() && answers_[i] != example.gold) {
        const Difference psi{instance, example.gold, labels};
        add(example, 1, psi, weights_);
        add(example, steps_, psi, delayed_);
        ++pass.mistakes;
      }
      ++steps_;
    }
    if (!proven || pass.mistakes > 0) return false;
    // The passes that are left would change nothing, but they count in the mean.
    if (!pass.estimated) steps_ += passes_left * static_cast<double>(examples_.size());
    return true;
  }

  [[nodiscard]] std::vector<double> weights() const override {
    std::vector<double> mean = weights_;
    for (std::size_t j = 0; steps_ > 0 && j < mean.size(); ++j) mean[j] -= delayed_[j] / steps_;
    return mean;
  }

 private:
  void add(const Example& example, double factor, const Difference& psi, std::span<double> weights) {
    scores_.assign(example.variables, 0);
    psi.add(factor, scores_);
    example.add(scores_, weights);
  }

  std::span<const Example> examples_;
  std::vector<double> weights_;
  std::vector<double> delayed_;  // This is Σ t Ψ_t over the updates.
  double steps_ = 0;
  std::vector<double> scores_;
  std::vector<std::vector<int>> answers_;  // This keeps the last answer for each example.
  Order order_;
};

}  // namespace

std::unique_ptr<Learner> make_perceptron(const ExampleSet& set, const TrainOptions& options) {
  return std::make_unique<Perceptron>(set, options);
}

}  // namespace amortix::detail
