#include <fmt/core.h>

#include <cmath>

#include "bench/plots.h"
#include "bench/present.h"
#include "bench/timing.h"

namespace amortix::bench {
namespace {

double median_of(const Peer& peer) {
  return peer.microseconds.empty() ? std::nan("") : median(peer.microseconds);
}

std::string race_plot(const Race& race) {
  std::vector<std::string> names;
  Bars bars;
  for (const Peer& peer : race.peers) {
    if (peer.microseconds.empty()) continue;
    names.push_back(peer.name);
    bars.values.push_back(median_of(peer));
    bars.capped.push_back(peer.capped);
  }
  return bar_plot("Speed against the peers", {"microseconds for one problem", Scale::logarithmic}, names,
                  {bars});
}

}  // namespace

void introduce_races(Report& report) {
  report.add_paragraph(
      "The contenders run in turn, on one thread and from cold. Times are the median of the rounds, without "
      "parsing.");
  report.add_paragraph(
      "A star marks a peer that was capped by time, and so answered only the first problems.");
}

void present(const Race& race, Report& report) {
  report.add_heading(race.stream);
  Table table{{"", "us/problem", "range", "x amortix", "answered", "refused", "solver calls", "other score"},
              1};
  for (const Peer& peer : race.peers) {
    auto& row =
        table.rows.emplace_back(std::vector{peer.name + (peer.capped ? " *" : ""), figure(median_of(peer))});
    row.push_back(peer.microseconds.empty()
                      ? "-"
                      : figure(peer.microseconds.front()) + " to " + figure(peer.microseconds.back()));
    row.push_back(figure(median_of(peer) / median_of(race.peers[0])));
    for (const std::int64_t count : {peer.answered, peer.refused, peer.solver_calls, peer.differing})
      row.push_back(figure(static_cast<double>(count)));
  }
  report.add_plots({race_plot(race)});
  report.add_table(fmt::format("Problems: {}", figure(static_cast<double>(race.problems))), table);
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
      bars.capped.push_back(race.peers[p].capped);
    }
    // Cold GLPK only repeats warm GLPK's story, and the floor is no answer.
    const bool telling = bars.name != "cold GLPK" && !bars.name.ends_with("(inexact)");
    if (telling && !std::ranges::all_of(bars.values, [](double value) { return std::isnan(value); }))
      series.push_back(std::move(bars));
  }
  return bar_plot("Time to a proven optimum (* on the first problems only)",
                  {"microseconds for one problem", Scale::logarithmic}, streams, series);
}

}  // namespace amortix::bench
