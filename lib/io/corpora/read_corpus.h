// The files that `train`, `predict` and `evaluate` work on.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "learn/labeller.h"
#include "learn/schemas.h"

namespace amortix::detail {

/// Reads SpERT's JSON for entities and relations, and otherwise CoNLL-U.
[[nodiscard]] std::unique_ptr<Corpus> read_corpus(const BuiltInTask& task, const std::filesystem::path& path,
                                                  Gold gold, TagColumn column);

/// The task that the corpora's labels make. Without a kind, a name with ".json" stands for entities and
/// relations, and any other for a sequence.
[[nodiscard]] BuiltInTask read_task_of(const CorpusSettings& settings, std::optional<TaskKind> given);

[[nodiscard]] CorpusExamples read_examples(const BuiltInTask& task, const CorpusSettings& settings);

/// Throws unless the weights are for the built-in features.
[[nodiscard]] Labeller read_labeller(const std::filesystem::path& weights);

/// A corpus's problem with its scores, as a line of a stream for `amortix solve`.
[[nodiscard]] std::string stream_line(const BuiltInTask& task, std::size_t id, const CorpusProblem& problem,
                                      const ItemScores& scores);

}  // namespace amortix::detail
