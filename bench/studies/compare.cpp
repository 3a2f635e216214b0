#include "bench/studies/compare.h"

#include <fmt/core.h>

#include <memory>
#include <set>

#include "base/hash.h"
#include "bench/timing.h"
#include "model/argmax.h"
#include "search/split.h"
#include "solver/worker.h"

namespace amortix::bench {
namespace {

using detail::Probe;
using detail::Worker;

constexpr std::size_t kCacheMemory = std::size_t{1} << 30U;  // It is so large that eviction plays no part.
constexpr std::array kEpsilons{0.1, 0.3, 1.0};
constexpr std::size_t kFirstPoint = 16;
constexpr double kPointRatio = 1.4;
constexpr std::string_view kForgetting = "forgetting";

// The runs that are held against the defaults may take this many times as long, whatever the cap.
constexpr double kTimesDefaults = 3;

/// A problem under the defaults, which every cell is held against.
struct Reference {
  double optimum;
  std::vector<int> labels;
  std::vector<int> argmax;  // It is empty if every labelling is forbidden.
  bool argmax_infeasible;
  std::size_t iterations;
};

std::vector<Reference> solve_references(const Workload& workload) {
  std::vector<Reference> references;
  std::size_t iterations = 0;
  Worker worker{{}};
  worker.watch = [&](const Progress& /*now*/) { ++iterations; };
  for (std::size_t i = 0; i < workload.problems; ++i) {
    const detail::Instance& instance = workload.instance(i);
    Result result;
    const detail::Labels labels = worker.solve(instance, result);
    const auto best = detail::unconstrained_best(instance);
    references.push_back({result.score,
                          {labels.begin(), labels.end()},
                          best ? best->labels : std::vector<int>{},
                          !best || !detail::RowSink{}.separate(instance, best->labels),
                          std::exchange(iterations, 0)});
  }
  return references;
}

/// Adds a solver's counts to a phase or, with the sign −1, takes them away.
void add_counts(const Statistics& statistics, int sign, Phase& phase) {
  const auto add = [sign](Rate& rate, std::int64_t queries, std::int64_t hits) {
    rate = {rate.queries + sign * queries, rate.hits + sign * hits};
  };
  phase.solver_calls += sign * statistics.solver_calls;
  phase.subgradient_steps += sign * statistics.subgradient_steps;
  for (const CacheStatistics& cache : statistics.caches) {
    if (sign > 0) phase.cache_bytes += static_cast<std::int64_t>(cache.bytes);
    add(phase.all, cache.queries, cache.hits);
    add(phase.kinds[cache.kind], cache.queries, cache.hits);
    for (const auto& [condition, counts] : cache.conditions)
      add(phase.conditions[std::string{to_string(condition)}], counts.checks, counts.hits);
    if (cache.approximate.checks > 0)
      add(phase.conditions["approximate"], cache.approximate.checks, cache.approximate.hits);
  }
}

/// One pass of one configuration. The warm phase begins halfway through the problems or the time.
class CellRun {
 public:
  CellRun(const Workload& workload, const std::vector<Reference>& references, const Options& options)
      : workload_{workload}, references_{references}, options_{options}, time_limit_{options.time_limit} {}

  void run(Cell& cell) {
    workload_.unload();
    std::size_t next = 0;
    const auto go_on = [&](int halves) {
      try {
        for (; next < workload_.problems * halves / 2 && cell.cold.seconds < time_limit_ * halves / 2;
             ++next) {
          if (next > 0 && cell.reuse == kForgetting) forget(halves == 2, cell);
          solve(next, halves == 2, cell);
        }
      } catch (const Error&) {  // The defaults have solved this problem, so its diagram is too large.
        if (options_.oracle != BaseSolver::diagram) throw;
        time_limit_ = 0;
      }
    };
    if (cell.reuse != kForgetting) worker_->expect(static_cast<std::int64_t>(workload_.problems));
    go_on(1);
    add_counts(worker_->statistics(), -1, cell.warm);
    go_on(2);
    cell.capped = next < workload_.problems || timed_out_;
    const Statistics statistics = worker_->statistics();
    for (const int warm : {0, 1}) {
      Phase& phase = warm == 1 ? cell.warm : cell.cold;
      add_counts(statistics, +1, phase);
      phase.f1 = f1_.at(warm).by_kind();
      phase.argmax_f1 = argmax_f1_.at(warm).by_kind();
      for (const auto& [kind, f1] : phase.f1) phase.argmax_f1.try_emplace(kind, 0);
    }
  }

