#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <vector>

#include "amortix/detail/crew.h"
#include "amortix/error.h"
#include "amortix/options.h"
#include "amortix/result.h"
#include "amortix/statistics.h"

namespace amortix {

/// Solves problems of any task exactly, and keeps what it learns for later ones.
///
/// Solvers share nothing. One thread at a time may use a solver, and it may move between threads.
/// A malformed problem throws `Error` and leaves the solver usable. A program that calls
/// `glp_free_env` itself must read "Programs that use GLPK" in docs/cpp.md.
class Solver {
 public:
  explicit Solver(const Options& options = {}) : crew_{options} {}
  Solver(Solver&& other) noexcept = default;
  Solver& operator=(Solver&& other) noexcept = default;

  template <class Task>
  [[nodiscard]] typename Task::Answer solve(const Task& task, const typename Task::Problem& problem) {
    const detail::Worker::Stopwatch stopwatch{crew_.first()};
    typename Task::Answer answer;
    crew_.first().solve(task, problem, answer);
    return answer;
  }

  /// Solves a batch, on `Options::threads`. `answers` is resized, and its memory is reused from one batch to
  /// the next. If a problem throws, the answers before it are left.
  template <class Task>
  void solve(const Task& task, std::span<const typename Task::Problem> problems,
             std::vector<typename Task::Answer>& answers) {
    std::size_t count = problems.size();
    {
      const detail::Worker::Stopwatch stopwatch{crew_.first()};
      answers.resize(count);
    }
    const auto work = [&](detail::Worker& worker, std::size_t& next, std::size_t end) {
      for (; next < end; ++next) {
        if (next + 1 < end) detail::Access::prefetch(problems[next + 1]);
        worker.solve(task, problems[next], answers[next]);
      }
    };
    try {
      crew_.share(count, std::cref(work));
    } catch (...) {
      answers.resize(count);
      throw;
    }
  }

  /// The `count` best distinct answers, best first, or all if there are fewer. An infeasible problem
  /// gives its one answer. If a limit cuts the list short, its last answer is not `optimal`.
  template <class Task>
  [[nodiscard]] std::vector<typename Task::Answer> solve_best(const Task& task,
                                                              const typename Task::Problem& problem,
                                                              int count) {
    const detail::Worker::Stopwatch stopwatch{crew_.first()};
    return crew_.first().solve_best(task, problem, count);
  }

  [[nodiscard]] Statistics statistics() const { return crew_.statistics(); }

  /// Adds the caches that a file holds to this solver's. A damaged or foreign file throws, and
  /// changes nothing. An entry only ever applies to the constraints that it was solved under.
  void load_cache(const std::filesystem::path& path);

  /// Writes every cache. The file is replaced at once, or not at all.
  void save_cache(const std::filesystem::path& path) const;

 private:
  friend struct detail::Access;
  detail::Crew crew_;
};

}  // namespace amortix
