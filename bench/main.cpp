#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "apps/cli/options.h"
#include "apps/cli/paths.h"
#include "apps/cli/progress.h"
#include "bench/report/present.h"
#include "bench/studies/caches.h"
#include "bench/studies/learn.h"
#include "bench/studies/scaling.h"
#include "io/corpora/read_corpus.h"
#include "io/json/schema_reader.h"
#include "io/text/output.h"

namespace amortix::bench {
namespace {

constexpr int kGeneratedProblems = 2000;

struct Request {
  std::vector<std::string> streams;
  std::optional<int> limit;
  std::string json;
  std::string html;
  std::string svg;
  bool diagrams = false;
  RaceSettings settings{.rounds = 5, .seconds = 3, .python = "python3"};
};

/// The files of a report. They are opened before the work, so that a bad path costs no time.
class ReportFiles {
 public:
  explicit ReportFiles(const Request& request) {
    cli::refuse_clashes({}, {request.json, request.html, request.svg});
    if (!request.json.empty()) json_.emplace(request.json);
    if (!request.html.empty()) html_.emplace(request.html);
  }

  void write(const std::string& json, const Report& report) {
    if (json_) json_->write(json);
    if (html_) html_->write(report.html());
  }

 private:
  std::optional<detail::Output> json_;
  std::optional<detail::Output> html_;
};

/// Measures each stream, prints its part of the report at once, and writes the files at the end.
template <class Measure>
auto run(const Request& request, Report& report, const Measure& measure) {
  std::vector<Workload> workloads;
  for (const std::string& stem : request.streams)
    workloads.push_back(read_workload(stem, request.limit.value_or(std::numeric_limits<int>::max())));
  if (workloads.empty()) workloads.push_back(generated_workload(request.limit.value_or(kGeneratedProblems)));
  ReportFiles files{request};

  cli::Progress progress;
  const ShowProgress show = [&](std::string_view text) { progress.show(text); };
  std::vector<decltype(measure(workloads[0], show))> results;
  for (const Workload& workload : workloads) {
    present(results.emplace_back(measure(workload, show)), report);
    progress.erase();
    detail::Output{"-"}.write(report.take_text());
  }
  files.write(to_json(results), report);
  return results;
}

void run_compare(const Request& request) {
  Report report{"Per-component and full-structure caches"};
  introduce_studies(report);
  run(request, report, [&](const Workload& workload, const ShowProgress& show) {
    return compare(workload, request.settings.seconds, request.diagrams, show);
  });
}

void run_peers(const Request& request) {
  Report report{"amortix and its peers"};
  introduce_races(report);
  const auto races = run(request, report, [&](const Workload& workload, const ShowProgress& show) {
    return race(workload, request.settings, show);
  });
  if (!request.svg.empty()) detail::Output{request.svg}.write(speed_plot(races));
}

void run_scaling(const Request& request) {
  ReportFiles files{request};
  Report report{"Harder and larger problems"};
  cli::Progress progress;
  const auto races = measure_scaling(
      {request.settings.rounds, 1, ""}, [&](std::string_view text) { progress.show(text); }, report);
  progress.erase();
  detail::Output{"-"}.write(report.take_text());
  files.write(to_json(races), report);
}

void add_report_files(CLI::App& command, Request& request) {
  command.add_option("--json", request.json, "Write the figures as JSON")->type_name("FILE");
  command.add_option("--html", request.html, "Write a report with plots")->type_name("FILE");
}

void add_learn(CLI::App& app) {
  struct LearnRequest : Request {
    std::string schema;
    detail::CorpusSettings corpora;
    TrainOptions options;
    double seconds = 120;
  };
  const auto request = std::make_shared<LearnRequest>();
  CLI::App& command =
      *app.add_subcommand("learn", "Train an SVM without reuse, with it, and under the defaults");
  cli::add_corpora(command, request->schema, request->corpora);
  cli::add_training_options(command, request->options);
  command.add_option("--seconds", request->seconds, "Stop each run after this time (default: 120)")
      ->type_name("S")
      ->check(CLI::Range{1e-3, 1e6, ""});
  add_report_files(command, *request);
  command.footer(
      "Example:\n  amortix-bench learn --schema relations.schema.json train.json --html report.html");
  command.callback([request] {
    std::vector<std::string> inputs = request->corpora.paths;
    inputs.push_back(request->schema);
    cli::refuse_clashes(inputs, {request->json, request->html});
    const detail::CorpusExamples corpus =
        detail::read_examples(detail::read_built_in_task(request->schema), request->corpora);
    ReportFiles files{*request};
    cli::Progress progress;
    const auto courses = learn(corpus, request->options, request->seconds,
                               [&](std::string_view text) { progress.show(text); });
    progress.erase();
    Report report{"Learning with amortized inference"};
    present(courses, report);
    detail::Output{"-"}.write(report.take_text());
    files.write(to_json(courses), report);
  });
}

CLI::App& add_command(CLI::App& app, const std::string& name, const char* purpose, Request& request) {
  CLI::App& command = *app.add_subcommand(name, purpose);
  command
      .add_option(
          "streams", request.streams,
          "The stem of STEM.schema.json|.rules and STEM.jsonl, or of STEM.lp|.mps and STEM.csv; none: a "
          "generated stream")
      ->type_name("STEM");
  cli::add_count(command, "--limit", request.limit, "Use the first N problems")
      ->check(CLI::Range{1, 100'000'000, ""});
  command
      .add_option("--seconds", request.settings.seconds,
                  "Cap each run at this time, except amortix's under its default options (default: 3)")
      ->type_name("S")
      ->check(CLI::Range{1e-3, 1e6, ""});
  add_report_files(command, request);
  command.footer(
      fmt::format("Examples:\n  amortix-bench {0} --html report.html\n  amortix-bench {0} data/roles --limit "
                  "1000 --json figures.json",
                  name));
  return command;
}

void define(CLI::App& app) {
  const auto request = std::make_shared<Request>();
  const auto add_rounds = [&](CLI::App& command) {
    cli::add_count(command, "--rounds", request->settings.rounds,
                   "Report the median of N rounds (default: 5)")
        ->check(CLI::Range{1, 1000, ""});
  };
  CLI::App& study = add_command(app, "compare", "Run every split under every reuse condition", *request);
  study.add_flag("--diagrams", request->diagrams,
                 "Also run whole problems and components on decision diagrams");
  study.callback([request] { run_compare(*request); });

  CLI::App& peers = add_command(app, "peers", "Time amortix beside other solvers and the argmax", *request);
  add_rounds(peers);
  peers
      .add_option("--python", request->settings.python,
                  "The Python that has highspy, gurobipy or ortools (default: python3; '' for none)")
      ->type_name("PROGRAM");
  peers.add_option("--svg", request->svg, "Write one plot of all streams")->type_name("FILE");
  peers.callback([request] { run_peers(*request); });

  add_learn(app);

  CLI::App& scaling =
      *app.add_subcommand("scaling", "Time generated problems that are harder, and ever larger");
  add_rounds(scaling);
  add_report_files(scaling, *request);
  scaling.callback([request] { run_scaling(*request); });

  CLI::App& caches =
      *app.add_subcommand("caches", "Time lookups as a cache grows, and reuse where it cannot pay");
  add_rounds(caches);
  caches.callback([request] {
    detail::Output out{"-"};
    out.write(measure_lookups(request->settings.rounds));
    out.write(measure_overhead(request->settings.rounds));
  });
}

}  // namespace
}  // namespace amortix::bench

int main(int argc, char** argv) {
  return amortix::cli::run_program("amortix-bench", "Measures what amortix gains on a stream.",
                                   amortix::bench::define, argc, argv);
}