 private:
  /// Replaces the worker, and keeps only its counts.
  void forget(bool is_warm, Cell& cell) {
    add_counts(worker_->statistics(), +1, cell.cold);
    if (is_warm) add_counts(worker_->statistics(), +1, cell.warm);
    cell.cold.cache_bytes = cell.warm.cache_bytes = 0;
    worker_ = std::make_unique<Worker>(options_, &probe_);
    workload_.unload();
  }

  void solve(std::size_t i, bool is_warm, Cell& cell) {
    const Reference& reference = references_[i];
    const detail::Instance* instance = nullptr;
    Result result;
    detail::Labels labels;
    probe_ = {};
    const double seconds = seconds_of([&] {
      instance = &workload_.instance(i);
      labels = worker_->solve(*instance, result);
    });
    const bool timed_out =
        seconds >= time_limit_ && result.status != Status::optimal && result.status != Status::infeasible;
    timed_out_ |= timed_out;
    for (int warm = 0; warm <= (is_warm ? 1 : 0); ++warm) {
      Phase& phase = warm == 1 ? cell.warm : cell.cold;
      ++phase.problems;
      phase.seconds += seconds;
      phase.lookup_seconds += probe_.oracle_seconds - probe_.base_seconds;
      phase.solver_seconds += probe_.base_seconds;
      phase.without_call += probe_.queries == probe_.hits ? 1 : 0;
      phase.differing += timed_out || same_optimum(reference.optimum, result.score) ? 0 : 1;
      phase.argmax_infeasible.queries += reference.argmax_infeasible ? probe_.queries : 0;
      phase.argmax_infeasible.hits += reference.argmax_infeasible ? probe_.hits : 0;
      f1_.at(warm).add(workload_.gold, i, *instance, labels);
      argmax_f1_.at(warm).add(workload_.gold, i, *instance, reference.argmax);
    }
    if (const auto seen = static_cast<double>(i + 1);
        cell.spent.empty() || seen >= kPointRatio * cell.spent.back()[0] || i + 1 == workload_.problems)
      cell.spent.push_back({seen, cell.cold.seconds});
    window_ = {window_.queries + probe_.queries, window_.hits + probe_.hits};
    if (i + 1 < next_point_ && i + 1 < workload_.problems) return;
    next_point_ *= 2;
    if (window_.queries > 0)
      cell.hit_rates.push_back({static_cast<double>(i + 1), 100.0 * static_cast<double>(window_.hits) /
                                                                static_cast<double>(window_.queries)});
    window_ = {};
  }

