#include "learn/inference.h"

#include <algorithm>
#include <cmath>

namespace amortix::detail {

Inference::Answer Inference::answer(const Example& example, std::span<const double> learnt, double cost,
                                    Labels incumbent, Care care) {
  const View& view = example.view(slot_);
  scores_.resize(learnt.size());
  std::ranges::transform(view.scores(), learnt, scores_.begin(), std::plus{});
  for (int g = 0; g < view.decisions(); ++g) {
    const auto group = view.layout().of(scores_, g);
    for (int label = 0; label < std::ssize(group); ++label)
      group[label] += label == example.gold[g] ? 0 : cost;
  }
  const auto start = std::chrono::steady_clock::now();
  Result result;
  const Labels labels =
      pipeline_.solve(view, {scores_, incumbent, care.no_epsilon ? 0 : epsilon, care.hasty}, result);
  elapsed_ += std::chrono::steady_clock::now() - start;
  if (stop_ && stop_()) throw Stopped{};
  const bool open = result.status == Status::bounded || result.status == Status::unknown;
  unproven += open && epsilon == 0 && !care.hasty ? 1 : 0;
  if (result.feasible()) return {view, labels, std::abs(result.bound - result.score)};
  return {view, labels, result.status == Status::infeasible ? 0 : kInfinity};
}

Statistics Inference::statistics() const {
  Statistics statistics = pipeline_.statistics();
  statistics.solve_seconds = elapsed_.count();
  return statistics;
}

}  // namespace amortix::detail
