#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "amortix/entity_relation.h"

namespace amortix::bench {

/// People, places and organisations, with five typed relations between them.
[[nodiscard]] EntityRelation::Schema news_schema();

/// Sentences of two to eight entities with all their pairs. Each has a consistent hidden labelling,
/// which noisy scores favour and which is appended to `hidden`. The seed is fixed.
[[nodiscard]] std::vector<EntityRelation::Problem> generate_sentences(
    const EntityRelation& task, std::size_t count, std::vector<std::vector<std::string>>& hidden);

}  // namespace amortix::bench
