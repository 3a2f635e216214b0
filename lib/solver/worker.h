// One thread's share of a solver: its classes with their caches, its search and its statistics. It turns the
// search's outcomes into results in the user's terms.
#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <vector>

#include "amortix/call.h"
#include "amortix/error.h"
#include "amortix/options.h"
#include "amortix/result.h"
#include "amortix/statistics.h"
#include "cache/classes.h"
#include "circuit/sums/request.h"
#include "model/checker.h"
#include "model/names.h"
#include "model/preset.h"
#include "search/search.h"

namespace amortix::detail {

namespace sum {
class Marginaliser;
}  // namespace sum

/// Throws if an option is out of range.
const Options& validated(const Options& options);

class alignas(64) Worker {
 public:
  using Clock = std::chrono::steady_clock;

  /// Adds its lifetime to `solve_seconds`.
  struct Stopwatch {
    Worker& worker;
    Clock::time_point start = Clock::now();
    ~Stopwatch() { worker.elapsed_ += Clock::now() - start; }
  };

  /// Takes its lifetime off a running stopwatch.
  struct Pause {
    Worker& worker;
    Clock::time_point start = Clock::now();
    ~Pause() { worker.elapsed_ -= Clock::now() - start; }
  };

  /// While it lasts, all solves count as those of one problem, and share its time limit.
  class SharedTime {
   public:
    explicit SharedTime(Worker& worker) : worker_{worker} { worker.shared_time_ = this; }
    SharedTime(const SharedTime&) = delete;
    SharedTime& operator=(const SharedTime&) = delete;
    ~SharedTime() { worker_.shared_time_ = nullptr; }

    /// The solves that follow end when this share of the time has passed.
    void allow(double share) { share_ = share; }

    [[nodiscard]] double seconds_left_of(double limit) const {
      return share_ * limit - std::chrono::duration<double>(Clock::now() - start_).count();
    }

   private:
    Worker& worker_;
    Clock::time_point start_ = Clock::now();
    double share_ = 1;
  };

  /// Throws if an option is out of range. `shared` must outlive it.
  explicit Worker(const Options& options, Probe* probe = nullptr, int index = 0,
                  SharedDiagrams* shared = nullptr);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  /// The problem as an instance, until the next call for that lane.
  const Instance& load(ProblemRef problem, std::size_t lane = 0) {
    return detail::load(problem, instances_[lane]);
  }
  [[nodiscard]] const Instance& instance() const { return instances_[0]; }

  /// Says that about this many problems are coming, which decides how soon a class is compiled.
  void expect(std::int64_t problems) { classes_.forecast().last = classes_.forecast().problem + problems; }

  /// Returns the labels, which stay valid until the next call; none unless the result is feasible.
  Labels solve(const Instance& instance, Result& result) {
    return solve(instance, query_for(instance), result);
  }

  /// The same for other scores, which may exceed the instance's by 1e100 at most. The query's epsilon may be
  /// positive only if that of the options is. Its deadline is replaced by the one that the options give.
  /// It is inlined to spare each problem a copy of its query.
  [[gnu::always_inline]] Labels solve(const Instance& instance, Query query, Result& result) {
    const Deadline deadline = deadline_for(instance);
    query.deadline = &deadline;
    solve_first(instance, query, result);
    stopped_ = deadline.stopped();
    return result.feasible() ? Labels{labels_} : Labels{};
  }

  /// Solves the problem `next`, and with it up to `kLanes` − 1 more before `end` if they can share a pass
  /// over a diagram. It raises `next` past each one that is answered, so that one which throws is left there.
  ///
  /// `pose(problem, lane)` must load a problem into that lane, and return its query as `solve` takes it. It
  /// may be asked for a problem twice. `give(problem, lane, instance, result, labels)` gets the answers in
  /// order. `with_sums` lets the problems share a pass for their marginals too, which `sum` then hands out.
  template <class Pose, class Give>
  void solve_some(std::size_t& next, std::size_t end, const Pose& pose, const Give& give,
                  bool with_sums = false);

