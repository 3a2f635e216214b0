#include "solver/worker.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "amortix/error.h"
#include "model/argmax.h"
#include "model/status.h"
#include "search/marginal_map.h"
#include "search/ranking.h"
#include "search/strategy.h"
#include "solver/conflict.h"
#include "solver/margins.h"

namespace amortix::detail {
namespace {

double user_score(const Instance& instance, double total) {
  return instance.user_score(instance.scale() == 1 ? total : total / instance.scale());
}

/// `value` and `bound` are totals of the query's scores.
bool is_within_gap(const Instance& instance, double gap, double value, double bound) {
  const double limit = user_score(instance, bound);
  return std::abs(limit - user_score(instance, value)) <= gap * std::abs(limit);
}

}  // namespace

const Options& validated(const Options& options) {
  if (!(options.time_limit >= 0)) throw Error{"the time limit must be a number of seconds, 0 or more"};
  if (!(options.epsilon >= 0 && options.epsilon < kInfinity))
    throw Error{"epsilon must be a finite number, 0 or more"};
  if (!(options.gap >= 0 && options.gap < kInfinity))
    throw Error{"the gap must be a finite number, 0 or more"};
  if (!(options.estimate >= 0 && options.estimate < kInfinity))
    throw Error{"the estimate's standard error must be a finite number, 0 or more"};
  return options;
}

Worker::Worker(const Options& options, Probe* probe, int index, SharedDiagrams* shared)
    : options_{validated(options)},
      index_{index},
      classes_{options, probe, shared},
      search_{options_, classes_} {}

Worker::~Worker() = default;

Deadline Worker::deadline_for(const Instance& instance) const {
  const double bytes =
      options_.memory_limit
          ? static_cast<double>(*options_.memory_limit)
          : std::max(kLeastMemoryOfProblem, kMemoryPerScore * static_cast<double>(instance.scores.size()));
  const double limit = is_halted != nullptr && *is_halted ? 0 : options_.time_limit;
  const double seconds = shared_time_ != nullptr ? shared_time_->seconds_left_of(limit) : limit;
  return Deadline{seconds, &options_.stop, bytes * options_.threads};
}

/// The rows do not tell whether a user's component allows the labels, so those are then of no use.
void Worker::start_from(Labels labels, const Instance& instance, Query& query) {
  const auto is_label = [&, g = 0](int label) mutable {
    return label >= 0 && label < instance.layout.size(g++);
  };
  if (std::ssize(labels) == instance.layout.groups() && !instance.plan.user_components &&
      std::ranges::all_of(labels, is_label) &&
      total_score(instance.layout, query.scores, labels) != kForbidden &&
      RowSink{}.separate(instance, labels))
    query.incumbent = labels;
}

void Worker::solve(ProblemRef problem, Result& answer) {
  const Instance& instance = load(problem);
  problem.preset.unpack(instance, solve(instance, answer), answer);
}

Explanation Worker::explain(ProblemRef problem, bool feasible, Labels labels) {
  return detail::explain(load(problem), feasible, labels, Deadline{options_.time_limit, &options_.stop});
}

std::optional<std::vector<std::string>> Worker::conflict(ProblemRef problem) const {
  return find_conflict(problem, Deadline{options_.time_limit, &options_.stop});
}

sum::Marginaliser& Worker::marginaliser() {
  if (!marginaliser_)
    marginaliser_ =
        std::make_unique<sum::Marginaliser>(classes_, options_.cache_memory.value_or(kDefaultCacheMemory));
  return *marginaliser_;
}

bool Worker::sums_want_lanes() const { return marginaliser_ && marginaliser_->wants_lanes(); }

void Worker::sum_in_lanes(std::span<const Query> queries) {
  std::array<Objective, kLanes> objectives;
  std::ranges::transform(queries, objectives.begin(), &Query::scores);
  marginaliser().sum_lanes(instances_[0],
                           {objectives.data(), queries.size() < kFewestLanes ? 0 : queries.size()},
                           deadline_for(instances_[0]));
}

std::optional<sum::Total> Worker::sum(const Instance& instance, Objective scores, sum::Request request) {
  request.estimate = options_.estimate;
  if (request.samples.empty()) request.seed = options_.seed;
  const Deadline deadline = deadline_for(instance);
  std::optional<std::vector<int>> optimum;
  const auto find_optimum = [&]() -> Labels {
    if (optimum) return *optimum;
    const Deadline share{deadline.seconds_left() / 4, &options_.stop, deadline.most_bytes()};
    const Status status = search_
                              .maximise(instance, {.scores = scores, .deadline = &share},
                                        optimum.emplace(instance.layout.groups()))
                              .status;
    if (status != Status::optimal && status != Status::bounded) optimum->clear();
    return *optimum;
  };
  if (instance.scale() == 1) request.find_optimum = std::cref(find_optimum);
  const std::optional<sum::Total> total = marginaliser().sum(instance, scores, request, deadline);
  classes_.trim();
  totals_.null_marginals += total ? 0 : 1;
  return total;
}

Labels Worker::solve_marginal(const Instance& instance, std::span<const std::string> maximised,
                              Result& result) {
  const std::vector<char> is_maximised = instance.preset->groups_named(instance, maximised);
  const SharedTime shared{*this};
  const Deadline deadline = deadline_for(instance);
  std::vector<int> labels(instance.layout.groups());
  const std::optional<double> total = find_marginal_map(instance, is_maximised, deadline, labels);
  if (!total || *total == kForbidden) {
    stopped_ = deadline.stopped();
    result = {.status = total ? Status::infeasible : Status::unknown, .by = By::diagram};
    if (!total) result.bound = instance.user_score(kInfinity);
    tally(instance, {result.status, result.by}, true);
    return {};
  }
  std::vector<double> scores(instance.scores.begin(), instance.scores.end());
  for (int g = 0; g < instance.decisions; ++g) {
    for (int label = 0; label < instance.layout.size(g) && is_maximised[g] != 0; ++label) {
      if (label != labels[g]) scores[instance.layout.variable(g, label)] = kForbidden;
    }
  }
  derive(instance, labels);
  const Labels completed = solve(instance, {.scores = scores, .incumbent = labels}, result);
  if (result.feasible()) result.score = result.bound = instance.user_score(*total);
  return completed;
}

bool Worker::write_margins(const Instance& instance, Labels optimum, std::vector<double>& margins) {
  return detail::write_margins(instance, optimum, search_, marginaliser(), deadline_for(instance), margins);
}

void Worker::expect_rankable(int count) const {
  if (count < 1 || count > kMostRanked)
    throw Error{fmt::format("the number of best answers must be from 1 to {}", kMostRanked)};
  if (options_.epsilon > 0)
    throw Error{"the best answers are exact, so they cannot be combined with epsilon"};
  if (options_.gap > 0) throw Error{"the best answers are exact, so they cannot be combined with a gap"};
}

void Worker::solve_best(const Instance& instance, int count,
                        const std::function<void(const Result&, Labels)>& give) {
  expect_rankable(count);
  if (count > 1 && !can_fix(instance))
    throw Error{"the best answers need to fix variables, which Fixing::never rules out"};
  const Deadline deadline = deadline_for(instance);
  Query query{.scores = instance.scores, .deadline = &deadline};
  Result best;
  solve_first(instance, query, best);
  if (best.status != Status::optimal || count == 1) {
    give(best, best.feasible() ? Labels{labels_} : Labels{});
  } else if (std::optional<Labellings> listed = search_.rank(query, count)) {
    // Among ties, the list may begin with another labelling than the first answer.
    std::erase_if(*listed, [this](Labels labels) { return std::ranges::equal(labels, labels_); });
    listed->resize(std::min<std::size_t>(listed->size(), count - 1));
    give(best, labels_);
    for (const Labels labels : *listed) {
      write_result(instance, query.scores, {Status::optimal, best.by}, labels, best);
      give(best, labels);
    }
  } else {
    rank(instance, query, best, count, give);
  }
  stopped_ = deadline.stopped();
}

bool Worker::can_join_lanes(std::size_t lane) const {
  const Instance& instance = instances_[lane];
  return instance.preset == instances_[0].preset && instance.variant == instances_[0].variant &&
         compiles_model(instance.plan, options_) && instance.scale() == 1;
}

std::shared_ptr<const Lanes> Worker::solve_in_lanes(std::span<const Query> queries) {
  if (on_answer != nullptr || Deadline{options_.time_limit, &options_.stop}.passed()) return nullptr;
  std::array<Objective, kLanes> objectives;
  std::ranges::transform(queries, objectives.begin(), &Query::scores);
  return classes_.solve_in_lanes(instances_[0], {objectives.data(), queries.size()});
}

Labels Worker::take_from_lane(const Lanes& lanes, std::size_t lane, Objective scores, Result& result) {
  const Outcome outcome{Status::optimal, By::diagram};
  ++classes_.forecast().problem;
  stopped_ = false;
  tally(instances_[lane], outcome, true);
  write_result(instances_[lane], scores, outcome, lanes.labels(lane), result);
  return lanes.labels(lane);
}

inline void Worker::tally(const Instance& instance, const Outcome& outcome, bool changed) {
  ++totals_.problems;
  totals_.changed += changed ? 1 : 0;
  ++by_status_.at(static_cast<int>(outcome.status));
  ++by_method_.at(static_cast<int>(outcome.by));
  wants_lanes_ = outcome.by == By::diagram && changed && instance.plan.one_class;
}

/// Solves a new problem, and counts it. Scores that have to be scaled are replaced in `query`.
void Worker::solve_first(const Instance& instance, Query& query, Result& result) {
  if (const double scale = instance.scale(); scale != 1) {
    scaled_.resize(query.scores.size());
    std::ranges::transform(query.scores, scaled_.begin(), [scale](double score) { return scale * score; });
    query.scores = scaled_;
  }
  labels_ = room_for(instance.layout.groups(), room_);
  ++classes_.forecast().problem;
  if (on_answer != nullptr) [[unlikely]] {
    watch_start_ = Clock::now();
    announced_ = -kInfinity;
  }
  const Outcome outcome = query.gap > 0                   ? search_to_gap(instance, query)
                          : watch || on_answer != nullptr ? search_watched(instance, query)
                                                          : search_.maximise(instance, query, labels_);
  if (outcome.status == Status::unknown && query.deadline->lacks_memory()) [[unlikely]]
    throw Error{fmt::format("the search outgrew {:.0f} MiB before it had any answer; raise the memory limit",
                            query.deadline->most_bytes() / (1U << 20U))};
  tally(instance, outcome, search_.changed());
  write_result(instance, query.scores, outcome, labels_, result, search_.known_score());
  if (on_answer != nullptr && result.feasible()) [[unlikely]]
    announce({problem_index, 0, result.score, result.bound}, instance.sign * result.score);
}

/// `value` is the score, or minus a cost. A total that is better only by its rounding is no news.
void Worker::announce(Progress progress, double value) {
  constexpr double kRoundingOfTotal = 1e-12;
  if (!(value - kRoundingOfTotal * std::abs(value) > announced_)) return;
  announced_ = value;
  progress.seconds = std::chrono::duration<double>(Clock::now() - watch_start_).count();
  if (!*is_halted && (*on_answer)(progress)) *is_halted = true;
}

/// The watch ends the search early. But a stage may show an answer or a bound that it cannot hand over when
/// it is cut short, and the search then goes on to a proof.
Outcome Worker::search_to_gap(const Instance& instance, Query query) {
  const Outcome outcome = search_watched(instance, query);
  if ((is_halted != nullptr && *is_halted) || !query.deadline->reopen() || is_proven(outcome.status))
    return outcome;
  const auto total = [&](Labels labels) { return total_score(instance.layout, query.scores, labels); };
  if (outcome.feasible() &&
      is_within_gap(instance, query.gap, total(labels_), total(search_.argmax()) + outcome.bound))
    return outcome;
  const std::vector<int> best(labels_.begin(), outcome.feasible() ? labels_.end() : labels_.begin());
  query.incumbent = best;
  query.gap = 0;
  return search_watched(instance, query);
}

Outcome Worker::search_watched(const Instance& instance, Query query) {
  std::optional<Clock::time_point> start;
  double top = 0, least_bound = 0, best_value = -kInfinity;
  const auto show = [&](double bound, double value) {
    if (!start) {
      start = Clock::now();
      top = total_score(instance.layout, query.scores, search_.argmax());
    }
    best_value = std::max(best_value, value);
    least_bound = std::max(std::min(least_bound, bound), best_value);
    if (query.gap > 0 && is_within_gap(instance, query.gap, top + best_value, top + least_bound))
      query.deadline->end();
    if (!watch && on_answer == nullptr) return;
    const Progress progress{problem_index, std::chrono::duration<double>(Clock::now() - *start).count(),
                            user_score(instance, top + best_value), user_score(instance, top + least_bound)};
    if (watch) watch(progress);
    if (on_answer != nullptr && best_value > -kInfinity) announce(progress, instance.sign * progress.score);
    if (is_halted != nullptr && *is_halted) query.deadline->end();
  };
  const Watch own = std::cref(show);
  query.watch = &own;
  return search_.maximise(instance, query, labels_);
}

/// Goes on from the optimum, which is in `labels_` and whose result is `best`.
void Worker::rank(const Instance& instance, Query query, Result best, int count,
                  const std::function<void(const Result&, Labels)>& give) {
  std::vector<double> scores;
  instance.layout.expand(query.scores, scores);
  Ranking ranking{instance.layout, scores, instance.decisions};
  ranking.next_open();
  ranking.record(labels_);
  if (search_.changed() && !instance.plan.user_components) {
    Relaxation& root =
        search_.multipliers_for({.scores = scores, .incumbent = labels_, .deadline = query.deadline});
    ranking.tighten(root.adjusted_scores(), -root.bound());
  }
  Outcome outcome{best.status, best.by};
  for (int given = 0; given < count; ++given) {
    while (const auto banned = ranking.next_open()) {
      query.scores = *banned;
      if (!query.deadline->passed()) outcome = search_.maximise(instance, query, labels_);
      if (query.deadline->passed() || !is_proven(outcome.status))
        return give({.bound = best.bound, .by = outcome.by}, {});
      if (outcome.status == Status::optimal) ranking.record(labels_);
    }
    const auto labels = ranking.next_best();
    if (!labels) return;
    write_result(instance, scores, {Status::optimal, best.by}, *labels, best);
    give(best, *labels);
  }
}

void Worker::write_result(const Instance& instance, Objective scores, const Outcome& outcome, Labels labels,
                          Result& result, std::optional<double> known_score) const {
  result = {.status = outcome.status, .by = outcome.by};
  if (result.status == Status::infeasible) return;
  const double score = known_score         ? *known_score
                       : result.feasible() ? total_score(instance.layout, scores, labels)
                                           : -kInfinity;
  result.bound = user_score(
      instance,
      result.status == Status::optimal
          ? score
          : std::max(score, total_score(instance.layout, scores, search_.argmax()) + outcome.bound));
  if (!result.feasible()) return;
  result.score = user_score(instance, score);
  if (!std::isfinite(result.score)) throw Error{"the total score overflows a double"};
}

Statistics Worker::statistics() const {
  Statistics statistics = totals_;
  statistics.solve_seconds = std::chrono::duration<double>(elapsed_).count();
  for (std::size_t s = 0; s < by_status_.size(); ++s)
    statistics.status[static_cast<Status>(s)] = by_status_.at(s);
  for (std::size_t m = 0; m < by_method_.size(); ++m) statistics.by[static_cast<By>(m)] = by_method_.at(m);
  search_.report(statistics);
  classes_.report(statistics);
  return statistics;
}

}  // namespace amortix::detail
