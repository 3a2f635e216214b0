#pragma once

#include <chrono>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "amortix/detail/access.h"
#include "amortix/error.h"
#include "amortix/options.h"
#include "amortix/result.h"
#include "amortix/statistics.h"

namespace amortix {

namespace detail {
class Pipeline;
}

/// Solves problems of any task exactly, and keeps what it learns for later ones.
///
/// Solvers share nothing. One thread at a time may use a solver, and it may move between threads.
/// A malformed problem throws `Error` and leaves the solver usable. A program that calls
/// `glp_free_env` itself must read "Programs that use GLPK" in docs/cpp.md.
class Solver {
 public:
  explicit Solver(const Options& options = {});
  Solver(Solver&& other) noexcept;
  Solver& operator=(Solver&& other) noexcept;
  ~Solver();

  template <class Task>
  [[nodiscard]] typename Task::Answer solve(const Task& task, const typename Task::Problem& problem) {
    const Stopwatch stopwatch{elapsed_};
    typename Task::Answer answer;
    solve_into(task, problem, answer);
    return answer;
  }

  /// Solves a batch. `answers` is resized, and its memory is reused from one batch to the next.
  template <class Task>
  void solve(const Task& task, std::span<const typename Task::Problem> problems,
             std::vector<typename Task::Answer>& answers) {
    const Stopwatch stopwatch{elapsed_};
    answers.resize(problems.size());
    for (std::size_t i = 0; i < problems.size(); ++i) {
      try {
        solve_into(task, problems[i], answers[i]);
      } catch (const Error& error) {
        answers.resize(i);
        throw Error{"problem " + std::to_string(i) + ": " + error.what()};
      }
    }
  }

  /// The `count` best distinct answers, best first, or all if there are fewer. An infeasible problem
  /// gives its one answer. If a limit cuts the list short, its last answer is not `optimal`.
  template <class Task>
  [[nodiscard]] std::vector<typename Task::Answer> solve_best(const Task& task,
                                                              const typename Task::Problem& problem,
                                                              int count) {
    const Stopwatch stopwatch{elapsed_};
    const detail::View& view = detail::Access::view(task, problem, view_);
    std::vector<typename Task::Answer> answers;
    run_best(view, count, [&](const Result& result, std::span<const int> labels) {
      static_cast<Result&>(answers.emplace_back()) = result;
      detail::Access::unpack<Task>(view, labels, answers.back());
    });
    return answers;
  }

  [[nodiscard]] Statistics statistics() const;

  /// Adds the caches that a file holds to this solver's. A damaged or foreign file throws, and
  /// changes nothing. An entry only ever applies to the constraints that it was solved under.
  void load_cache(const std::filesystem::path& path);

  /// Writes every cache. The file is replaced at once, or not at all.
  void save_cache(const std::filesystem::path& path) const;

 private:
  using Clock = std::chrono::steady_clock;

  /// Adds its lifetime to a total.
  struct Stopwatch {
    Clock::duration& total;
    Clock::time_point start = Clock::now();
    ~Stopwatch() { total += Clock::now() - start; }
  };

  template <class Task>
  void solve_into(const Task& task, const typename Task::Problem& problem, typename Task::Answer& answer) {
    const detail::View& view = detail::Access::view(task, problem, view_);
    detail::Access::unpack<Task>(view, run(view, answer), answer);
  }

  std::span<const int> run(const detail::View& view, Result& result);
  void run_best(const detail::View& view, int count,
                const std::function<void(const Result&, std::span<const int>)>& give);

  std::unique_ptr<detail::Pipeline> pipeline_;
  detail::ViewSlot view_;
  Clock::duration elapsed_{};
};

}  // namespace amortix