  /// The same for sums alone, where `give(problem, lane)` must ask for them.
  template <class Pose, class Give>
  void sum_some(std::size_t& next, std::size_t end, const Pose& pose, const Give& give);

  /// The best labels of the parts with these names, where all others are summed out (search/marginal_map.h).
  /// The others get the best labels that go with those.
  Labels solve_marginal(const Instance& instance, std::span<const std::string> maximised, Result& result);

  /// The query for a problem's own scores.
  [[nodiscard]] Query pose(ProblemRef given, std::size_t lane) { return query_for(load(given, lane)); }
  [[nodiscard]] Query query_for(const Instance& instance) const {
    return {.scores = instance.scores, .epsilon = options_.epsilon, .gap = options_.gap};
  }

  /// Makes the labels the query's incumbent, if they are a feasible labelling.
  static void start_from(Labels labels, const Instance& instance, Query& query);

  /// Calls `give(result, labels)` for up to `count` answers, best first. The first is that of `solve`.
  /// One that is not `optimal` is the last, and `infeasible` can only be the first.
  void solve_best(const Instance& instance, int count,
                  const std::function<void(const Result&, Labels)>& give);

  /// Fills in the task's own `Answer`.
  void solve(ProblemRef problem, Result& answer);

  // See model/checker.h and solver/conflict.h. Each gets a time limit of its own.
  [[nodiscard]] Explanation explain(ProblemRef problem, bool feasible, Labels labels);
  [[nodiscard]] std::optional<std::vector<std::string>> conflict(ProblemRef problem) const;

  /// See circuit/sums/marginaliser.h and solver/margins.h. Each gets a time limit of its own.
  [[nodiscard]] std::optional<sum::Total> sum(const Instance& instance, Objective scores,
                                              sum::Request request);
  [[nodiscard]] bool write_margins(const Instance& instance, Labels optimum, std::vector<double>& margins);

  /// Throws unless the options allow that many best answers.
  void expect_rankable(int count) const;

  /// Whether the last problem saw `Options::stop` say true.
  [[nodiscard]] bool stopped() const { return stopped_; }

  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] Statistics statistics() const;

  /// The rows that the last search has found violated.
  [[nodiscard]] const RowPool& enforced_rows() const { return search_.pool(); }

  [[nodiscard]] Classes& classes() { return classes_; }
  [[nodiscard]] const Classes& classes() const { return classes_; }
  [[nodiscard]] int index() const { return index_; }  ///< In its pool.

  std::vector<double> by_variable;  ///< It is room for an `Assessment`, of which a stream has many.

  /// Takes those of the options that a `Call` can set.
  void set_limits(const Options& limits) {
    options_.time_limit = limits.time_limit;
    options_.gap = limits.gap;
    options_.estimate = limits.estimate;
  }

  /// If this is set, it is called after each step of a search. The score is infinite until there is an
  /// answer.
  std::function<void(const Progress&)> watch;

  // These serve `Call::on_answer`, which all workers of the call share, as they do its wish to end.
  const std::function<bool(const Progress&)>* on_answer = nullptr;
  std::atomic<bool>* is_halted = nullptr;
  std::size_t problem_index = 0;

 private:
  [[nodiscard]] sum::Marginaliser& marginaliser();
  static constexpr std::size_t kFewestLanes = 3;  // A pass for all lanes costs about as much as two for one.

