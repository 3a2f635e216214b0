#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "amortix/call.h"
#include "amortix/detail/access.h"
#include "amortix/error.h"
#include "amortix/explain.h"
#include "amortix/options.h"
#include "amortix/result.h"
#include "amortix/statistics.h"
#include "amortix/uncertainty.h"

namespace amortix {

/// Finds the labels with the best total score that keep a task's constraints. One solver serves any number of
/// tasks, and keeps what it learns in caches, so use the same one for many problems.
///
/// One thread at a time may use a solver, and it may move between threads. Give each other thread a
/// `sibling`. A malformed problem throws `Error` and leaves the solver usable. A program that calls
/// `glp_free_env` itself must follow "Programs that use GLPK" in the manual.
class Solver {
 public:
  /// Makes a solver with empty caches. Throws `Error` if an option is out of range.
  explicit Solver(const Options& options = {});

  /// Takes over the options, caches and statistics of `other`, which starts again with the default options.
  Solver(Solver&& other) noexcept;

  /// Replaces this solver's options, caches and statistics with those of `other`.
  Solver& operator=(Solver&& other) noexcept;
  ~Solver();

  /// Returns the best answer to one problem. An infeasible problem or a time limit does not throw, so look at
  /// the answer's `status`, or at `feasible()`, before you read its labels.
  template <class Task>
  [[nodiscard]] typename Task::Answer solve(const Task& task, const typename Task::Problem& problem) {
    typename Task::Answer answer;
    solve_one(detail::Access::refer(task, problem), answer);
    return answer;
  }

  /// Does the same under settings for this call alone. If `start` has feasible labels, the answer is no
  /// worse, even under a time limit of 0.
  template <class Task>
  [[nodiscard]] typename Task::Answer solve(const Task& task, const typename Task::Problem& problem,
                                            const Call& call, const typename Task::Answer* start = nullptr) {
    typename Task::Answer answer;
    solve_one(detail::Access::refer(task, problem), call, start, answer);
    return answer;
  }

  /// Solves a batch on `Options::threads` threads, and puts the answers in the order of the problems.
  /// `answers` is resized, and its memory is reused from one batch to the next. If a problem throws,
  /// `answers` keeps those before it.
  template <class Task>
  void solve(const Task& task, std::span<const typename Task::Problem> problems,
             std::vector<typename Task::Answer>& answers, const Call& call = {}) {
    const auto resize = [&](std::size_t size) {
      answers.resize(size);
      return detail::Strided<Result>{answers.data(), sizeof(answers[0])};
    };
    const auto* first = problems.empty() ? nullptr : &detail::Access::data(problems[0]);
    solve_batch(*detail::Access::preset(task), {first, sizeof(problems[0])}, problems.size(), call, resize);
  }

  /// Returns the `count` best distinct answers, best first, or all if there are fewer. An infeasible problem
  /// gives one `infeasible` answer. If a limit cuts the list short, its last answer is not `optimal`. Throws
  /// `Error` unless `count` is from 1 to 100,000 and `Options::epsilon` and `Options::gap` are 0. Each answer
  /// is the best that differs from every earlier one in at least `differ` parts.
  template <class Task>
  [[nodiscard]] std::vector<typename Task::Answer> solve_best(const Task& task,
                                                              const typename Task::Problem& problem,
                                                              int count, int differ = 1,
                                                              const Call& call = {}) {
    std::vector<typename Task::Answer> answers;
    rank(
        detail::Access::refer(task, problem), count, differ,
        call, [&]() -> auto& { return answers.emplace_back(); });
    return answers;
  }

  /// Returns the best answer in which some literals hold, and why the optimum is another. They are written as
  /// in rules, as in `take(0) & not type(2, "place")`, or with the names of a model's variables. Throws
  /// `Error` if one is faulty, or speaks of a part that the problem lacks.
  template <class Task>
  [[nodiscard]] WhatIf<typename Task::Answer> what_if(const Task& task, const typename Task::Problem& problem,
                                                      std::string_view literals, const Call& call = {}) {
    WhatIf<typename Task::Answer> found{};
    static_cast<Reasons&>(found) =
        suppose(detail::Access::refer(task, problem), literals, call, found.answer);
    return found;
  }

  /// Says why a problem is infeasible. It returns the names of constraints that cannot all hold, but could if
  /// any one were left out. Forbidden labels can be among them. The list is empty for a feasible problem, and
  /// the result is `std::nullopt` if a limit came first.
  template <class Task>
  [[nodiscard]] std::optional<std::vector<std::string>> conflict(
      const Task& task, const typename Task::Problem& problem) const {
    return find_conflict(detail::Access::refer(task, problem));
  }

