#pragma once

#include <memory>
#include <span>

#include "learn/corpus.h"

namespace amortix::detail {

/// A task with the labels and the signatures that the corpora use, so that no example breaks it, unless it
/// relates an entity without a type. Throws if they have no label.
[[nodiscard]] BuiltInTask task_of(std::span<const std::unique_ptr<Corpus>> corpora, TaskKind kind);

}  // namespace amortix::detail