  const Workload& workload_;
  const std::vector<Reference>& references_;
  Options options_;
  double time_limit_;
  Probe probe_;
  std::unique_ptr<Worker> worker_ = std::make_unique<Worker>(options_, &probe_);
  std::array<F1, 2> f1_;
  std::array<F1, 2> argmax_f1_;
  Rate window_;
  std::size_t next_point_ = kFirstPoint;
  bool timed_out_ = false;
};

std::vector<std::pair<Cell, Options>> configurations(bool with_diagrams) {
  std::vector<std::pair<Cell, Options>> list;
  const auto add = [&](const std::string& split, const std::string& reuse, const Options& options) {
    list.emplace_back(Cell{}, options).first.split = split;
    list.back().first.reuse = reuse;
  };
  for (const auto& [name, split] :
       {std::pair{"whole", Split::whole}, {"coarse", Split::coarse}, {"fine", Split::fine}}) {
    Options options{.split = split,
                    .oracle = BaseSolver::glpk,
                    .reuse = std::vector<Condition>{},
                    .cache_memory = kCacheMemory};
    add(name, "none", options);
    for (const Condition condition :
         {Condition::dominance, Condition::cone, Condition::dominated_cone, Condition::margin}) {
      options.reuse = {condition};
      add(name, std::string{to_string(condition)}, options);
    }
    if (with_diagrams && split != Split::fine)
      add(name, "diagram", {.split = split, .oracle = BaseSolver::diagram, .cache_memory = kCacheMemory});
    options.reuse = {Condition::dominance};
    for (const double epsilon : kEpsilons) {
      options.epsilon = epsilon;
      add(name, fmt::format("epsilon {}", epsilon), options);
    }
    if (split == Split::whole) add(name, "defaults", {.split = split});
  }
  add("auto", std::string{kForgetting}, {});
  add("auto", "defaults", {});
  return list;
}

/// Counts a solution once for each structure that it is optimal in, with the groups in their given order.
std::map<std::string, Points> redundancy(const Workload& workload, const std::vector<Reference>& references) {
  std::map<std::string, std::set<std::uint64_t>> seen;
  std::map<std::string, Points> curves;
  for (std::size_t i = 0, next_point = 1; i < workload.problems; ++i) {
    const detail::Instance& instance = workload.instance(i);
    if (const std::vector<int>& labels = references[i].labels; !labels.empty()) {
      seen["whole"].insert(detail::hash_of(labels, detail::whole_structure(instance)->hash()));
      detail::Subproblems components;
      detail::write_coarse_components(instance, instance.scores, components);
      const auto parts = components.all();
      const std::vector<detail::Structure> structures = *detail::divide(instance, parts);
      for (std::size_t k = 0; k < parts.size(); ++k) {
        for (int& group : parts[k].groups) group = labels[group];
        seen[std::string{parts[k].kind}].insert(detail::hash_of(parts[k].groups, structures[k].hash()));
      }
    }
    if (i + 1 < next_point && i + 1 < workload.problems) continue;
    next_point *= 2;
    for (const auto& [kind, solutions] : seen)
      curves[kind].push_back({static_cast<double>(i + 1), static_cast<double>(solutions.size())});
  }
  return curves;
}

Closing closing(const Workload& workload, const std::vector<Reference>& references) {
  const auto hardest = std::ranges::max_element(references, {}, &Reference::iterations);
  Closing closing;
  if (hardest->iterations == 0) return closing;
  closing.problem = hardest - references.begin() + 1;
  const detail::Instance& instance = workload.instance(closing.problem - 1);
  Worker worker{{}};
  worker.watch = [&](const Progress& now) {
    const auto iteration = static_cast<double>(closing.bound.size() + 1);
    closing.bound.push_back({iteration, now.bound});
    if (std::isfinite(now.score)) closing.best.push_back({iteration, now.score});
  };
  Result result;
  worker.solve(instance, result);
  return closing;
}

}  // namespace

Study compare(const Workload& workload, double seconds, bool with_diagrams, const ShowProgress& progress) {
  progress(workload.name + ": the optima");
  std::vector<Reference> references;
  const double own_seconds = seconds_of([&] { references = solve_references(workload); });
  Study study{workload.name,
              workload.problems,
              0,
              {},
              redundancy(workload, references),
              closing(workload, references)};
  study.argmax_infeasible = std::ranges::count_if(references, &Reference::argmax_infeasible);
  for (auto& [cell, options] : configurations(with_diagrams)) {
    progress(fmt::format("{}: {}, {}", workload.name, cell.split, cell.reuse));
    const bool has_own_search = options.oracle == BaseSolver::automatic;
    options.time_limit = has_own_search ? std::max(seconds, kTimesDefaults * own_seconds) : seconds;
    // The default options have just run in full, as the reference.
    if (options.split == Split::automatic && cell.reuse != kForgetting)
      options.time_limit = detail::kInfinity;
    CellRun{workload, references, options}.run(cell);
    study.cells.push_back(std::move(cell));
  }
  return study;
}

}  // namespace amortix::bench
