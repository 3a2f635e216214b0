#include "bench/studies/caches.h"

#include <fmt/core.h>

#include <array>
#include <random>

#include "amortix/amortix.h"
#include "bench/timing.h"
#include "bench/workloads/generate.h"
#include "cache/cached_oracle.h"
#include "model/argmax.h"

namespace amortix::bench {
namespace {

using namespace detail;

constexpr int kGroups = 12;
constexpr int kLabels = 4;
constexpr int kEntriesPerSolution = 25;
constexpr int kLookups = 2000;
constexpr double kMebibyte = 1U << 20U;

/// Groups whose first label is ruled out, so that no argmax is feasible. It can be told to give no
/// answer, which keeps a cache as it is while lookups are timed.
class SecondLabels final : public Oracle {
 public:
  SecondLabels() { layout.add(kGroups, kLabels); }

  Outcome maximise(const Query& query, std::span<int> labels) override {
    if (silent) return {Status::unknown, By::oracle};
    for (int g = 0; g < kGroups; ++g) labels[g] = 1 + argmax(layout.of(query.scores, g).subspan(1));
    return {Status::optimal, By::oracle};
  }

  Layout layout;
  bool silent = false;
};

/// A cache with a given number of solutions, each the optimum of several noisy objectives.
class FilledCache {
 public:
  explicit FilledCache(int solutions) : solutions_{solutions} {
    std::vector<int> labels(kGroups);
    CachedOracle filler{base_.layout, base_, cache, ReusePolicy{{.reuse = {{Condition::cone}}}}};
    for (int i = 0; i < solutions * kEntriesPerSolution; ++i)
      filler.maximise({objective(i % solutions)}, labels);
    base_.silent = true;
  }

  /// Microseconds for a lookup of a new objective whose optimum is cached.
  double time(const std::vector<Condition>& conditions) {
    CachedOracle oracle{base_.layout, base_, cache, ReusePolicy{{.reuse = conditions}}};
    std::vector<std::vector<double>> queries(kLookups);
    for (auto& scores : queries) scores = objective(static_cast<int>(random_() % solutions_));
    std::vector<int> labels(kGroups);
    return 1e6 / kLookups * seconds_of([&] {
             for (const auto& scores : queries) oracle.maximise({scores}, labels);
           });
  }

  Cache cache;

 private:
  std::vector<double> objective(int solution) {
    std::vector<double> scores(base_.layout.variables());
    for (double& score : scores) score = std::uniform_real_distribution<>{}(random_);
    for (int g = 0; g < kGroups; ++g, solution /= kLabels - 1) {
      scores[base_.layout.variable(g, 0)] += 2;
      scores[base_.layout.variable(g, 1 + solution % (kLabels - 1))] += 1;
    }
    return scores;
  }

  int solutions_;
  SecondLabels base_;
  std::mt19937 random_{1};
};

/// Five rows of random weights over 30 items, and random gains.
std::pair<Model, std::vector<Model::Problem>> random_knapsacks(int count) {
  std::mt19937 random{1};
  const auto draw = [&] { return static_cast<double>(1 + random() % 100); };
  ModelBuilder builder;
  std::vector<amortix::Term> terms(30);
  for (std::size_t j = 0; j < terms.size(); ++j)
    terms[j].variable = builder.add_variable(fmt::format("x{}", j));
  for (int row = 0; row < 5; ++row) {
    for (amortix::Term& term : terms) term.coefficient = draw();
    builder.add_row(terms, {.upper = 700});
  }
  std::vector<Model::Problem> problems(count);
  for (Model::Problem& problem : problems) {
    for (const amortix::Term& term : terms) problem.set(term.variable, draw());
  }
  return {builder.build(), problems};
}

template <class Task>
std::string overhead_row(std::string_view name, const Task& task,
                         const std::vector<typename Task::Problem>& problems, Options options, int rounds) {
  std::array<std::vector<double>, 2> seconds;
  std::vector<double> ratios;
  std::vector<typename Task::Answer> answers;
  for (int round = 0; round < rounds; ++round) {
    for (const int reuse : {0, 1}) {
      options.reuse = reuse == 1 ? std::nullopt : std::optional{std::vector<Condition>{}};
      Solver solver{options};
      seconds.at(reuse).push_back(seconds_of([&] { solver.solve(task, problems, answers); }));
    }
    ratios.push_back(seconds[1].back() / seconds[0].back());
  }
  const double each = 1e6 / static_cast<double>(problems.size());
  return fmt::format("  {:34}{:12.2f}{:12.2f}{:8.2f}\n", name, each * median(seconds[0]),
                     each * median(seconds[1]), median(ratios));
}

}  // namespace

std::string measure_lookups(int rounds) {
  std::array caches{FilledCache{100}, FilledCache{10'000}};
  std::string table = "Microseconds for a lookup\n";
  for (const FilledCache& filled : caches) {
    table +=
        fmt::format("  {}: {} problems, {} solutions, {:.1f} MiB\n",
                    &filled == caches.data() ? "small" : "large", filled.cache.entries(),
                    filled.cache.solutions().size(), static_cast<double>(filled.cache.bytes()) / kMebibyte);
  }
  table += fmt::format("  {:34}{:>12}{:>12}{:>8}\n", "", "small", "large", "ratio");
  for (const Condition condition :
       {Condition::dominance, Condition::cone, Condition::dominated_cone, Condition::margin}) {
    std::array<std::vector<double>, 2> times;
    for (int round = 0; round < 2 * rounds; ++round)
      times.at(round % 2).push_back(caches.at(round % 2).time({condition}));
    table += fmt::format("  {:34}{:12.2f}{:12.2f}{:8.2f}\n", to_string(condition), median(times[0]),
                         median(times[1]), median(times[1]) / median(times[0]));
  }
  return table;
}

std::string measure_overhead(int rounds) {
  const EntityRelation task{news_schema()};
  std::vector<std::vector<std::string>> hidden;
  const auto sentences = generate_sentences(task, 5000, hidden);
  const std::vector few(sentences.begin(), sentences.begin() + 1000);
  const auto [model, objectives] = random_knapsacks(100);
  const auto glpk = [](Split split) { return Options{.split = split, .oracle = BaseSolver::glpk}; };
  std::string table = fmt::format("Microseconds for a problem with random scores\n  {:34}{:>12}{:>12}{:>8}\n",
                                  "", "reuse none", "reuse auto", "ratio");
  table += overhead_row("sentences, defaults", task, sentences, {}, rounds);
  table += overhead_row("sentences, coarse", task, few, {.split = Split::coarse}, rounds);
  table += overhead_row("sentences, whole over GLPK", task, few, glpk(Split::whole), rounds);
  table += overhead_row("sentences, coarse over GLPK", task, few, glpk(Split::coarse), rounds);
  table += overhead_row("knapsacks, defaults", model, objectives, {}, rounds);
  return table;
}

}  // namespace amortix::bench
