#include "io/stream.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <map>
#include <mutex>

#include "io/format.h"
#include "io/json/answer_writer.h"
#include "model/status.h"
#include "solver/pipeline.h"

namespace amortix::detail {
namespace {

// A batch stays within the processor's cache, and shrinks to one problem where problems are slow, so that
// they are spread over the threads and answered as they come.
constexpr std::size_t kMostRecords = 256;
constexpr std::size_t kMostBytes = std::size_t{1} << 17U;
constexpr std::chrono::milliseconds kLongestBatch{5};

// How far the threads may run ahead of one slow batch.
constexpr std::int64_t kBatchesPerThread = 16;

/// What one line gets.
template <class Task>
struct Reply {
  void solve(const Task& task, const typename Task::Problem& problem, const StreamOptions& options,
             Worker& worker) {
    if (!options.best) return worker.solve(task, problem, answer);
    best = worker.solve_best(task, problem, *options.best);
    answer = best[0];
  }

  [[nodiscard]] bool proven() const { return is_proven(best.empty() ? answer.status : best.back().status); }

  void write(const Task& task, const Record<Task>& record, const StreamOptions& options,
             const AnswerWriter& writer, std::string& out) const {
    writer.begin(record.id, answer, out);
    if (options.best) writer.add_best(best, out);
    if (options.explain) AnswerWriter::add_explanation(explain(task, record.problem, answer), out);
    AnswerWriter::end(out);
  }

  typename Task::Answer answer;
  std::vector<typename Task::Answer> best;
};

/// The result of one batch.
struct Text {
  std::string answers;
  StreamState counts;
  std::exception_ptr failure;  // after those answers
  bool last = false;
};

/// Puts the threads' texts back in order.
class Outlet {
 public:
  explicit Outlet(const AnswerSink& write) : write_{write} {}

  void hand_in(std::int64_t number, Text text) {
    const std::scoped_lock lock{mutex_};
    waiting_.emplace(number, std::move(text));
    while (!closed_ && waiting_.contains(written_)) put(waiting_.extract(written_++).mapped());
    room_.notify_all();
  }

  /// Waits until the text of this batch would be among the next `window`.
  void await_room(std::int64_t number, std::int64_t window, const Crew& crew) {
    std::unique_lock lock{mutex_};
    while (!closed_ && number >= written_ + window) {
      room_.wait_for(lock, kLongestBatch);
      static_cast<void>(crew.stopped());  // as in `Crew::together`
    }
  }

  [[nodiscard]] bool closed() const { return closed_; }

  StreamState finish() && {
    if (failure_) std::rethrow_exception(failure_);
    return std::move(state_);
  }

 private:
  void put(const Text& text) {
    state_.answers += text.counts.answers;
    state_.errors += text.counts.errors;
    if (state_.first_error.empty()) state_.first_error = text.counts.first_error;
    state_.looks_like_probabilities |= text.counts.looks_like_probabilities;
    failure_ = text.failure;
    try {
      write_(text.answers, state_);
    } catch (...) {
      failure_ = std::current_exception();
    }
    closed_ = text.last || failure_;
  }

  const AnswerSink& write_;
  std::mutex mutex_;
  std::condition_variable room_;
  std::map<std::int64_t, Text> waiting_;
  std::int64_t written_ = 0;
  std::atomic<bool> closed_ = false;
  StreamState state_;
  std::exception_ptr failure_;
};

template <class Task>
class Stream {
 public:
  Stream(const Task& task, LineReader& lines, Crew& crew, const StreamOptions& options,
         const AnswerSink& write)
      : task_{task},
        lines_{lines},
        crew_{crew},
        options_{options},
        format_{format_for(task)},
        writer_{task},
        outlet_{write} {}

  StreamState run() && {
    lines_.stop_when([this] { return outlet_.closed() || crew_.stopped(); });
    crew_.together([this](Worker& worker) { work(worker); });
    lines_.stop_when(nullptr);
    return std::move(outlet_).finish();
  }

 private:
  struct Batch {
    std::vector<Record<Task>> records{kMostRecords};
    std::vector<Reply<Task>> replies{kMostRecords};
    std::size_t size = 0;
    std::int64_t number = 0;
    Text text;
  };

  void work(Worker& worker) {
    const auto format = format_for(task_);
    Batch batch;
    for (std::size_t wanted = 1; take(wanted, batch);) {
      const auto start = Worker::Clock::now();
      try {
        for (Record<Task>& record : std::span{batch.records}.first(batch.size)) {
          if (record.fault.empty()) format->parse(record);
        }
        solve(worker, batch);
        print(batch);
      } catch (...) {
        batch.text.failure = std::current_exception();
      }
      batch.text.counts.looks_like_probabilities = worker.pipeline().sure_of_probabilities();
      outlet_.hand_in(batch.number, std::exchange(batch.text, {}));
      // A long line ends its batch. In time every place of the batch would hold the memory of one.
      if (batch.size > 1 && batch.records[batch.size - 1].text.size() > kMostBytes) {
        batch.records[batch.size - 1] = Record<Task>{};
        batch.replies[batch.size - 1] = {};
      }
      wanted = Worker::Clock::now() - start < kLongestBatch ? std::min(2 * wanted, kMostRecords) : 1;
    }
  }

