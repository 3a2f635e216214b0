#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "amortix/detail/access.h"
#include "amortix/error.h"
#include "amortix/options.h"
#include "amortix/result.h"
#include "amortix/statistics.h"
#include "amortix/uncertainty.h"

namespace amortix {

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
    typename Task::Answer answer;
    solve_one(detail::Access::refer(task, problem), answer);
    return answer;
  }

  /// Solves a batch, on `Options::threads`. `answers` is resized, and its memory is reused from one batch to
  /// the next. If a problem throws, the answers before it are left.
  template <class Task>
  void solve(const Task& task, std::span<const typename Task::Problem> problems,
             std::vector<typename Task::Answer>& answers) {
    const auto resize = [&](std::size_t size) {
      answers.resize(size);
      return detail::Strided<Result>{answers.data(), sizeof(answers[0])};
    };
    const auto* first = problems.empty() ? nullptr : &detail::Access::data(problems[0]);
    solve_batch(*detail::Access::preset(task), {first, sizeof(problems[0])}, problems.size(), resize);
  }

  /// The `count` best distinct answers, best first, or all if there are fewer. An infeasible problem
  /// gives its one answer. If a limit cuts the list short, its last answer is not `optimal`.
  template <class Task>
  [[nodiscard]] std::vector<typename Task::Answer> solve_best(const Task& task,
                                                              const typename Task::Problem& problem,
                                                              int count) {
    std::vector<typename Task::Answer> answers;
    rank(
        detail::Access::refer(task, problem), count, [&]() -> auto& { return answers.emplace_back(); });
    return answers;
  }

  /// Why a problem is infeasible: the names of constraints that cannot all hold, of which none can be left
  /// out. Forbidden labels can be among them. The list is empty for a feasible problem, and there is no list
  /// if a limit came first.
  template <class Task>
  [[nodiscard]] std::optional<std::vector<std::string>> conflict(
      const Task& task, const typename Task::Problem& problem) const {
    return find_conflict(detail::Access::refer(task, problem));
  }

  /// The exact probability of each label under the constraints. It does not solve the problem.
  template <class Task>
  [[nodiscard]] Marginals marginals(const Task& task, const typename Task::Problem& problem) {
    return find_marginals(detail::Access::refer(task, problem));
  }

  /// How far each label of `answer`, which must be this problem's, leads its best rival.
  template <class Task>
  [[nodiscard]] Confidence confidence(const Task& task, const typename Task::Problem& problem,
                                      const typename Task::Answer& answer) {
    return find_confidence(detail::Access::refer(task, problem), answer);
  }

  /// The chunks of a sequence's answer, each with the word pieces that follow it. Throws unless the task has
  /// a scheme.
  template <class Task>
  [[nodiscard]] std::vector<Chunk> spans(const Task& task, const typename Task::Problem& problem,
                                         const typename Task::Answer& answer,
                                         bool with_probabilities = false) {
    return find_chunks(detail::Access::refer(task, problem), answer, with_probabilities);
  }

  /// `count` independent answers, each drawn with its probability. They are `bounded`, with the log partition
  /// as their bound. Where that is out of reach they are `unknown`, and for an infeasible problem
  /// `infeasible`.
  template <class Task>
  [[nodiscard]] std::vector<typename Task::Answer> sample(const Task& task,
                                                          const typename Task::Problem& problem, int count,
                                                          std::uint64_t seed) {
    std::vector<typename Task::Answer> answers;
    draw(
        detail::Access::refer(task, problem), count, seed, [&]() -> auto& { return answers.emplace_back(); });
    return answers;
  }

  [[nodiscard]] Statistics statistics() const;

  /// Adds the caches that a file holds to this solver's. A damaged or foreign file throws, and
  /// changes nothing. An entry only ever applies to the constraints that it was solved under.
  void load_cache(const std::filesystem::path& path);

  /// Writes every cache. The file is replaced at once, or not at all.
  void save_cache(const std::filesystem::path& path) const;

 private:
  friend struct detail::Access;
  void solve_one(detail::ProblemRef problem, Result& answer);
  void solve_batch(const detail::Preset& preset, detail::Strided<const detail::ProblemPointer> problems,
                   std::size_t count,
                   const std::function<detail::Strided<Result>(std::size_t)>& resize_answers);
  [[nodiscard]] std::optional<std::vector<std::string>> find_conflict(detail::ProblemRef problem) const;
  void rank(detail::ProblemRef problem, int count, const std::function<Result&()>& add_answer);
  [[nodiscard]] Marginals find_marginals(detail::ProblemRef problem);
  [[nodiscard]] Confidence find_confidence(detail::ProblemRef problem, const Result& answer);
  [[nodiscard]] std::vector<Chunk> find_chunks(detail::ProblemRef problem, const Result& answer,
                                               bool with_probabilities);
  void draw(detail::ProblemRef problem, int count, std::uint64_t seed,
            const std::function<Result&()>& add_answer);

  /// A solver that was moved from starts again, with the default options.
  [[nodiscard]] detail::WorkerPool& workers() const;

  mutable std::unique_ptr<detail::WorkerPool> workers_;
};

}  // namespace amortix
