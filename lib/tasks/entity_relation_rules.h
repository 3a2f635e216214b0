#pragma once

#include <array>
#include <vector>

#include "amortix/entity_relation.h"

namespace amortix::detail {

/// An entity-relation schema, checked and turned into indices.
struct EntityRelationRules {
  using Types = std::vector<char>;  ///< A set, as a flag for each type.

  /// Each of `relations` needs the head to have one of the first types, or the tail one of the second. Any
  /// union of signatures is a few such demands. One row for all the relations is tighter than a row for each.
  struct Demand {
    std::array<Types, 2> types;
    std::vector<int> relations;

    [[nodiscard]] bool met(int head, int tail) const { return (types[0][head] | types[1][tail]) != 0; }
  };

  explicit EntityRelationRules(EntityRelation::Schema given);

  EntityRelation::Schema schema;
  int types;
  int relations;
  int no_entity = -1;
  int no_relation = -1;
  std::vector<Demand> demands;
  std::vector<std::vector<int>>
      demands_of;               ///< For each relation, those that together say all that it needs.
  std::vector<char> symmetric;  ///< By relation.
};

}  // namespace amortix::detail
