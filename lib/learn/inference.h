// Training's amortized inference. An example's scores move little from one pass to the next, so its
// best earlier answer is where the caches look first, and what the search has to beat. For the same reason an
// example always goes to the same worker, whose caches know it.
#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <span>
#include <vector>

#include "learn/example.h"
#include "solver/worker_pool.h"

namespace amortix::detail {

class Inference {
 public:
  /// Thrown instead of an answer once `Options::stop` says so.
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

  /// Gives an example's query. Its scores may lie in `room`, which lasts until the answer has been taken.
  using Ask = std::function<Query(std::size_t example, std::vector<double>& room)>;
  using Take = std::function<void(std::size_t example, const Query& query, const Answer& answer)>;

  /// Answers each example of `order` in that way, on all threads. Examples of one model share passes over its
  /// diagram, so `ask` runs ahead of `take`, and may be called twice for one example.
  void answer_each(std::span<const std::size_t> order, double cost, const Ask& ask, const Take& take);

  /// Says that a pass over all examples begins.
  void begin_pass();

  [[nodiscard]] Statistics statistics() const { return pool_.statistics(); }

  double epsilon = 0;                      ///< That of the current pass.
  std::atomic<std::int64_t> unproven = 0;  ///< Answers that should have been exact, and met the time limit.

 private:
  [[nodiscard]] Worker& worker_of(std::size_t example) {
    return pool_.workers[example % pool_.workers.size()];
  }

  Query pose(std::size_t example, Query query, double cost, std::size_t lane);
  Answer checked(const Worker& worker, const Query& query, const Instance& instance, const Result& result,
                 Labels labels);

  std::span<const Example> examples_;
  WorkerPool pool_;
  std::vector<std::array<std::vector<double>, kLanes>>
      scores_;  // It has a list for each lane of each worker.
};

}  // namespace amortix::detail
