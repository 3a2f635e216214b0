#include "apps/cli/learning.h"

#include <fmt/core.h>

#include <cmath>
#include <optional>
#include <stdexcept>

#include "apps/cli/interrupt.h"
#include "apps/cli/paths.h"
#include "io/corpora/read_corpus.h"
#include "io/json/schema_reader.h"
#include "io/json/writer.h"
#include "io/text/output.h"
#include "learn/evaluation.h"

namespace amortix::cli {
namespace {

constexpr std::size_t kMostWarnings = 100;

void warn(const detail::CorpusExamples& corpus) {
  const std::size_t count = corpus.warnings.size();
  if (count == 0) return;
  fmt::print(stderr, "amortix: warning: {} of {} examples {} the schema; training goes on\n", count,
             corpus.examples.size(), count == 1 ? "breaks" : "break");
  for (std::size_t i = 0; i < std::min(count, kMostWarnings); ++i)
    fmt::print(stderr, "  {}\n", corpus.warnings[i]);
  if (count > kMostWarnings) fmt::print(stderr, "  and {} more\n", count - kMostWarnings);
}

std::string describe(const Pass& pass) {
  const std::string state = std::isnan(pass.dual)
                                ? fmt::format("{} mistakes", pass.mistakes)
                                : fmt::format("gap {:.3g}{}, primal {:.6g}, dual {:.6g}", pass.gap,
                                              pass.estimated ? " (estimated)" : "", pass.primal, pass.dual);
  return fmt::format("pass {}: {}, {} solver calls, {:.1f} s", pass.number, state, pass.solver_calls,
                     pass.seconds);
}

std::string table_of(const std::string& kind, const detail::Tallies& tallies) {
  std::string table = fmt::format("{:24}{:>10}{:>8}{:>8}{:>8}{:>11}\n", kind, "precision", "recall", "F1",
                                  "gold", "predicted");
  const auto add = [&](std::string_view name, const detail::Tally& tally) {
    table += fmt::format("  {:22}{:10.2f}{:8.2f}{:8.2f}{:8}{:11}\n", name, tally.precision(), tally.recall(),
                         tally.f1(), tally.gold, tally.predicted);
  };
  for (const auto& [label, tally] : tallies.labels) add(detail::json_string(label), tally);
  add("micro", tallies.micro);
  return table;
}

}  // namespace

void train(const TrainRequest& request) {
  std::vector<std::string> inputs = request.corpora.paths;
  inputs.push_back(request.schema);
  refuse_clashes(inputs, {request.output, request.statistics});
  expect_replaceable(request.output);
  const detail::CorpusExamples corpus =
      detail::read_examples(detail::read_built_in_task(request.schema), request.corpora);
  std::optional<detail::Output> statistics;
  if (!request.statistics.empty()) statistics.emplace(request.statistics);

  const Interrupt interrupt;
  warn(corpus);
  TrainOptions options = request.options;
  options.inference.stop = Interrupt::happened;
  if (!request.quiet) options.on_pass = [](const Pass& pass) { fmt::print(stderr, "{}\n", describe(pass)); };
  const Training training = amortix::train(corpus.examples, options);
  training.weights.save(request.output);
  if (statistics) statistics->write(to_json(training) + "\n");

  if (training.converged) return;
  const std::string state = fmt::format("{} has the weights after pass {}, which have not converged",
                                        request.output, training.last.number);
  if (Interrupt::happened()) throw std::runtime_error{"interrupted; " + state};
  const bool timed_out = training.last.unproven > 0 ||
                         (options.inference.time_limit < INFINITY && options.learner != Learner::svm);
  if (timed_out || options.learner == Learner::svm)
    fmt::print(stderr, "amortix: warning: {}; raise {}\n", state, timed_out ? "--time-limit" : "--passes");
}

void predict(const PredictRequest& request) {
  const auto with_stem = [&](const char* ending) {
    return request.stream.empty() ? "" : request.stream + ending;
  };
  refuse_clashes({request.weights, request.corpus},
                 {request.output, with_stem(".schema.json"), with_stem(".jsonl")});
  const detail::Labeller labeller = detail::read_labeller(request.weights);
  Solver solver{request.options};
  std::optional<detail::Output> stream;
  std::function<void(std::size_t, const detail::CorpusProblem&, const detail::ItemScores&)> write;
  if (!request.stream.empty()) {
    detail::Output{with_stem(".schema.json")}.write(
        std::visit([](const auto& task) { return to_json(task.schema()); }, labeller.task));
    stream.emplace(with_stem(".jsonl"));
    write = [&](std::size_t index, const auto& problem, const auto& scores) {
      stream->write(detail::stream_line(labeller.task, index + 1, problem, scores));
    };
  }
  const auto corpus =
      detail::read_corpus(labeller.task, request.corpus, detail::Gold::ignored, labeller.column);
  const std::string text = labeller.predict(*corpus, solver, write);
  detail::Output{request.output}.write(text);
}

void print_schema(const SchemaRequest& request) {
  refuse_clashes(request.corpora.paths, {request.output});
  const detail::BuiltInTask task = detail::read_task_of(request.corpora, request.kind);
  detail::Output{request.output}.write(
      std::visit([](const auto& own) { return to_json(own.schema()); }, task));
}

void evaluate(const EvaluateRequest& request) {
  refuse_clashes({request.schema, request.gold, request.predicted}, {"-"});
  const detail::BuiltInTask task = detail::read_built_in_task(request.schema);
  const auto gold = detail::read_corpus(task, request.gold, detail::Gold::needed, request.column);
  const auto predicted = detail::read_corpus(task, request.predicted, detail::Gold::needed, request.column);
  const detail::Evaluation evaluation =
      detail::evaluate(task, {request.gold, *gold}, {request.predicted, *predicted});
  std::string text;
  for (const auto& [kind, tallies] : evaluation)
    text.append(text.empty() ? "" : "\n").append(table_of(kind, tallies));
  if (evaluation.empty()) text = "Neither corpus has a label.\n";
  detail::Output{"-"}.write(request.json ? detail::to_json(evaluation) + "\n" : text);
}

}  // namespace amortix::cli
