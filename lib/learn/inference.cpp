#include "learn/inference.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

namespace amortix::detail {

/// Loads an example into a lane of its worker, and returns the query with all that is added to its scores.
Query Inference::pose(std::size_t example, Query query, double cost, std::size_t lane) {
  const Example& own = examples_[example];
  Worker& worker = worker_of(example);
  const Instance& instance = worker.load({*own.preset, own.problem.read()}, lane);
  std::vector<double>& scores = scores_[worker.index()][lane];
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
  return query;
}

Inference::Answer Inference::checked(const Worker& worker, const Query& query, const Instance& instance,
                                     const Result& result, Labels labels) {
  if (worker.stopped() || pool_.stopped()) throw Stopped{};
  if (!is_proven(result.status) && epsilon == 0 && !query.accept_unproven) ++unproven;
  if (result.feasible()) return {instance, labels, std::abs(result.bound - result.score)};
  return {instance, labels, result.status == Status::infeasible ? 0 : kInfinity};
}

Inference::Answer Inference::answer(std::size_t example, Query query, double cost) {
  Worker& worker = worker_of(example);
  query = pose(example, query, cost, 0);
  Result result;
  const Worker::Stopwatch stopwatch{worker};
  const Labels labels = worker.solve(worker.instance(), query, result);
  return checked(worker, query, worker.instance(), result, labels);
}

void Inference::answer_each(std::span<const std::size_t> order, double cost, const Ask& ask,
                            const Take& take) {
  const auto work = [&](Worker& worker, std::size_t /*share*/) -> WorkerPool::Delivery {
    std::vector<std::size_t> own;
    std::ranges::copy_if(order, std::back_inserter(own),
                         [&](std::size_t i) { return &worker_of(i) == &worker; });
    std::array<std::vector<double>, kLanes> rooms;
    std::array<Query, kLanes> queries;
    const auto posed = [&](std::size_t i, std::size_t lane) {
      const Worker::Pause pause{worker};
      return pose(own[i], queries[lane] = ask(own[i], rooms[lane]), cost, lane);
    };
    const auto give = [&](std::size_t i, std::size_t lane, const Instance& instance, const Result& result,
                          Labels labels) {
      const Worker::Pause pause{worker};
      take(own[i], queries[lane], checked(worker, queries[lane], instance, result, labels));
    };
    const Worker::Stopwatch stopwatch{worker};
    for (std::size_t next = 0; next < own.size() && !pool_.ended();)
      worker.solve_some(next, own.size(), posed, give);
    return nullptr;
  };
  std::vector<char> begun(pool_.workers.size());
  pool_.run(
      {[&](Worker& worker, std::size_t) { return std::exchange(begun[worker.index()], 1) == 0; }, work});
}

void Inference::begin_pass() {
  for (Worker& worker : pool_.workers) worker.expect(std::ssize(examples_) / std::ssize(pool_.workers));
}

}  // namespace amortix::detail
