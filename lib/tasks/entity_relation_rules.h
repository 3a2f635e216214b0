#pragma once

#include <array>
#include <vector>

#include "amortix/entity_relation.h"

namespace amortix::detail {

/// An entity-relation schema, checked and turned into indices.
struct EntityRelationRules {
  /// On one side of a pair, each of `relations` needs the entity to have one of `types`. One row
  /// for all of them is tighter than a row for each.
  struct Demand {
    int side;  ///< 0 for the head, 1 for the tail.
    std::vector<int> types;
    std::vector<int> relations;
    std::vector<char> allows;  ///< By type.
  };

  explicit EntityRelationRules(EntityRelation::Schema given);

  EntityRelation::Schema schema;
  int types;
  int relations;
  int no_relation = -1;
  std::vector<Demand> demands;
  std::vector<std::array<int, 2>> demand_of;  ///< For each relation and side; −1 if any type will do.
};

}  // namespace amortix::detail
