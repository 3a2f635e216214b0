#include "learn/inference.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace amortix::detail {

Inference::Answer Inference::answer(std::size_t example, Query query, double cost) {
  const Example& own = examples_[example];
  Worker& worker = worker_of(example);
  const Instance& instance = worker.load({*own.preset, own.problem.read()});
  std::vector<double>& scores = scores_[worker.index()];
  scores.resize(query.scores.size());
  for (int g = 0; g < instance.layout.groups(); ++g) {
    const Objective given = instance.layout.of(instance.scores, g);
    const int first = instance.layout.variable(g, 0);
    for (int label = 0; label < std::ssize(given); ++label) {
      const bool mistake = g < instance.decisions && label != own.gold[g];
      scores[first + label] = given[label] + query.scores[first + label] + (mistake ? cost : 0);
    }
  }
  query.scores = scores;
  Result result;
  const Worker::Stopwatch stopwatch{worker};
  const Labels labels = worker.solve(instance, query, result);
  if (worker.stopped() || pool_.stopped()) throw Stopped{};
  if (!is_proven(result.status) && epsilon == 0 && !query.accept_unproven) ++unproven;
  if (result.feasible()) return {instance, labels, std::abs(result.bound - result.score)};
  return {instance, labels, result.status == Status::infeasible ? 0 : kInfinity};
}

void Inference::each_example(std::span<const std::size_t> order,
                             const std::function<void(std::size_t)>& visit) {
  std::vector<char> begun(pool_.workers.size());
  const auto take = [&](Worker& worker, std::size_t) { return std::exchange(begun[worker.index()], 1) == 0; };
  pool_.run({take, [&](Worker& worker, std::size_t) -> WorkerPool::Delivery {
               for (const std::size_t example : order) {
                 if (&worker_of(example) == &worker && !pool_.ended()) visit(example);
               }
               return nullptr;
             }});
}

}  // namespace amortix::detail
