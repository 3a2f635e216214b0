#include "amortix/detail/crew.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <future>
#include <mutex>

#include "amortix/error.h"
#include "solver/pipeline.h"

namespace amortix::detail {
namespace {

constexpr int kMostThreads = 1024;

// Many shares for each thread even out slow problems, and long ones keep the threads apart.
constexpr std::size_t kSharesPerThread = 16;
constexpr std::size_t kLongestShare = 256;

constexpr std::chrono::milliseconds kBetweenPolls{20};

void add(const Statistics& part, Statistics& total) {
  if (part.problems > 0)
    total.looks_like_probabilities =
        part.looks_like_probabilities && (total.problems == 0 || total.looks_like_probabilities);
  total.problems += part.problems;
  total.changed += part.changed;
  total.solver_calls += part.solver_calls;
  total.subgradient_steps += part.subgradient_steps;
  total.branches += part.branches;
  total.solve_seconds += part.solve_seconds;
  for (const auto& [status, count] : part.status) total.status[status] += count;
  for (const auto& [by, count] : part.by) total.by[by] += count;
  total.caches.insert(total.caches.end(), part.caches.begin(), part.caches.end());
}

[[noreturn]] void rethrow_for(std::size_t problem, const std::exception_ptr& failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const Error& error) {
    std::throw_with_nested(Error{fmt::format("problem {}: {}", problem, error.what())});
  }
}

}  // namespace

Worker::Worker(const Options& options) : pipeline_{std::make_unique<Pipeline>(options)} {}
Worker::Worker(Worker&& other) noexcept = default;
Worker::~Worker() = default;

std::span<const int> Worker::run(const View& view, Result& result) { return pipeline_->solve(view, result); }

void Worker::run_best(const View& view, int count,
                      const std::function<void(const Result&, std::span<const int>)>& give) {
  pipeline_->solve_best(view, count, give);
}

Statistics Worker::statistics() const {
  Statistics statistics = pipeline_->statistics();
  statistics.solve_seconds = std::chrono::duration<double>(elapsed_).count();
  return statistics;
}

Crew::Crew(const Options& options) : stop_{options.stop} {
  if (options.threads < 1 || options.threads > kMostThreads)
    throw Error{fmt::format("the number of threads must be from 1 to {}", kMostThreads)};
  Options own = options;
  if (own.cache_memory) *own.cache_memory /= options.threads;
  workers_.reserve(options.threads);
  for (int i = 0; i < options.threads; ++i) workers_.emplace_back(own);
}

void Crew::together(const std::function<void(Worker&)>& work) {
  std::vector<std::future<void>> others;
  for (Worker& worker : std::span{workers_}.subspan(1))
    others.push_back(std::async(std::launch::async, std::cref(work), std::ref(worker)));
  work(first());
  for (std::future<void>& other : others) {
    // Some hosts, such as Python, learn of Ctrl-C only when their own thread asks.
    while (other.wait_for(kBetweenPolls) == std::future_status::timeout) static_cast<void>(stopped());
    other.get();
  }
}

void Crew::share(std::size_t& count, const std::function<void(Worker&, std::size_t&, std::size_t)>& work) {
  const std::size_t length =
      std::clamp<std::size_t>(count / (kSharesPerThread * workers_.size()), 1, kLongestShare);
  std::atomic<std::size_t> taken = 0;
  std::atomic<std::size_t> end = count;
  std::mutex mutex;
  std::exception_ptr failure;
  const auto take_shares = [&](Worker& worker) {
    const Worker::Stopwatch stopwatch{worker};
    std::size_t next = 0;
    try {
      while ((next = taken.fetch_add(length)) < end) work(worker, next, std::min(next + length, count));
    } catch (...) {
      const std::scoped_lock lock{mutex};
      if (next >= end) return;
      end = next;
      failure = std::current_exception();
    }
  };
  together(std::cref(take_shares));
  count = end;
  if (failure) rethrow_for(count, failure);
}

Statistics Crew::statistics() const {
  Statistics total;
  for (const Worker& worker : workers_) add(worker.statistics(), total);
  return total;
}

}  // namespace amortix::detail
