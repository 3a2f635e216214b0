#pragma once

#include <filesystem>
#include <variant>

#include "amortix/entity_relation.h"
#include "amortix/semantic_roles.h"
#include "amortix/sequence.h"

namespace amortix::detail {

using AnyTask = std::variant<EntityRelation, SemanticRoles, Sequence>;

/// The task that a schema file describes.
[[nodiscard]] AnyTask read_task(const std::filesystem::path& path);

}  // namespace amortix::detail
