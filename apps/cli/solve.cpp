#include "apps/cli/solve.h"

#include <fmt/ostream.h>
#include <sys/stat.h>

#include <cmath>
#include <filesystem>
#include <mutex>
#include <optional>

#include "apps/cli/file_lock.h"
#include "apps/cli/interrupt.h"
#include "apps/cli/paths.h"
#include "apps/cli/progress.h"
#include "io/json/answer_writer.h"
#include "io/streams.h"
#include "io/tables/decision_table.h"
#include "io/text/output.h"
#include "solver/worker_pool.h"

namespace amortix::cli {
namespace {

namespace fs = std::filesystem;

/// The solver of one run, with its cache file.
class SavedSolver {
 public:
  /// A cache that is not there yet is begun. One that could not be saved is refused before any work.
  explicit SavedSolver(const SolveRequest& request) : path_{request.cache} {
    Options options = request.options;
    options.stop = Interrupt::happened;
    solver = Solver{options};
    if (path_.empty()) return;
    expect_replaceable(path_);
    load();
  }

  /// Keeps what another run has saved in the meantime.
  void save() {
    if (path_.empty()) return;
    const FileLock lock{path_};
    load();
    solver.save_cache(path_);
  }

  Solver solver;

 private:
  /// Reads the file unless it is the one that was read before. A save makes a new file while the old one
  /// still exists, so the inode changes even within one tick of the clock.
  void load() {
    struct stat status {};
    if (::stat(path_.c_str(), &status) != 0) return;
    const Version version{status.st_ino, status.st_size, fs::last_write_time(path_)};
    if (version != std::exchange(loaded_, version)) solver.load_cache(path_);
  }

  using Version = std::tuple<ino_t, off_t, fs::file_time_type>;

  std::string path_;
  std::optional<Version> loaded_;
};

bool answers_tables_in(const SolveRequest& request, std::string_view ending) {
  return !request.source.tables.empty() &&
         detail::same_word(fs::path{request.output}.extension().string(), ending);
}

bool writes_table(const SolveRequest& request) { return answers_tables_in(request, ".csv"); }

class Run {
 public:
  explicit Run(const SolveRequest& request)
      : request_{request}, saved_{request}, output_{writes_table(request) ? "-" : request.output} {
    if (writes_table(request)) table_.emplace(request.output);
    for (detail::Worker& worker : detail::Access::workers(saved_.solver).workers) {
      if (progress_.is_visible()) worker.watch = [this](const detail::Worker::Standing& now) { show(now); };
    }
    if (!request.statistics.empty()) statistics_.emplace(request.statistics);
  }

  /// Without `lines`, it solves the `only` problem.
  void run(const detail::Preset& task, detail::LineReader* lines, const detail::Record& only) {
    const Interrupt interrupt;
    detail::StreamState state;
    try {
      const auto write = [this](std::string_view text, const detail::StreamState& now) {
        this->write(text, now);
      };
      if (lines != nullptr) {
        state = detail::answer_lines(task, *lines, saved_.solver, request_.stream, write);
      } else {
        answer_only(task, only, state = {1, 0, {}});
      }
    } catch (...) {
      finish(lines);
      throw;
    }
    finish(lines);
    if (Interrupt::happened())
      throw std::runtime_error{fmt::format("interrupted; answers written: {}", state.answers)};
    progress_.conclude(fmt::format("amortix: {}", fmt::streamed(saved_.solver.statistics())));
    if (state.errors > 0)
      throw Error{fmt::format("{} of {} lines got an error; the first: {}", state.errors, state.answers,
                              state.first_error)};
  }

 private:
  /// A table has no place for the status, so the rest of the answer then goes to standard output.
  void answer_only(const detail::Preset& task, const detail::Record& only, const detail::StreamState& state) {
    const detail::Reply reply = detail::reply_to({task, only.problem.read()}, saved_.solver, request_.stream);
    std::string line;
    detail::AnswerWriter{task}.write(only, reply, line, !table_);
    const detail::Reply::Answer& answer = reply.answers[0];
    if (table_ && answer.feasible()) {
      detail::write_decisions(program_of(task), only.problem.read(), answer.labels,
                              [this](std::string_view text) { table_->write(text); });
      table_->commit();
    }
    write(line, state);
    if (!table_ || answer.feasible()) return;
    throw std::runtime_error{fmt::format(
        "{} was not written, since the status is {}{}", request_.output, to_string(answer.status),
        answer.status == Status::infeasible && !request_.stream.explain ? "; --explain says why" : "")};
  }

  void write(std::string_view text, const detail::StreamState& state) {
    const std::scoped_lock lock{showing_};
    if (shares_terminal_) progress_.erase();
    output_.write(text);
    // Answers on a terminal are progress enough.
    if (!shares_terminal_)
      progress_.show(fmt::format("amortix: {} problem{}", state.answers, state.answers == 1 ? "" : "s"));
  }

  void show(const detail::Worker::Standing& now) {
    constexpr double kPatientSeconds = 2;
    if (now.seconds < kPatientSeconds) return;
    const std::scoped_lock lock{showing_};
    if (!progress_.is_due()) return;
    const double gap = std::abs(now.bound - now.score);
    progress_.show(
        std::isfinite(gap)
            ? fmt::format("amortix: {:.0f} s on this problem: score {:.8g}, bound {:.8g}, gap {:.6g}",
                          now.seconds, now.score, now.bound, gap)
            : fmt::format("amortix: {:.0f} s on this problem: no answer yet, bound {:.8g}", now.seconds,
                          now.bound));
  }

  void warn(std::string_view warning) {
    progress_.erase();
    fmt::print(stderr, "amortix: warning: {}\n", warning);
  }

  void finish(const detail::LineReader* lines) {
    for (const std::string& warning : lines != nullptr ? lines->warnings() : std::vector<std::string>{})
      warn(warning);
    saved_.save();
    if (statistics_) statistics_->write(to_json(saved_.solver.statistics()) + "\n");
  }

  const SolveRequest& request_;
  SavedSolver saved_;
  detail::Output output_;
  std::optional<detail::Replacement> table_;
  std::optional<detail::Output> statistics_;
  bool shares_terminal_ = output_.is_terminal();
  Progress progress_;
  std::mutex showing_;
};

}  // namespace

void solve(const SolveRequest& request) {
  if (request.stream.best && request.options.epsilon > 0)
    throw Error{"--best is exact, so it cannot be combined with --epsilon"};
  const Source& source = request.source;
  if (request.stream.best && writes_table(request))
    throw Error{"a table holds one answer, so --best needs an output that does not end in .csv"};
  if (answers_tables_in(request, ".xlsx"))
    throw Error{fmt::format("{}: amortix writes no workbooks; name a .csv file, which spreadsheets open",
                            request.output)};
  refuse_clashes(source.files(), {request.cache, request.output, request.statistics});
  const auto task = open_task(source);
  std::optional<detail::LineReader> lines;
  if (!source.stream.empty()) lines.emplace(source.stream);
  const detail::Record only = only_problem(source, *task);
  Run{request}.run(*task, lines ? &*lines : nullptr, only);
}

}  // namespace amortix::cli
