#include "bench/studies/scaling.h"

#include <fmt/core.h>

#include <cmath>

#include "bench/report/plots.h"
#include "bench/timing.h"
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
  Table table{{"", "scores", "us/problem", "ns/score", "solver calls"}, 1};
  std::vector<Line> lines;
  for (const auto& [name, make] : kFamilies) {
    Line& line = lines.emplace_back(Line{std::string{name}, {}});
    for (const int scale : kScales) {
      progress(fmt::format("{}, {} times as large", name, scale));
      const Workload workload = make({.scale = scale, .local = true}, kScalesOfAStream / scale);
      std::vector<double> times(settings.rounds);
      Solver solver;
      for (double& time : times) {
        workload.solve(solver = Solver{}, workload.problems);
        time = 1e6 * solver.statistics().solve_seconds / static_cast<double>(workload.problems);
      }
      const auto [scores, time] = line.points.emplace_back(std::array{mean_scores(workload), median(times)});
      table.rows.push_back({line.name, figure(scores), figure(time), figure(1000 * time / scores),
                            std::to_string(solver.statistics().solver_calls)});
    }
  }
  report.add_plots({line_plot("Local conflicts", {"scores of a problem", Scale::logarithmic},
                              {"microseconds", Scale::logarithmic}, lines)});
  report.add_table("Growth where conflicts stay local", table);
}

}  // namespace

std::vector<Race> measure_scaling(const RaceSettings& settings, const ShowProgress& progress,
                                  Report& report) {
  std::vector<Race> races;
  measure_hardness(settings, progress, races, report);
  measure_growth(settings, progress, report);
  return races;
}

}  // namespace amortix::bench