  /// Returns the answer whose `maximised` parts have the likeliest labels, where all other parts are summed
  /// out. The names are predicates, the fields of an answer such as "entities", or a model's variables. The
  /// score is the logarithm of that sum, and the other parts have the best labels that go with those. The
  /// status is `unknown` where the sums are too costly to compute. Throws `Error` for an unknown name.
  template <class Task>
  [[nodiscard]] typename Task::Answer solve_marginal(const Task& task, const typename Task::Problem& problem,
                                                     const std::vector<std::string>& maximised) {
    typename Task::Answer answer;
    sum_out(detail::Access::refer(task, problem), maximised, answer);
    return answer;
  }

  /// Returns the probability of each label under the constraints. It does not solve the problem.
  template <class Task>
  [[nodiscard]] Marginals marginals(const Task& task, const typename Task::Problem& problem) {
    return find_marginals(detail::Access::refer(task, problem));
  }

  /// Returns, for each label of `answer`, how much score is lost if that label has to change. There are no
  /// margins unless the answer is `optimal`. Throws `Error` if the answer does not fit this problem.
  template <class Task>
  [[nodiscard]] Confidence confidence(const Task& task, const typename Task::Problem& problem,
                                      const typename Task::Answer& answer) {
    return find_confidence(detail::Access::refer(task, problem), answer);
  }

  /// Returns the entities or phrases that the tags of a `Sequence`'s answer mark, each with the word pieces
  /// that follow it. `with_probabilities` adds the probability of each. Throws `Error` unless the task has a
  /// scheme.
  template <class Task>
  [[nodiscard]] std::vector<LabelledSpan> spans(const Task& task, const typename Task::Problem& problem,
                                                const typename Task::Answer& answer,
                                                bool with_probabilities = false) {
    return find_chunks(detail::Access::refer(task, problem), answer, with_probabilities);
  }

  /// Draws `count` independent feasible answers, from 1 to 100,000, each with a probability in proportion to
  /// exp(score). The same `seed` gives the same answers. They are `bounded`, with a bound that comes from
  /// `Marginals::log_partition`. They are `unknown` where that sum is out of reach and not estimated, and
  /// `infeasible` if the problem is.
  template <class Task>
  [[nodiscard]] std::vector<typename Task::Answer> sample(const Task& task,
                                                          const typename Task::Problem& problem, int count,
                                                          std::uint64_t seed) {
    std::vector<typename Task::Answer> answers;
    draw(
        detail::Access::refer(task, problem), count, seed, [&]() -> auto& { return answers.emplace_back(); });
    return answers;
  }

  /// Returns a solver with the same options, for another thread. The two share each diagram that either
  /// compiles. It may be called while this solver is at work.
  [[nodiscard]] Solver sibling() const;

  /// Returns the counts and times of all work since the solver was made.
  [[nodiscard]] Statistics statistics() const;

  /// Adds the caches in a file from `save_cache` to this solver's. They only ever apply to the constraints
  /// that they were learnt under. A file that is damaged, or is no cache, throws `Error` and changes nothing.
  void load_cache(const std::filesystem::path& path);

  /// Writes what the solver has learnt to a file, except for the caches of your own components. The file is
  /// replaced at once, or not at all.
  void save_cache(const std::filesystem::path& path) const;

 private:
  friend struct detail::Access;
  explicit Solver(std::unique_ptr<detail::WorkerPool> workers);
  void solve_one(detail::ProblemRef problem, Result& answer);
  void solve_one(detail::ProblemRef problem, const Call& call, const Result* start, Result& answer);
  [[nodiscard]] Reasons suppose(detail::ProblemRef problem, std::string_view literals, const Call& call,
                                Result& answer);
  void sum_out(detail::ProblemRef problem, std::span<const std::string> maximised, Result& answer);
  void solve_batch(const detail::Preset& preset, detail::Strided<const detail::ProblemPointer> problems,
                   std::size_t count, const Call& call,
                   const std::function<detail::Strided<Result>(std::size_t)>& resize_answers);
  [[nodiscard]] std::optional<std::vector<std::string>> find_conflict(detail::ProblemRef problem) const;
  void rank(detail::ProblemRef problem, int count, int differ, const Call& call,
            const std::function<Result&()>& add_answer);
  [[nodiscard]] Marginals find_marginals(detail::ProblemRef problem);
  [[nodiscard]] Confidence find_confidence(detail::ProblemRef problem, const Result& answer);
  [[nodiscard]] std::vector<LabelledSpan> find_chunks(detail::ProblemRef problem, const Result& answer,
                                                      bool with_probabilities);
  void draw(detail::ProblemRef problem, int count, std::uint64_t seed,
            const std::function<Result&()>& add_answer);

  /// A solver that was moved from starts again, with the default options.
  [[nodiscard]] detail::WorkerPool& workers() const;

  mutable std::unique_ptr<detail::WorkerPool> workers_;
};

}  // namespace amortix
