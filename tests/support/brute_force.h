#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "amortix/result.h"
#include "model/structure.h"

namespace amortix::test {

/// Tries every labelling, and judges answers by the outcome.
class BruteForce {
 public:
  using Feasible = std::function<bool(std::span<const int>)>;

  /// `scores` has a list for each group. `steps`, if given, scores the labels of neighbouring groups.
  BruteForce(std::vector<std::vector<double>> scores, Feasible feasible,
             std::vector<std::vector<double>> steps = {});

  /// `structure` must outlive it.
  BruteForce(const detail::Structure& structure, std::span<const double> scores);

  [[nodiscard]] bool infeasible() const { return losses_.empty(); }

  /// The losses of the feasible labellings, ascending.
  [[nodiscard]] const std::vector<double>& losses() const { return losses_; }
  [[nodiscard]] std::span<const int> optimum() const { return best_; }  ///< It is empty if there is none.
  [[nodiscard]] double loss(std::span<const int> labels) const;
  [[nodiscard]] double score(std::span<const int> labels) const;

  /// Requires a proven status, and labels that are feasible and optimal.
  void require_exact(Status status, std::span<const int> labels) const;

  /// The same, with the score and the bound.
  void require_exact(const Result& result, std::span<const int> labels) const;

  /// Requires that whatever is claimed holds, be it proven or not.
  void require_honest(const Result& result, std::span<const int> labels) const;

  /// Requires the `count` best distinct answers. `split(answer)` gives its result and its labels.
  template <class Answer, class Split>
  void require_best(const std::vector<Answer>& answers, int count, const Split& split) const {
    std::vector<std::pair<Result, std::vector<int>>> list(answers.size());
    std::ranges::transform(answers, list.begin(), split);
    require_ranked(list, count);
  }

 private:
  void require_ranked(const std::vector<std::pair<Result, std::vector<int>>>& list, int count) const;
  void require_feasible(std::span<const int> labels) const;

  std::vector<std::vector<double>> scores_;
  Feasible feasible_;
  std::vector<std::vector<double>> steps_;
  double top_step_ = -detail::kInfinity;
  std::vector<double> tops_;
  std::vector<double> losses_;
  std::vector<int> best_;
};

}  // namespace amortix::test
