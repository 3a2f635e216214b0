#pragma once

#include <memory>
#include <variant>

#include "amortix/entity_relation.h"
#include "amortix/rules.h"
#include "amortix/semantic_roles.h"
#include "amortix/sequence.h"

namespace amortix::detail {

/// A task that has corpora and features of its own, and to which rules can be added.
using BuiltInTask = std::variant<EntityRelation, SemanticRoles, Sequence>;

/// A task that has a schema.
using AnyTask = std::variant<EntityRelation, SemanticRoles, Sequence, Rules>;

template <class... Tasks>
[[nodiscard]] std::shared_ptr<const Preset> preset_of(const std::variant<Tasks...>& task) {
  return std::visit([](const auto& own) { return Access::preset(own); }, task);
}

}  // namespace amortix::detail
