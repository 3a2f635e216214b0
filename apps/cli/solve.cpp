#include "apps/cli/solve.h"

#include <fmt/ostream.h>

#include <filesystem>
#include <optional>

#include "amortix/amortix.h"
#include "apps/cli/paths.h"
#include "apps/cli/progress.h"
#include "io/answer_writer.h"
#include "io/output.h"

namespace amortix::cli {
namespace {

// Slow answers are written as they come, so that an interrupted run keeps them.
constexpr std::chrono::milliseconds kLongestHeld{100};

constexpr std::int64_t kProblemsBeforeWarning = 100;

/// A cache that is not there yet is begun. One that could not be saved is refused before any work.
Solver warmed_solver(const SolveRequest& request) {
  Solver solver{request.options};
  if (request.cache.empty()) return solver;
  expect_replaceable(request.cache);
  if (std::filesystem::exists(request.cache)) solver.load_cache(request.cache);
  return solver;
}

template <class Task, class Reader>
class Run {
 public:
  Run(const Task& task, Reader& reader, const SolveRequest& request)
      : task_{task},
        request_{request},
        solver_{warmed_solver(request)},
        reader_{reader},
        writer_{task},
        output_{request.output},
        // Answers on a terminal are progress enough, and a status line would garble them.
        progress_{!output_.is_terminal()} {
    if (!request.statistics.empty()) statistics_.emplace(request.statistics);
  }

  void run() {
    try {
      answer_all();
    } catch (...) {
      finish();
      throw;
    }
    finish();
    progress_.conclude(fmt::format("amortix: {}", fmt::streamed(solver_.statistics())));
  }

 private:
  void answer_all() {
    typename Task::Problem problem;
    auto flushed = std::chrono::steady_clock::now();
    for (std::int64_t count = 1; reader_.next(problem); ++count) {
      try {
        answer(problem);
      } catch (const Error& error) {
        throw Error{fmt::format("{}: {}", reader_.location(), error.what())};
      }
      if (count == kProblemsBeforeWarning) warn();
      const auto now = std::chrono::steady_clock::now();
      if (reader_.ready() && now - flushed < kLongestHeld) continue;
      flush();
      flushed = now;
      progress_.show(fmt::format("amortix: {} problems", count));
    }
  }

  void answer(const typename Task::Problem& problem) {
    std::vector<typename Task::Answer> best;
    if (request_.best) best = solver_.solve_best(task_, problem, *request_.best);
    const auto answer = request_.best ? best[0] : solver_.solve(task_, problem);
    const Explanation explanation = request_.explain ? explain(task_, problem, answer) : Explanation{};
    writer_.begin(reader_.id(), answer, held_);
    if (request_.best) writer_.add_best(best, held_);
    writer_.add_explanation(explanation, held_);
    writer_.end(held_);
  }

  void warn() {
    if (std::exchange(checked_, true) || !solver_.statistics().looks_like_probabilities) return;
    progress_.erase();
    fmt::print(stderr,
               "amortix: warning: the scores look like probabilities, whose sum picks other answers than "
               "that of their "
               "logarithms; if they are, add \"scores\": \"probabilities\" to the schema\n");
  }

  void flush() {
    output_.write(held_);
    held_.clear();
  }

  void finish() {
    warn();
    if (!request_.cache.empty()) solver_.save_cache(request_.cache);
    flush();
    if (statistics_) statistics_->write(to_json(solver_.statistics()) + "\n");
  }

  Task task_;
  const SolveRequest& request_;
  Solver solver_;
  Reader& reader_;
  detail::AnswerWriter writer_;
  detail::Output output_;
  std::optional<detail::Output> statistics_;
  Progress progress_;
  std::string held_;
  bool checked_ = false;
};

}  // namespace

void solve(const SolveRequest& request) {
  if (request.best && request.options.epsilon > 0)
    throw Error{"--best is exact, so it cannot be combined with --epsilon"};
  const Source& source = request.source;
  refuse_clashes({source.schema, source.model, source.stream},
                 {request.cache, request.output, request.statistics});
  open_problems(source, [&](const auto& task, auto& reader) { Run{task, reader, request}.run(); });
}

}  // namespace amortix::cli
