// Training's amortized inference. An example's scores move little from one pass to the next, so its
// best earlier answer is where the caches look first, and what the search has to beat. For the same reason an
// example always goes to the same worker, whose caches know it.
#pragma once

#include <atomic>
#include <functional>
#include <span>
#include <vector>

#include "learn/example.h"
#include "solver/worker_pool.h"

namespace amortix::detail {

class Inference {
 public:
  /// Thrown by `answer` once `Options::stop` says so.
  struct Stopped {};

  struct Answer {
    const Instance& instance;
    Labels labels;  ///< Empty if none was found.
    double gap;     ///< The most that any labelling scores above them.
  };

  /// `examples` must outlive it.
  Inference(std::span<const Example> examples, const Options& options)
      : examples_{examples}, pool_{options}, scores_(pool_.workers.size()) {}

  /// The best labelling of one example under its own scores plus the query's, and `cost` for each mistake.
  /// It is valid until the next call in this thread.
  Answer answer(std::size_t example, Query query, double cost);

  /// Calls `visit(example)` for each of `order`, on all threads.
  void each_example(std::span<const std::size_t> order, const std::function<void(std::size_t)>& visit);

  [[nodiscard]] Statistics statistics() const { return pool_.statistics(); }

  double epsilon = 0;                      ///< That of the current pass.
  std::atomic<std::int64_t> unproven = 0;  ///< Answers that should have been exact, and met the time limit.

 private:
  [[nodiscard]] Worker& worker_of(std::size_t example) {
    return pool_.workers[example % pool_.workers.size()];
  }

  std::span<const Example> examples_;
  WorkerPool pool_;
  std::vector<std::vector<double>> scores_;  // One list for each worker.
};

}  // namespace amortix::detail
