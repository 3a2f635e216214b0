#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "amortix/solver.h"
#include "bench/timing.h"
#include "bench/workloads/gold.h"
#include "model/preset.h"

namespace amortix::bench {

/// A stream of any task, in memory.
struct Workload {
  std::string name;
  std::size_t problems = 0;

  /// One problem, until the next call.
  std::function<const detail::Instance&(std::size_t)> instance;

  /// Makes the next `instance` index and ground its problem anew, even if the last had the same tuples.
  std::function<void()> unload;

  /// Solves the first problems as one batch, and gives the scores; NaN where it is infeasible.
  std::function<std::vector<double>(Solver&, std::size_t count)> solve;

  /// Solves them one by one, and gives the seconds of each.
  std::function<std::vector<double>(Solver&)> time_each;

  Gold gold;
};

template <class Task>
Workload make_workload(const std::string& name, const Task& task, std::vector<typename Task::Problem> list) {
  const auto problems = std::make_shared<const std::vector<typename Task::Problem>>(std::move(list));
  const auto room = std::make_shared<detail::Instance>();
  const auto instance = [ task, problems, room ](std::size_t i) -> auto& {
    return detail::load(detail::Access::refer(task, (*problems)[i]), *room);
  };
  const auto solve = [task, problems](Solver& solver, std::size_t count) {
    std::vector<typename Task::Answer> answers;
    solver.solve(task, std::span{*problems}.first(count), answers);
    std::vector<double> scores(answers.size());
    std::ranges::transform(answers, scores.begin(), &Result::score);
    return scores;
  };
  const auto time_each = [task, problems](Solver& solver) {
    std::vector<double> times(problems->size());
    std::ranges::transform(*problems, times.begin(), [&](const auto& problem) {
      return seconds_of([&] { return solver.solve(task, problem); });
    });
    return times;
  };
  return {name, problems->size(), instance, [room] { room->preset = nullptr; }, solve, time_each, {}};
}

template <class Task, class Draw>
Workload drawn_workload(const Task& task, std::size_t count, const Draw& draw) {
  std::vector<typename Task::Problem> problems(count);
  std::ranges::generate(problems, draw);
  return make_workload({}, task, std::move(problems));
}

/// Reads up to `limit` problems of STEM.schema.json or STEM.rules, and STEM.jsonl, or of STEM.lp or STEM.mps
/// and, if there is one, STEM.csv. Any of them may be gzipped, and the stem may be given with its ending.
/// "generated:NAME" is a `scenario`.
[[nodiscard]] Workload read_workload(const std::string& path, std::size_t limit);

/// Seeded entity-relation problems.
[[nodiscard]] Workload generated_workload(std::size_t count);

/// Whether two optima agree within the solvers' usual tolerance, or are both NaN.
[[nodiscard]] bool same_optimum(double a, double b);

}  // namespace amortix::bench
