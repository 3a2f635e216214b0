#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "bench/report/plots.h"
#include "bench/report/present.h"

namespace amortix::bench {
namespace {

double each(const Phase& phase, double total) { return total / static_cast<double>(phase.problems); }
double calls_each(const Phase& phase) { return each(phase, static_cast<double>(phase.solver_calls)); }
double microseconds_each(const Phase& phase) { return each(phase, 1e6 * phase.seconds); }
std::string count(std::int64_t number) { return figure(static_cast<double>(number)); }

std::string percent(std::int64_t part, std::int64_t whole) {
  return whole == 0 ? "-"
                    : fmt::format("{:.1f}", 100.0 * static_cast<double>(part) / static_cast<double>(whole));
}

std::string percent(const Rate& rate) { return percent(rate.hits, rate.queries); }

std::vector<std::string> row_start(const Cell& cell) {
  return {cell.split, cell.reuse + (cell.capped ? " *" : "")};
}

Table work_table(const Study& study, Phase Cell::*which) {
  Table table{{"split", "reuse", "problems", "calls", "calls/problem", "no call %", "steps", "us/problem",
               "lookup", "solver", "rest", "MiB", "not optimum"},
              2};
  for (const Cell& cell : study.cells) {
    const Phase& phase = cell.*which;
    const auto microseconds = [&](double seconds) { return figure(each(phase, 1e6 * seconds)); };
    auto& row = table.rows.emplace_back(row_start(cell));
    row.insert(row.end(), {count(phase.problems), count(phase.solver_calls), figure(calls_each(phase)),
                           percent(phase.without_call, phase.problems), count(phase.subgradient_steps),
                           microseconds(phase.seconds), microseconds(phase.lookup_seconds),
                           microseconds(phase.solver_seconds),
                           microseconds(phase.seconds - phase.lookup_seconds - phase.solver_seconds),
                           fmt::format("{:.2f}", static_cast<double>(phase.cache_bytes) / (1U << 20U)),
                           count(phase.differing)});
  }
  return table;
}

Table hits_table(const Study& study, Phase Cell::*which) {
  Table table{{"split", "reuse", "by kind", "by condition", "all", "argmax infeasible"}, 4};
  std::set<std::string> scored;
  for (const Cell& cell : study.cells) {
    for (const auto& [kind, f1] : (cell.*which).f1) scored.insert(kind);
  }
  for (const std::string& kind : scored) table.header.push_back(kind + " F1 (argmax)");
  for (const Cell& cell : study.cells) {
    const Phase& phase = cell.*which;
    std::string kinds;
    std::string conditions;
    const auto append = [](std::string& list, const std::string& name, const std::string& share) {
      list += fmt::format("{}{} {}", list.empty() ? "" : ", ", name, share);
    };
    for (const auto& [kind, rate] : phase.kinds) append(kinds, kind, percent(rate));
    for (const auto& [condition, rate] : phase.conditions) {
      if (rate.hits > 0) append(conditions, condition, percent(rate.hits, phase.all.queries));
    }
    auto& row = table.rows.emplace_back(row_start(cell));
    row.insert(row.end(), {kinds, conditions, percent(phase.all), percent(phase.argmax_infeasible)});
    for (const std::string& kind : scored)
      row.push_back(phase.f1.contains(kind)
                        ? fmt::format("{:.1f} ({:.1f})", phase.f1.at(kind), phase.argmax_f1.at(kind))
                        : "-");
  }
  return table;
}

/// A bar for each split under each kind of reuse.
std::string cell_plot(const Study& study, const std::string& title, const Axis& axis,
                      double (*value_of)(const Phase&)) {
  std::vector<std::string> categories;
  std::vector<Bars> series;
  for (const Cell& cell : study.cells) {
    if (std::ranges::find(categories, cell.reuse) == categories.end()) categories.push_back(cell.reuse);
  }
  for (const Cell& cell : study.cells) {
    if (series.empty() || series.back().name != cell.split) {
      series.push_back({cell.split, std::vector<double>(categories.size(), std::nan("")),
                        std::vector<bool>(categories.size())});
    }
    const auto c = std::ranges::find(categories, cell.reuse) - categories.begin();
    series.back().values[c] = value_of(cell.cold);
    series.back().capped[c] = cell.capped;
  }
  return bar_plot(title, axis, categories, series);
}

/// For amortix's own search, the mean time of the problems since the last point.
std::vector<Line> times_by_position(const Study& study) {
  std::vector<Line> lines;
  for (const Cell& cell : study.cells) {
    if (cell.split != "auto" && cell.reuse != "defaults") continue;
    Points points;
    for (std::array last{0.0, 0.0}; const auto& point : cell.spent) {
      points.push_back({point[0], 1e6 * (point[1] - last[1]) / (point[0] - last[0])});
      last = point;
    }
    lines.push_back({fmt::format("{}, {}{}", cell.split, cell.reuse, cell.capped ? " *" : ""), points});
  }
  return lines;
}

std::vector<std::string> plots(const Study& study) {
  std::vector<Line> hit_rates;
  for (const Cell& cell : study.cells) {
    if (cell.reuse == "dominated-cone")
      hit_rates.push_back({cell.split + (cell.capped ? " *" : ""), cell.hit_rates});
  }
  std::vector<Line> distinct;
  for (const auto& [kind, points] : study.redundancy)
    distinct.insert(kind == "whole" ? distinct.begin() : distinct.end(), {kind, points});
  distinct.push_back({"one for each problem",
                      {{1, 1}, {static_cast<double>(study.problems), static_cast<double>(study.problems)}}});
  const Axis seen{"problems seen", Scale::logarithmic};
  return {
      line_plot("What the earlier problems have saved", seen,
                {"microseconds for one problem", Scale::logarithmic}, times_by_position(study)),
      cell_plot(study, "Solver calls, by condition and split", {"calls for one problem, from cold"},
                calls_each),
      cell_plot(study, "Wall clock", {"microseconds for one problem, from cold", Scale::logarithmic},
                microseconds_each),
      line_plot("Hit rate as the caches grow, under dominated-cone", seen, {"hits since the last point, %"},
                hit_rates),
      line_plot("Redundancy of whole structures and of components", seen,
                {"distinct solutions", Scale::logarithmic}, distinct),
      line_plot(fmt::format("The bound closes on problem {}, the engine's hardest", study.closing.problem),
                {"iterations of the engine"}, {"score"},
                {{"dual bound", study.closing.bound}, {"best answer", study.closing.best}})};
}

}  // namespace

void introduce_studies(Report& report) {
  for (const char* line : {
           "Each split runs under each condition with GLPK as every component's solver.",
           "The defaults use amortix's own search, with whole problems or its own split. "
           "Forgetting is the same with a new solver for each problem.",
           "Cold is a whole run. Warm is its second half, after the first half has filled the caches.",
           "An epsilon is approximate reuse on top of dominance. A margin costs a second call on each miss.",
           "Where a split leaves a gap, the whole problem is one more query.",
           "Lookup, solver and rest (rows, classes and the engine) are the parts of a problem's "
           "microseconds.",
           "A star marks a run capped by time, which saw fewer problems. To compare it, lower --limit.",
       }) {
    report.add_paragraph(line);
  }
}

void present(const Study& study, Report& report) {
  report.add_heading(study.stream);
  std::string distinct;
  for (const auto& [kind, points] : study.redundancy)
    distinct += fmt::format("{}{} {}", distinct.empty() ? "" : "; ", kind, figure(points.back()[1]));
  report.add_paragraph(fmt::format("Problems: {}. Argmax infeasible: {}. Distinct solutions: {}.",
                                   figure(static_cast<double>(study.problems)),
                                   figure(static_cast<double>(study.argmax_infeasible)),
                                   distinct.empty() ? "none" : distinct));
  report.add_plots(plots(study));
  for (const auto& [name, phase] : {std::pair{"Cold", &Cell::cold}, {"Warm", &Cell::warm}}) {
    report.add_table(fmt::format("{}: solver calls, time and memory", name), work_table(study, phase));
    report.add_table(fmt::format("{}: hits, in percent of the queries", name), hits_table(study, phase));
  }
}

}  // namespace amortix::bench
