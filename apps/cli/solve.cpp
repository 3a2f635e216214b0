#include "apps/cli/solve.h"

#include <fmt/ostream.h>

#include <optional>

#include "amortix/amortix.h"
#include "apps/cli/paths.h"
#include "apps/cli/progress.h"
#include "io/answer_writer.h"
#include "io/output.h"
#include "io/schema_reader.h"

namespace amortix::cli {
namespace {

// Slow answers are written as they come, so that an interrupted run keeps them.
constexpr std::chrono::milliseconds kLongestHeld{100};

template <class Task>
class Run {
 public:
  Run(const Task& task, const SolveRequest& request)
      : task_{task},
        solver_{request.options},
        reader_{task, request.stream},
        writer_{task},
        output_{request.output},
        // Answers on a terminal are progress enough, and a status line would garble them.
        progress_{!output_.is_terminal()} {
    if (!request.statistics.empty()) statistics_.emplace(request.statistics);
  }

  void run() {
    try {
      answer_all();
    } catch (const Error&) {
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
        writer_.write(reader_.id(), solver_.solve(task_, problem), held_);
      } catch (const Error& error) {
        throw Error{fmt::format("{}: {}", reader_.location(), error.what())};
      }
      const auto now = std::chrono::steady_clock::now();
      if (reader_.ready() && now - flushed < kLongestHeld) continue;
      flush();
      flushed = now;
      progress_.show(fmt::format("amortix: {} problems", count));
    }
  }

  void flush() {
    output_.write(held_);
    held_.clear();
  }

  void finish() {
    flush();
    if (statistics_) statistics_->write(to_json(solver_.statistics()) + "\n");
  }

  Task task_;
  Solver solver_;
  ProblemReader<Task> reader_;
  detail::AnswerWriter writer_;
  detail::Output output_;
  std::optional<detail::Output> statistics_;
  Progress progress_;
  std::string held_;
};

}  // namespace

void solve(const SolveRequest& request) {
  refuse_clashes({request.schema, request.stream}, {request.output, request.statistics});
  std::visit([&](const auto& task) { Run{task, request}.run(); }, detail::read_task(request.schema));
}

}  // namespace amortix::cli
