#include "io/corpora/read_corpus.h"

#include <fmt/format.h>

#include "amortix/error.h"
#include "base/text.h"
#include "io/corpora/conllu.h"
#include "io/corpora/spert.h"
#include "io/json/schema_reader.h"
#include "io/json/writer.h"
#include "model/preset.h"

namespace amortix::detail {
namespace {

void expect_cells(const Names& labels) {
  for (const std::string& label : labels) {
    if (label.find_first_of("\t\r\n") != std::string::npos)
      throw Error{fmt::format("the label {:?} has a tab or a line end, so CoNLL-U cannot hold it", label)};
  }
}

}  // namespace

std::unique_ptr<Corpus> read_corpus(const BuiltInTask& task, const std::filesystem::path& path, Gold gold,
                                    TagColumn column) {
  if (const auto* relations = std::get_if<EntityRelation>(&task))
    return read_spert(path, gold, !relations->schema().relation_labels.empty(),
                      relations->schema().multi_type);
  const auto* roles = std::get_if<SemanticRoles>(&task);
  expect_cells(roles != nullptr ? roles->schema().labels : std::get<Sequence>(task).schema().tags);
  return roles != nullptr ? read_roles(path, gold) : read_tags(path, gold, column);
}

BuiltInTask read_task_of(const CorpusSettings& settings, std::optional<TaskKind> given) {
  const bool is_json =
      lower_case(std::filesystem::path{settings.paths.at(0)}.filename().string()).find(".json") !=
      std::string::npos;
  const TaskKind kind = given.value_or(is_json ? TaskKind::entity_relation : TaskKind::sequence);
  std::vector<std::unique_ptr<Corpus>> corpora(settings.paths.size());
  std::ranges::transform(settings.paths, corpora.begin(), [&](const std::string& path) {
    if (kind == TaskKind::entity_relation) return read_spert(path, Gold::needed, true, false);
    return kind == TaskKind::sequence ? read_tags(path, Gold::needed, settings.column)
                                      : read_roles(path, Gold::needed);
  });
  return task_of(corpora, kind);
}

CorpusExamples read_examples(const BuiltInTask& task, const CorpusSettings& settings) {
  CorpusExamples examples{task, settings};
  std::vector<std::unique_ptr<Corpus>> corpora(settings.paths.size());
  std::ranges::transform(settings.paths, corpora.begin(), [&](const std::string& path) {
    return read_corpus(task, path, Gold::needed, settings.column);
  });
  examples.expect_known_labels(corpora);
  for (std::size_t i = 0; i < corpora.size(); ++i)
    examples.add(*std::exchange(corpora[i], nullptr), settings.paths[i]);
  return examples;
}

Labeller read_labeller(const std::filesystem::path& weights) {
  const Weights learnt = read_weights(weights);
  const TagColumn column = tag_column(learnt, weights.string());
  return {learnt,
          built_in(parse_task(weights.string(), learnt.schema(), /*is_stored=*/true), weights.string()),
          column};
}

std::string stream_line(const BuiltInTask& task, std::size_t id, const CorpusProblem& problem,
                        const ItemScores& scores) {
  std::string line;
  JsonWriter json{line};
  const auto write_items = [&](int list, bool pairs) {
    for (std::size_t i = 0; i < scores.size(); ++i) {
      const CorpusProblem::Item& item = problem.items[i];
      if (item.list == list)
        json.record(pairs ? "head" : "start", item.first, pairs ? "tail" : "end", item.second, "scores",
                    scores[i]);
    }
  };
  json.object([&] {
    json.fields("id", id, "text", fmt::format("{}", fmt::join(problem.words, " ")));
    const auto preset = preset_of(task);
    for (int list = 0; const ItemKind& kind : preset->kinds) {
      json.key(kind.field);
      json.list([&] { write_items(list++, kind.shape == ItemKind::Shape::pair); });
    }
  });
  return line + "\n";
}

}  // namespace amortix::detail
