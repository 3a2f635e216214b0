#include <fmt/core.h>

#include "io/corpora/read_corpus.h"
#include "io/json/schema_reader.h"
#include "io/json/writer.h"
#include "learn/evaluation.h"
#include "programs/programs.h"

namespace amortix::programs {
namespace {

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

std::string text_of_schema(const detail::BuiltInTask& task) {
  return std::visit([](const auto& own) { return to_json(own.schema()); }, task);
}

}  // namespace

std::string schema_of(const detail::CorpusSettings& corpora, std::optional<detail::TaskKind> kind) {
  return text_of_schema(detail::read_task_of(corpora, kind));
}

TrainingSet read_examples(const std::string& schema, const detail::CorpusSettings& corpora) {
  detail::CorpusExamples all = detail::read_examples(detail::read_built_in_task(schema), corpora);
  return {std::move(all.examples), std::move(all.warnings)};
}

std::string predict(const std::string& weights, const std::string& corpus, const Options& options,
                    const StreamFiles& stream) {
  const detail::Labeller labeller = detail::read_labeller(weights);
  Solver solver{options};
  std::optional<detail::Output> lines;
  std::function<void(std::size_t, const detail::CorpusProblem&, const detail::ItemScores&)> write;
  if (!stream.scores.empty()) {
    detail::Output{stream.schema}.write(text_of_schema(labeller.task));
    lines.emplace(stream.scores);
    write = [&](std::size_t index, const auto& problem, const auto& scores) {
      lines->write(detail::stream_line(labeller.task, index + 1, problem, scores));
    };
  }
  const auto sentences = detail::read_corpus(labeller.task, corpus, detail::Gold::ignored, labeller.column);
  return labeller.predict(*sentences, solver, write);
}

std::string evaluate(const std::string& schema, const std::string& gold, const std::string& predicted,
                     detail::TagColumn column, bool as_json) {
  const detail::BuiltInTask task = detail::read_built_in_task(schema);
  const auto right = detail::read_corpus(task, gold, detail::Gold::needed, column);
  const auto found = detail::read_corpus(task, predicted, detail::Gold::needed, column);
  const detail::Evaluation evaluation = detail::evaluate(task, {gold, *right}, {predicted, *found});
  if (as_json) return detail::to_json(evaluation) + "\n";
  std::string text;
  for (const auto& [kind, tallies] : evaluation)
    text.append(text.empty() ? "" : "\n").append(table_of(kind, tallies));
  return evaluation.empty() ? "Neither corpus has a label.\n" : text;
}

}  // namespace amortix::programs