  /// Takes what has arrived, but waits for one line at least: its writer may be waiting for earlier answers.
  bool take(std::size_t wanted, Batch& batch) {
    std::unique_lock lock{reading_, std::defer_lock};
    while (!lock.try_lock_until(std::chrono::system_clock::now() + kLongestBatch))
      static_cast<void>(crew_.stopped());
    if (ended_ || outlet_.closed()) return false;
    batch.number = taken_++;
    outlet_.await_room(batch.number, kBatchesPerThread * std::ssize(crew_.workers()), crew_);
    batch.size = 0;
    try {
      for (std::size_t bytes = 0;
           batch.size < wanted && bytes < kMostBytes && (batch.size == 0 || lines_.ready());) {
        ended_ = !take(batch.records[batch.size]);
        if (ended_) break;
        bytes += batch.records[batch.size++].text.size();
      }
    } catch (...) {
      ended_ = batch.text.last = true;
      if (!crew_.stopped()) batch.text.failure = std::current_exception();
    }
    return true;
  }

  bool take(Record<Task>& record) {
    try {
      return format_->take(lines_, record);
    } catch (const BadLine& bad) {
      if (!options_.keep_going) throw;
      record.reset(lines_.number());
      record.fault = bad.cause;
      return true;
    }
  }

  /// Cuts the batch short where the stream ends.
  void solve(Worker& worker, Batch& batch) {
    const Worker::Stopwatch stopwatch{worker};
    for (std::size_t i = 0; i < batch.size; ++i) {
      Record<Task>& record = batch.records[i];
      try {
        if (!record.fault.empty()) throw Error{record.fault};
        batch.replies[i].solve(task_, record.problem, options_, worker);
      } catch (const Error& error) {
        record.fault = error.what();
        if (!options_.keep_going) batch.text.failure = located(record);
      }
      const bool failed = !record.fault.empty() && !options_.keep_going;
      if (!failed && !outlet_.closed() && (batch.replies[i].proven() || !crew_.stopped())) continue;
      batch.size = i;
      batch.text.last = true;
    }
    batch.text.last |= crew_.stopped();
  }

  void print(Batch& batch) const {
    auto& [answers, counts, failure, last] = batch.text;
    for (std::size_t i = 0; i < batch.size; ++i, ++counts.answers) {
      const Record<Task>& record = batch.records[i];
      if (record.fault.empty()) {
        batch.replies[i].write(task_, record, options_, writer_, answers);
        continue;
      }
      AnswerWriter::write_error(record.id, message_of(record), answers);
      if (counts.errors++ == 0) counts.first_error = message_of(record);
    }
  }

  /// The record's fault, with the exception that is being handled as its cause.
  [[nodiscard]] std::exception_ptr located(const Record<Task>& record) const {
    try {
      std::throw_with_nested(Error{message_of(record)});
    } catch (const Error&) {
      return std::current_exception();
    }
  }

  [[nodiscard]] std::string message_of(const Record<Task>& record) const {
    return fmt::format("{}:{}: {}", lines_.name(), record.line, record.fault);
  }

  const Task& task_;
  LineReader& lines_;
  Crew& crew_;
  const StreamOptions& options_;
  std::unique_ptr<Format<Task>> format_;
  AnswerWriter writer_;
  Outlet outlet_;

  std::timed_mutex reading_;  // guards `lines_`, `format_` and these
  std::int64_t taken_ = 0;
  bool ended_ = false;
};

}  // namespace

template <class Task>
StreamState answer_stream(const Task& task, LineReader& lines, Solver& solver, const StreamOptions& options,
                          const AnswerSink& write) {
  Crew& crew = Access::crew(solver);
  if (options.best) crew.first().pipeline().expect_rankable(*options.best);
  return Stream{task, lines, crew, options, write}.run();
}

template StreamState answer_stream(const EntityRelation&, LineReader&, Solver&, const StreamOptions&,
                                   const AnswerSink&);
template StreamState answer_stream(const SemanticRoles&, LineReader&, Solver&, const StreamOptions&,
                                   const AnswerSink&);
template StreamState answer_stream(const Sequence&, LineReader&, Solver&, const StreamOptions&,
                                   const AnswerSink&);
template StreamState answer_stream(const Model&, LineReader&, Solver&, const StreamOptions&,
                                   const AnswerSink&);

std::string answer_model(const Model& model, Solver& solver, const StreamOptions& options) {
  Worker& worker = Access::crew(solver).first();
  const Worker::Stopwatch stopwatch{worker};
  Reply<Model> reply;
  reply.solve(model, {}, options, worker);
  std::string text;
  reply.write(model, {}, options, AnswerWriter{model}, text);
  return text;
}

}  // namespace amortix::detail