  /// Loads the problems from `next` on for as long as they are of one class, and returns their number.
  template <class Pose>
  std::size_t fill_lanes(std::size_t next, std::size_t end, const Pose& pose, std::span<Query> queries);
  [[nodiscard]] bool sums_want_lanes() const;
  void sum_in_lanes(std::span<const Query> queries);
  [[nodiscard]] bool can_join_lanes(std::size_t lane) const;
  std::shared_ptr<const Lanes> solve_in_lanes(std::span<const Query> queries);
  Labels take_from_lane(const Lanes& lanes, std::size_t lane, Objective scores, Result& result);
  void tally(const Instance& instance, const Outcome& outcome, bool changed);
  [[nodiscard]] Deadline deadline_for(const Instance& instance) const;
  void solve_first(const Instance& instance, Query& query, Result& result);
  Outcome search_to_gap(const Instance& instance, Query query);
  void announce(Progress progress, double value);
  Outcome search_watched(const Instance& instance, Query query);
  void rank(const Instance& instance, Query query, Result best, int count,
            const std::function<void(const Result&, Labels)>& give);
  void write_result(const Instance& instance, Objective scores, const Outcome& outcome, Labels labels,
                    Result& result, std::optional<double> known_score = {}) const;

  Options options_;
  int index_;
  Classes classes_;
  Search search_;
  std::unique_ptr<sum::Marginaliser> marginaliser_;  // It is made when it is first needed.

  std::array<Instance, kLanes> instances_;
  bool wants_lanes_ = false;  // The last problem needed its model's diagram, so the next ones probably will.
  std::span<int> labels_;
  std::vector<int> room_;
  std::vector<double> scaled_;
  bool stopped_ = false;
  const SharedTime* shared_time_ = nullptr;
  Clock::time_point watch_start_;
  double announced_ = 0;  // It is the best total that `on_answer` has had of the present problem.

  Statistics totals_;
  Clock::duration elapsed_{};
  std::array<std::int64_t, kStatusNames.size()> by_status_{};
  std::array<std::int64_t, kByNames.size()> by_method_{};
};

template <class Pose>
std::size_t Worker::fill_lanes(std::size_t next, std::size_t end, const Pose& pose,
                               std::span<Query> queries) {
  queries[0] = pose(next, 0);
  std::size_t count = 1;
  try {
    for (; count < std::min<std::size_t>(kLanes, end - next) && can_join_lanes(0); ++count) {
      queries[count] = pose(next + count, count);
      if (!can_join_lanes(count)) break;
    }
  } catch (const Error&) {  // That problem throws again when its turn comes.
  }
  return count;
}

template <class Pose, class Give>
void Worker::sum_some(std::size_t& next, std::size_t end, const Pose& pose, const Give& give) {
  std::array<Query, kLanes> queries;
  const std::size_t count = fill_lanes(next, sums_want_lanes() ? end : next + 1, pose, queries);
  sum_in_lanes({queries.data(), count});
  for (std::size_t lane = 0; lane < count; ++lane, ++next) give(next, lane);
}

template <class Pose, class Give>
void Worker::solve_some(std::size_t& next, std::size_t end, const Pose& pose, const Give& give,
                        bool with_sums) {
  Result result;
  if (!(wants_lanes_ || (with_sums && sums_want_lanes())) || end - next < kFewestLanes) [[likely]] {
    if (with_sums) sum_in_lanes({});
    problem_index = next;
    const Labels labels = solve(instances_[0], pose(next, 0), result);
    give(next, 0, instances_[0], result, labels);
    ++next;
    return;
  }

  std::array<Query, kLanes> queries;
  const std::size_t count = fill_lanes(next, end, pose, queries);
  if (with_sums) sum_in_lanes({queries.data(), count});
  const std::shared_ptr<const Lanes> lanes = count > 1 ? solve_in_lanes({queries.data(), count}) : nullptr;
  for (std::size_t lane = 0; lane < count; ++lane, ++next) {
    problem_index = next;
    const Labels labels = lanes && lanes->is_settled(lane)
                              ? take_from_lane(*lanes, lane, queries[lane].scores, result)
                              : solve(instances_[lane], queries[lane], result);
    give(next, lane, instances_[lane], result, labels);
  }
}

}  // namespace amortix::detail
