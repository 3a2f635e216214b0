// The baselines get their rows and classes ready-made, outside the timing. amortix is timed from
// its problems, with whatever structures it builds.
#include "bench/peers.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <nlohmann/json.hpp>

#include "bench/plain_glpk.h"
#include "model/argmax.h"

namespace amortix::bench {
namespace {

struct Run {
  Optima optima;
  double seconds = 0;
  std::int64_t solver_calls = 0;
};

Run run_amortix(const Workload& workload) {
  Solver solver;
  Optima optima = workload.solve(solver);
  const Statistics statistics = solver.statistics();
  return {std::move(optima), statistics.solve_seconds, statistics.solver_calls};
}

template <bool kArgmax, bool kGlpk>
Run run_baseline(const Workload& workload) {
  Run run;
  run.optima.reserve(workload.instances.size());
  std::vector<std::optional<PlainGlpk>> programs(workload.structures.size());
  std::vector<int> labels;
  const auto start = std::chrono::steady_clock::now();
  for (const auto& [index, scores] : workload.instances) {
    const detail::Structure& structure = workload.structures[index];
    if (kArgmax) {
      labels.resize(structure.layout.groups());
      const bool allowed = detail::argmax(structure.layout, scores, labels);
      if (!kGlpk || (allowed && structure.allows(labels))) {
        run.optima.push_back(detail::total_score(structure.layout, scores, labels));
        continue;
      }
    }
    if (!programs[index]) programs[index].emplace(structure);
    run.optima.push_back(programs[index]->maximise(scores).value_or(std::nan("")));
    ++run.solver_calls;
  }
  run.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return run;
}

struct Peer {
  const char* name;
  Run (*run)(const Workload&);
};

constexpr std::array kPeers{Peer{"amortix", run_amortix}, Peer{"warm GLPK", run_baseline<false, true>},
                            Peer{"argmax, then warm GLPK", run_baseline<true, true>},
                            Peer{"argmax alone (inexact)", run_baseline<true, false>}};

std::int64_t count_differing(const Optima& ours, const Optima& theirs) {
  std::int64_t count = 0;
  for (std::size_t i = 0; i < ours.size(); ++i) {
    const bool both_infeasible = std::isnan(ours[i]) && std::isnan(theirs[i]);
    const bool close = std::abs(ours[i] - theirs[i]) <= 1e-6 * std::max(1.0, std::abs(ours[i]));
    count += both_infeasible || close ? 0 : 1;
  }
  return count;
}

}  // namespace

Comparison compare_peers(const Workload& workload, int rounds,
                         const std::function<void(std::string_view)>& progress) {
  Comparison comparison{workload.name, workload.instances.size(), std::vector<PeerResult>(kPeers.size())};
  Optima ours;
  for (int round = 1; round <= rounds; ++round) {
    for (std::size_t p = 0; p < kPeers.size(); ++p) {
      PeerResult& result = comparison.peers[p];
      result.name = kPeers.at(p).name;
      progress(fmt::format("{}: round {} of {}, {}", workload.name, round, rounds, result.name));
      const Run run = kPeers.at(p).run(workload);
      if (p == 0) ours = run.optima;
      result.microseconds.push_back(1e6 * run.seconds / static_cast<double>(comparison.problems));
      std::ranges::sort(result.microseconds);
      result.solver_calls = run.solver_calls;
      result.differing = count_differing(ours, run.optima);
    }
  }
  return comparison;
}

std::string to_table(const Comparison& comparison) {
  std::string table =
      fmt::format("{}: {} problems\n  {:24}{:>12}{:>20}{:>12}{:>14}{:>13}\n", comparison.stream,
                  comparison.problems, "", "us/problem", "range", "x amortix", "solver calls", "other score");
  for (const PeerResult& peer : comparison.peers) {
    const std::string range =
        fmt::format("{:.2f} to {:.2f}", peer.microseconds.front(), peer.microseconds.back());
    table += fmt::format("  {:24}{:12.2f}{:>20}{:12.2f}{:14}{:13}\n", peer.name, peer.median(), range,
                         peer.median() / comparison.peers[0].median(), peer.solver_calls, peer.differing);
  }
  return table;
}

std::string to_json(const std::vector<Comparison>& comparisons) {
  using nlohmann::ordered_json;
  ordered_json streams = ordered_json::array();
  for (const Comparison& comparison : comparisons) {
    ordered_json peers = ordered_json::array();
    for (const PeerResult& peer : comparison.peers) {
      peers.push_back({{"name", peer.name},
                       {"median_microseconds", peer.median()},
                       {"microseconds", peer.microseconds},
                       {"solver_calls", peer.solver_calls},
                       {"differing", peer.differing}});
    }
    streams.push_back({{"stream", comparison.stream}, {"problems", comparison.problems}, {"peers", peers}});
  }
  return ordered_json{{"streams", streams}}.dump(2, ' ', false, ordered_json::error_handler_t::replace) +
         "\n";
}

}  // namespace amortix::bench
