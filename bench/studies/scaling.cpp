#include "bench/studies/scaling.h"

#include <fmt/core.h>

#include <cmath>

#include "bench/report/plots.h"
#include "bench/timing.h"
#include "bench/workloads/rules.h"
#include "bench/workloads/scenarios.h"

namespace amortix::bench {
namespace {

constexpr std::size_t kProblems = 200;
constexpr std::array kScales{1, 10, 100, 1000};
constexpr std::size_t kScalesOfAStream = 4000;  // Every stream then has the same number of scores.

double mean_scores(const Workload& workload) {
  double total = 0;
  for (std::size_t i = 0; i < workload.problems; ++i) total += workload.instance(i).layout.variables();
  return total / static_cast<double>(workload.problems);
}

/// The median of the microseconds for a problem. `solver` is left as the last round has it.
double time_from_cold(const Workload& workload, int rounds, Solver& solver) {
  std::vector<double> times(rounds);
  for (double& time : times) {
    workload.solve(solver = Solver{}, workload.problems);
    time = 1e6 * solver.statistics().solve_seconds / static_cast<double>(workload.problems);
  }
  return median(times);
}

void measure_hardness(const RaceSettings& settings, const ShowProgress& progress, std::vector<Race>& races,
                      Report& report) {
  Table table{{"", "scores", "argmax infeasible, %", "us/problem", "warm GLPK", "x on the same",
               "solver calls", "differing"},
              1};
  std::vector<std::string> names;
  Bars ratios;
  for (const std::string& name : hard_scenarios()) {
    const Workload workload = scenario(name, kProblems);
    const auto& peers = races.emplace_back(race(workload, settings, progress)).peers;
    const Peer& glpk = *std::ranges::find(peers, kWarmGlpk, &Peer::name);
    const double time = glpk.microseconds.empty() ? std::nan("") : median(glpk.microseconds);
    Solver solver;
    workload.solve(solver, workload.problems);
    names.push_back(name);
    ratios.values.push_back(time / glpk.amortix_microseconds);
    ratios.capped.push_back(glpk.capped);
    table.rows.push_back({name + (glpk.capped ? " *" : ""), figure(mean_scores(workload)),
                          figure(100.0 * solver.statistics().changed / workload.problems),
                          figure(median(peers[0].microseconds)), figure(time), figure(ratios.values.back()),
                          std::to_string(peers[0].solver_calls), std::to_string(glpk.differing)});
  }
  report.add_plots({bar_plot("Harder and larger problems",
                             {"times faster than warm GLPK", Scale::logarithmic}, names, {ratios})});
  report.add_table("Harder and larger problems (*: GLPK was capped, and got only the first)", table);
}

void measure_growth(const RaceSettings& settings, const ShowProgress& progress, Report& report) {
  Table table{{"", "scores", "us/problem", "ns/score", "argmax infeasible, %", "solver calls"}, 1};
  std::vector<Line> lines;
  for (const auto& [name, make] : kFamilies) {
    Line& line = lines.emplace_back(Line{std::string{name}, {}});
    for (const int scale : kScales) {
      progress(fmt::format("{}, {} times as large", name, scale));
      const Workload workload = make({.scale = scale, .local = true}, kScalesOfAStream / scale);
      Solver solver;
      const double microseconds = time_from_cold(workload, settings.rounds, solver);
      const auto [scores, time] = line.points.emplace_back(std::array{mean_scores(workload), microseconds});
      const Statistics totals = solver.statistics();
      table.rows.push_back({line.name, figure(scores), figure(time), figure(1000 * time / scores),
                            figure(100.0 * totals.changed / workload.problems),
                            std::to_string(totals.solver_calls)});
    }
  }
  report.add_plots({line_plot("Local conflicts", {"scores of a problem", Scale::logarithmic},
                              {"microseconds", Scale::logarithmic}, lines)});
  report.add_table("Growth where conflicts stay local", table);
}

/// A rule's time should follow the listed tuples and the groundings whose body holds, and not all groundings.
void measure_transitivity(const RaceSettings& settings, const ShowProgress& progress, Report& report) {
  constexpr int kShortRun = 5, kPairsOfAStream = 400'000;
  Table table{{"", "items", "tuples", "bodies that hold", "groundings", "us/problem", "ns/(tuple + body)"},
              1};
  std::vector<Line> lines{{"chains of 5 items", {}}, {"one chain", {}}};
  for (Line& line : lines) {
    for (const int items : {10, 20, 30, 60, 100, 200, 300}) {
      progress(fmt::format("transitivity, {} items", items));
      const int run = &line == lines.data() ? kShortRun : items;
      const int chains = items / run, bodies = run * (run - 1) * (run - 2) / 6 * chains,
                tuples = items * (items - 1);
      Solver solver;
      const double time =
          time_from_cold(transitive_pairs(items, run, kPairsOfAStream / tuples), settings.rounds, solver);
      line.points.push_back({static_cast<double>(items), time});
      table.rows.push_back({line.name, figure(items), figure(tuples), figure(bodies),
                            figure(tuples * (items - 1)), figure(time),
                            figure(1000 * time / (tuples + bodies))});
    }
  }
  report.add_plots({line_plot("A transitivity rule", {"items", Scale::logarithmic},
                              {"microseconds", Scale::logarithmic}, lines)});
  report.add_table("A transitivity rule over all ordered pairs, which the argmax keeps", table);
}

}  // namespace

std::vector<Race> measure_scaling(const RaceSettings& settings, const ShowProgress& progress,
                                  Report& report) {
  std::vector<Race> races;
  measure_hardness(settings, progress, races, report);
  measure_growth(settings, progress, report);
  measure_transitivity(settings, progress, report);
  return races;
}

}  // namespace amortix::bench
