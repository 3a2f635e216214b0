#include "apps/cli/learning.h"

#include <fmt/core.h>

#include <cmath>
#include <optional>
#include <stdexcept>

#include "apps/cli/interrupt.h"
#include "apps/cli/paths.h"

namespace amortix::cli {
namespace {

constexpr std::size_t kMostWarnings = 100;

void warn(const programs::TrainingSet& corpus) {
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

}  // namespace

void train(const TrainRequest& request) {
  std::vector<std::string> inputs = request.corpora.paths;
  inputs.push_back(request.schema);
  refuse_clashes(inputs, {request.output, request.statistics});
  expect_replaceable(request.output);
  const programs::TrainingSet corpus = programs::read_examples(request.schema, request.corpora);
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
  const programs::StreamFiles stream{with_stem(".schema.json"), with_stem(".jsonl")};
  refuse_clashes({request.weights, request.corpus}, {request.output, stream.schema, stream.scores});
  const std::string text = programs::predict(request.weights, request.corpus, request.options, stream);
  detail::Output{request.output}.write(text);
}

void print_schema(const SchemaRequest& request) {
  refuse_clashes(request.corpora.paths, {request.output});
  const std::string text = programs::schema_of(request.corpora, request.kind);
  detail::Output{request.output}.write(text);
}

void evaluate(const EvaluateRequest& request) {
  refuse_clashes({request.schema, request.gold, request.predicted}, {"-"});
  const std::string text =
      programs::evaluate(request.schema, request.gold, request.predicted, request.column, request.json);
  detail::Output{"-"}.write(text);
}

}  // namespace amortix::cli
