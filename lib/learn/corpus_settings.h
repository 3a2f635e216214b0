// How corpora are to be read.
#pragma once

#include <string>
#include <vector>

namespace amortix::detail {

enum class TaskKind { entity_relation, semantic_roles, sequence };

/// The column of CoNLL-U that holds a sequence's tags.
enum class TagColumn { upos, xpos };

struct CorpusSettings {
  std::vector<std::string> paths;
  TagColumn column = TagColumn::upos;

  /// The head start of "no relation" or "no role" in training. The other labels learn to overcome it, and so
  /// prediction, which leaves it out, finds more of them.
  double recall_bias = 0.3;

  /// A label that the schema lacks counts as none, where the schema has a way to say that.
  bool ignores_unknown_labels = false;
};

}  // namespace amortix::detail
