#include "tasks/entity_relation_rules.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "amortix/error.h"
#include "tasks/label_list.h"

namespace amortix::detail {
namespace {

/// The index of the demand for `types` on `side`, which is added if it is new.
int demand_for(EntityRelationRules& rules, int side, const std::set<int>& types) {
  if (types.empty() || std::ssize(types) == rules.types) return -1;
  const auto found = std::ranges::find_if(rules.demands, [&](const EntityRelationRules::Demand& demand) {
    return demand.side == side && std::ranges::equal(demand.types, types);
  });
  if (found != rules.demands.end()) return static_cast<int>(found - rules.demands.begin());
  rules.demands.push_back({side, {types.begin(), types.end()}, {}, std::vector<char>(rules.types)});
  for (const int type : types) rules.demands.back().allows[type] = 1;
  return static_cast<int>(rules.demands.size()) - 1;
}

}  // namespace

EntityRelationRules::EntityRelationRules(EntityRelation::Schema given)
    : schema{std::move(given)},
      types{static_cast<int>(schema.entity_labels.size())},
      relations{static_cast<int>(schema.relation_labels.size())},
      demand_of(relations, {-1, -1}) {
  const LabelList type_list{"entity_labels", schema.entity_labels};
  const LabelList relation_list{"relation_labels", schema.relation_labels};
  if (types == 0) throw Error{"entity_labels: at least one label is needed"};
  if (!schema.no_relation.empty()) no_relation = relation_list.index("no_relation", schema.no_relation);
  if (schema.one_direction && no_relation < 0) {
    throw Error{"one_direction: needs no_relation, the label of an unrelated pair"};
  }

  std::set<int> signed_relations;
  for (const EntityRelation::Signature& signature : schema.signatures) {
    const std::string key = "signatures." + signature.relation;
    const int relation = relation_list.index(key, signature.relation);
    if (!signed_relations.insert(relation).second) throw Error{key + ": the relation has two signatures"};
    for (const int side : {0, 1}) {
      std::set<int> allowed;
      for (const std::string& name : side == 0 ? signature.head : signature.tail) {
        allowed.insert(type_list.index(key + (side == 0 ? ".head" : ".tail"), name));
      }
      demand_of[relation].at(side) = demand_for(*this, side, allowed);
    }
  }
  for (Demand& demand : demands) {
    for (int relation = 0; relation < relations; ++relation) {
      const int own = demand_of[relation].at(demand.side);
      if (own >= 0 && std::ranges::includes(demand.types, demands[own].types))
        demand.relations.push_back(relation);
    }
  }
}

}  // namespace amortix::detail
