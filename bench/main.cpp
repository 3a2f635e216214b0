#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "apps/cli/program.h"
#include "apps/cli/progress.h"
#include "bench/caches.h"
#include "bench/peers.h"
#include "io/output.h"

namespace amortix::bench {
namespace {

constexpr int kGeneratedProblems = 10'000;

struct Request {
  std::vector<std::string> streams;
  std::optional<int> limit;
  int rounds = 5;
  std::string json;
};

void peers(const Request& request) {
  detail::Output table{"-"};
  std::vector<Comparison> comparisons;
  const auto compare = [&](const Workload& workload) {
    cli::Progress progress;
    comparisons.push_back(
        compare_peers(workload, request.rounds, [&](std::string_view text) { progress.show(text); }));
    progress.erase();
    table.write(to_table(comparisons.back()));
  };
  if (request.streams.empty()) compare(generated_workload(request.limit.value_or(kGeneratedProblems)));
  for (const std::string& stem : request.streams) {
    compare(read_workload(stem, request.limit.value_or(std::numeric_limits<int>::max())));
  }
  if (!request.json.empty()) detail::Output{request.json}.write(to_json(comparisons));
}

void define(CLI::App& app) {
  const auto request = std::make_shared<Request>();
  const CLI::Range positive{1, std::numeric_limits<int>::max(), ""};
  CLI::App& command = *app.add_subcommand("peers", "Time amortix beside GLPK and the argmax");
  command
      .add_option("streams", request->streams,
                  "The common stem of STEM.schema.json and STEM.jsonl[.gz]; none: a generated stream")
      ->type_name("STEM");
  command.add_option("--limit", request->limit, "Use the first N problems")->type_name("N")->check(positive);
  command.add_option("--rounds", request->rounds, "Report the median of N rounds (default: 5)")
      ->type_name("N")
      ->check(positive);
  command.add_option("--json", request->json, "Write the figures as JSON")->type_name("FILE");
  command.footer(
      "Examples:\n  amortix-bench peers\n  amortix-bench peers data/roles --limit 1000 --json figures.json");
  command.callback([request] { peers(*request); });

  CLI::App& caches =
      *app.add_subcommand("caches", "Time lookups as a cache grows, and reuse where it cannot pay");
  caches.add_option("--rounds", request->rounds, "Report the median of N rounds (default: 5)")
      ->type_name("N")
      ->check(positive);
  caches.callback([request] {
    detail::Output out{"-"};
    out.write(measure_lookups(request->rounds));
    out.write(measure_overhead(request->rounds));
  });
}

}  // namespace
}  // namespace amortix::bench

int main(int argc, char** argv) {
  return amortix::cli::run_program("amortix-bench", "Measures what amortix gains on a stream.",
                                   amortix::bench::define, argc, argv);
}
