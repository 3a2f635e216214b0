// The peers get their rows and classes ready-made, outside the timing. amortix is timed from its
// problems, with whatever structures it builds.
#include "bench/peers/race.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "bench/peers/flat_stream.h"
#include "bench/peers/plain_glpk.h"
#include "bench/peers/python_peers.h"
#include "bench/timing.h"
#include "io/store/stored.h"
#include "model/argmax.h"

namespace amortix::bench {
namespace {

enum class Glpk { never, cold, warm };

template <bool kArgmaxFirst, Glpk kGlpk>
Round run_baseline(const FlatStream& stream, double seconds) {
  Round pass;
  pass.optima.reserve(stream.problems.size());
  std::vector<std::optional<PlainGlpk>> solvers(stream.programs.size());
  std::vector<int> labels;
  const auto start = std::chrono::steady_clock::now();
  const auto elapsed = [start] {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  for (const FlatStream::Problem& problem : stream.problems) {
    if (kArgmaxFirst) {
      const detail::Structure& structure = stream.structures[problem.program];
      labels.resize(structure.layout.groups());
      const std::optional<double> total = detail::argmax(structure.layout, problem.scores, labels);
      if (kGlpk == Glpk::never || (total && structure.allows(labels))) {
        pass.optima.emplace_back(total.value_or(kForbidden));
        continue;
      }
    }
    pass.seconds = elapsed();
    if (pass.seconds >= seconds) return pass;
    auto& solver = solvers[kGlpk == Glpk::warm ? problem.program : 0];
    if (!solver || kGlpk == Glpk::cold) solver.emplace(stream.programs[problem.program]);
    const std::optional<double> optimum = solver->maximise(problem.objective, seconds);
    if (!optimum) return pass;
    pass.optima.push_back(optimum);
    ++pass.solver_calls;
    pass.call_seconds.push_back(elapsed() - pass.seconds);
  }
  pass.seconds = elapsed();
  return pass;
}

/// Adds a round. `optima` are amortix's.
void record(const Round& pass, const FlatStream& stream, const std::vector<double>& optima, Peer& peer) {
  peer.answered = std::ranges::count_if(pass.optima, [](const auto& optimum) { return optimum.has_value(); });
  peer.refused = std::ssize(pass.optima) - peer.answered;
  peer.capped |= pass.optima.size() < optima.size() && (pass.note.empty() || !pass.optima.empty());
  peer.solver_calls = pass.solver_calls;
  peer.note = pass.optima.empty() && pass.note.empty() ? "no answer within the cap" : pass.note;
  std::int64_t differing = 0;
  for (std::size_t i = 0; i < pass.optima.size(); ++i) {
    const FlatStream::Problem& problem = stream.problems[i];
    if (pass.optima[i] && !same_optimum(optima[i], problem.sign * *pass.optima[i] + problem.offset))
      ++differing;
  }
  peer.differing = std::max(peer.differing, differing);
  if (peer.answered > 0) peer.microseconds.push_back(1e6 * pass.seconds / static_cast<double>(peer.answered));
  std::ranges::sort(peer.microseconds);
}

/// Times amortix on as many problems as each peer was given.
void time_prefixes(const Workload& workload, Race& race) {
  for (Peer& peer : race.peers) {
    const std::size_t given = peer.answered + peer.refused;
    if (given == 0) continue;
    std::vector<double> times = race.peers[0].microseconds;
    for (double& time : times) {
      if (given == workload.problems) break;
      Solver solver;
      workload.solve(solver, given);
      time = 1e6 * solver.statistics().solve_seconds / static_cast<double>(given);
    }
    peer.amortix_microseconds = median(times);
  }
}

double tail_of(const Workload& workload, int rounds) {
  std::vector<double> tails(rounds);
  for (double& tail : tails) {
    Solver solver;
    std::vector<double> times = workload.time_each(solver);
    std::ranges::sort(times);
    tail = 1e6 * times[times.size() * 999 / 1000];
  }
  return median(tails);
}

/// Times the stream from the cache that a cold run leaves, if that run compiled its only class.
std::optional<Race::Compiled> time_compiled(const Workload& workload, int rounds) {
  Solver cold;
  workload.solve(cold, workload.problems);
  const Statistics statistics = cold.statistics();
  if (statistics.caches.empty() || 2 * statistics.caches[0].diagram_queries < statistics.problems)
    return std::nullopt;
  const std::string saved = detail::encode_cache(detail::Access::workers(cold));

  Race::Compiled compiled{statistics.caches[0].nodes};
  const auto microseconds = [&](const std::function<void(Solver&)>& solve) {
    std::vector<double> times(rounds);
    for (double& time : times) {
      Solver solver;
      detail::Input input{"the saved cache", saved};
      detail::decode_cache(input, detail::Access::workers(solver));
      solve(solver);
      time = 1e6 * solver.statistics().solve_seconds / static_cast<double>(workload.problems);
      compiled.solver_calls += solver.statistics().solver_calls;
    }
    return median(times);
  };
  compiled.batch_microseconds =
      microseconds([&](Solver& solver) { workload.solve(solver, workload.problems); });
  compiled.single_microseconds = microseconds(workload.time_each);
  return compiled;
}

}  // namespace

Race race(const Workload& workload, const RaceSettings& settings, const ShowProgress& progress) {
  const FlatStream stream{workload};
  std::vector<double> optima;
  const auto run_amortix = [&] {
    Solver solver;
    optima = workload.solve(solver, workload.problems);
    Round pass{{}, solver.statistics().solve_seconds, solver.statistics().solver_calls};
    for (std::size_t i = 0; i < optima.size(); ++i)
      pass.optima.emplace_back(stream.problems[i].sign * (optima[i] - stream.problems[i].offset));
    return pass;
  };
  const double seconds = settings.seconds;
  std::vector<std::pair<std::string, std::function<Round()>>> runners{
      {"amortix", run_amortix},
      {"argmax alone (inexact)", [&] { return run_baseline<true, Glpk::never>(stream, seconds); }},
      {"argmax, then warm GLPK", [&] { return run_baseline<true, Glpk::warm>(stream, seconds); }},
      {std::string{kWarmGlpk}, [&] { return run_baseline<false, Glpk::warm>(stream, seconds); }},
      {"cold GLPK", [&] { return run_baseline<false, Glpk::cold>(stream, seconds); }}};
  std::optional<PythonPeers> python;
  if (!settings.python.empty()) {
    python.emplace(stream, settings.python);
    for (const char* name : {"HiGHS", "Gurobi", "CP-SAT"})
      runners.emplace_back(name, [&, name] { return python->run(name, seconds); });
  }

  Race race{workload.name, workload.problems, std::vector<Peer>(runners.size())};
  for (int round = 1; round <= settings.rounds; ++round) {
    for (std::size_t p = 0; p < runners.size(); ++p) {
      Peer& peer = race.peers[p];
      if (round > 1 && peer.microseconds.empty()) continue;
      peer.name = runners[p].first;
      progress(fmt::format("{}: round {} of {}, {}", workload.name, round, settings.rounds, peer.name));
      const Round pass = runners[p].second();
      record(pass, stream, optima, peer);
      if (peer.name == kWarmGlpk && !pass.call_seconds.empty())
        race.warm_glpk_median_microseconds = 1e6 * median(pass.call_seconds);
    }
  }
  time_prefixes(workload, race);
  race.tail_microseconds = tail_of(workload, settings.rounds);
  race.compiled = time_compiled(workload, settings.rounds);
  return race;
}

}  // namespace amortix::bench
