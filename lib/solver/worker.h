// One thread's share of a solver: its classes with their caches, its search and its statistics. It turns the
// search's outcomes into results in the user's terms.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <functional>
#include <vector>

#include "amortix/options.h"
#include "amortix/result.h"
#include "amortix/statistics.h"
#include "model/names.h"
#include "model/preset.h"
#include "search/search.h"
#include "solver/classes.h"

namespace amortix::detail {

class alignas(64) Worker {
 public:
  using Clock = std::chrono::steady_clock;

  /// Adds its lifetime to `solve_seconds`.
  struct Stopwatch {
    Worker& worker;
    Clock::time_point start = Clock::now();
    ~Stopwatch() { worker.elapsed_ += Clock::now() - start; }
  };

  /// Throws if an option is out of range.
  explicit Worker(const Options& options, Probe* probe = nullptr, int index = 0);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  /// The problem as an instance, until the next call.
  const Instance& load(ProblemRef problem) { return detail::load(problem, instance_); }

  /// Returns the labels, which stay valid until the next call; none unless the result is feasible.
  Labels solve(const Instance& instance, Result& result) {
    return solve(instance, {.scores = instance.scores, .epsilon = options_.epsilon}, result);
  }

  /// The same for other scores, which may exceed the instance's by 1e100 at most. The query's epsilon may be
  /// positive only if that of the options is. Its deadline is replaced by the one that the options give.
  Labels solve(const Instance& instance, Query query, Result& result);

  /// Calls `give(result, labels)` for up to `count` answers, best first. The first is that of `solve`.
  /// One that is not `optimal` is the last, and `infeasible` can only be the first.
  void solve_best(const Instance& instance, int count,
                  const std::function<void(const Result&, Labels)>& give);

  // These two fill in the task's own `Answer`.
  void solve(ProblemRef problem, Result& answer);
  void solve_best(ProblemRef problem, int count, const std::function<Result&()>& add_answer);

  /// See solver/conflict.h. It gets a time limit of its own.
  [[nodiscard]] std::optional<std::vector<std::string>> conflict(ProblemRef problem) const;

  /// Throws unless the options allow that many best answers.
  void expect_rankable(int count) const;

  /// Whether the last problem saw `Options::stop` say true.
  [[nodiscard]] bool stopped() const { return stopped_; }

  [[nodiscard]] bool looks_like_probabilities() const { return totals_.looks_like_probabilities; }

  /// Whether the scores look like probabilities, and enough problems have been examined to be sure.
  [[nodiscard]] bool sure_of_probabilities() const {
    return totals_.looks_like_probabilities && totals_.problems >= problems_to_examine_;
  }

  [[nodiscard]] Statistics statistics() const;
  [[nodiscard]] Classes& classes() { return classes_; }
  [[nodiscard]] const Classes& classes() const { return classes_; }
  [[nodiscard]] int index() const { return index_; }  ///< In its pool.

 private:
  void solve_first(const Instance& instance, Query& query, Result& result);
  void rank(const Instance& instance, Query query, Result best, int count,
            const std::function<void(const Result&, Labels)>& give);
  void write_result(const Instance& instance, Objective scores, const Outcome& outcome, Labels labels,
                    Result& result) const;

  Options options_;
  int index_;
  Classes classes_;
  Search search_;

  Instance instance_;
  std::span<int> labels_;
  std::vector<int> room_;
  std::vector<double> scaled_;
  bool stopped_ = false;

  Statistics totals_;
  Clock::duration elapsed_{};
  std::int64_t problems_to_examine_ = 100;  // Only the first are tested for being probabilities.
  std::array<std::int64_t, kStatusNames.size()> by_status_{};
  std::array<std::int64_t, kByNames.size()> by_method_{};
};

}  // namespace amortix::detail
