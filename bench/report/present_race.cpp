#include <fmt/core.h>

#include <cmath>

#include "bench/report/plots.h"
#include "bench/report/present.h"
#include "bench/timing.h"

namespace amortix::bench {
namespace {

double median_of(const Peer& peer) {
  return peer.microseconds.empty() ? std::nan("") : median(peer.microseconds);
}

bool is_partial(const Peer& peer) { return peer.capped || peer.refused > 0; }

std::string race_plot(const Race& race) {
  std::vector<std::string> names;
  Bars bars;
  for (const Peer& peer : race.peers) {
    if (peer.microseconds.empty()) continue;
    names.push_back(peer.name);
    bars.values.push_back(median_of(peer));
    bars.capped.push_back(is_partial(peer));
  }
  return bar_plot("Speed against the peers", {"microseconds for one problem", Scale::logarithmic}, names,
                  {bars});
}

}  // namespace

void introduce_races(Report& report) {
  for (const char* line : {
           "The contenders run in turn, on one thread and from cold. Times are the median of the rounds.",
           "A star marks a peer that refused some problems, or was capped by time and got only the first "
           "ones.",
           "The ratios are to amortix on the whole stream, and to amortix from cold on the same problems.",
           "The last column counts the answers whose score is not amortix's.",
       }) {
    report.add_paragraph(line);
  }
}

void present(const Race& race, Report& report) {
  report.add_heading(race.stream);
  Table table{{"", "us/problem", "range", "x amortix", "x on the same", "answered", "refused", "solver calls",
               "differing"},
              1};
  for (const Peer& peer : race.peers) {
    auto& row = table.rows.emplace_back(
        std::vector{peer.name + (is_partial(peer) ? " *" : ""), figure(median_of(peer))});
    row.push_back(peer.microseconds.empty()
                      ? "-"
                      : figure(peer.microseconds.front()) + " to " + figure(peer.microseconds.back()));
    row.push_back(figure(median_of(peer) / median_of(race.peers[0])));
    row.push_back(figure(median_of(peer) / peer.amortix_microseconds));
    for (const std::int64_t count : {peer.answered, peer.refused, peer.solver_calls, peer.differing})
      row.push_back(figure(static_cast<double>(count)));
  }
  report.add_plots({race_plot(race)});
  report.add_table(fmt::format("Problems: {}", figure(static_cast<double>(race.problems))), table);
  if (race.warm_glpk_median_microseconds > 0)
    report.add_paragraph(
        fmt::format("One by one, amortix's 99.9th percentile is {} us, and warm GLPK's median {} us.",
                    figure(race.tail_microseconds), figure(race.warm_glpk_median_microseconds)));
  if (race.compiled) {
    const auto& [nodes, batch, single, calls] = *race.compiled;
    report.add_paragraph(
        fmt::format("With its saved diagram of {} nodes, amortix takes {} us in a batch and {} us one by "
                    "one, with {} solver calls.",
                    figure(static_cast<double>(nodes)), figure(batch), figure(single), calls));
  }
  for (const Peer& peer : race.peers) {
    if (!peer.note.empty()) report.add_paragraph(fmt::format("{}: {}", peer.name, peer.note));
  }
}

std::string speed_plot(const std::vector<Race>& races) {
  std::vector<std::string> streams(races.size());
  std::ranges::transform(races, streams.begin(), &Race::stream);
  std::vector<Bars> series;
  for (std::size_t p = 0; p < races[0].peers.size(); ++p) {
    Bars bars{races[0].peers[p].name, {}, {}};
    for (const Race& race : races) {
      bars.values.push_back(median_of(race.peers[p]));
      bars.capped.push_back(is_partial(race.peers[p]));
    }
    // Cold GLPK only repeats warm GLPK's story, and the floor is no answer.
    const bool telling = bars.name != "cold GLPK" && !bars.name.ends_with("(inexact)");
    if (telling && !std::ranges::all_of(bars.values, [](double value) { return std::isnan(value); }))
      series.push_back(std::move(bars));
  }
  return bar_plot("Time to a proven optimum (* on part of the stream)",
                  {"microseconds for one problem", Scale::logarithmic}, streams, series);
}

}  // namespace amortix::bench
