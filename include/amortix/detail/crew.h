// A solver's workers. Each has its own caches and workspace, so threads share nothing but the work.
#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "amortix/detail/access.h"
#include "amortix/options.h"
#include "amortix/result.h"
#include "amortix/statistics.h"

namespace amortix::detail {

class Pipeline;

class alignas(64) Worker {
 public:
  using Clock = std::chrono::steady_clock;

  /// Adds its lifetime to `solve_seconds`.
  struct Stopwatch {
    Worker& worker;
    Clock::time_point start = Clock::now();
    ~Stopwatch() { worker.elapsed_ += Clock::now() - start; }
  };

  explicit Worker(const Options& options);
  Worker(Worker&& other) noexcept;
  ~Worker();

  template <class Task>
  void solve(const Task& task, const typename Task::Problem& problem, typename Task::Answer& answer) {
    const View& view = Access::view(task, problem, view_);
    Access::unpack<Task>(view, run(view, answer), answer);
  }

  template <class Task>
  std::vector<typename Task::Answer> solve_best(const Task& task, const typename Task::Problem& problem,
                                                int count) {
    const View& view = Access::view(task, problem, view_);
    std::vector<typename Task::Answer> answers;
    run_best(view, count, [&](const Result& result, std::span<const int> labels) {
      static_cast<Result&>(answers.emplace_back()) = result;
      Access::unpack<Task>(view, labels, answers.back());
    });
    return answers;
  }

  [[nodiscard]] Statistics statistics() const;
  [[nodiscard]] Pipeline& pipeline() const { return *pipeline_; }

 private:
  std::span<const int> run(const View& view, Result& result);
  void run_best(const View& view, int count,
                const std::function<void(const Result&, std::span<const int>)>& give);

  std::unique_ptr<Pipeline> pipeline_;
  ViewSlot view_;
  Clock::duration elapsed_{};
};

class Crew {
 public:
  /// Throws if an option is out of range.
  explicit Crew(const Options& options);

  /// Calls `work` once for each worker, the first in this thread, and waits. Throws what one of them threw.
  void together(const std::function<void(Worker&)>& work);

  /// Solves the problems below `count`: `work(worker, next, end)` must raise `next` to `end`, one problem at
  /// a time. If some throw, this throws for the earliest, whose index is left in `count`.
  void share(std::size_t& count, const std::function<void(Worker&, std::size_t&, std::size_t)>& work);

  [[nodiscard]] bool stopped() const { return stop_ && stop_(); }
  [[nodiscard]] Statistics statistics() const;
  [[nodiscard]] Worker& first() { return workers_.front(); }
  [[nodiscard]] std::span<const Worker> workers() const { return workers_; }

 private:
  std::vector<Worker> workers_;
  std::function<bool()> stop_;
};

}  // namespace amortix::detail
