#include "tasks/entity_relation_rules.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "amortix/error.h"
#include "tasks/label_list.h"

namespace amortix::detail {
namespace {

using Types = EntityRelationRules::Types;
using Sides = std::array<Types, 2>;  // of the head and of the tail

constexpr double kLargestThreshold = 1e100;  // so that subtracting it overflows no score

bool within(const Types& a, const Types& b) { return std::ranges::equal(a, b, std::less_equal{}); }

void unite(Types& a, const Types& b) { std::ranges::transform(a, b, a.begin(), std::bit_or{}); }

void refuse_contradictions(const EntityRelation::Schema& schema) {
  const bool can_be_unrelated = schema.multi_label || !schema.no_relation.empty();
  if (schema.entity_labels.empty()) throw Error{"entity_labels: at least one label is needed"};
  if (schema.multi_label && !schema.no_relation.empty())
    throw Error{"multi_label: cannot be combined with no_relation; an unrelated pair has every label off"};
  if (schema.multi_label && schema.relation_labels.empty()) throw Error{"multi_label: needs relation_labels"};
  if (schema.threshold != 0 && !schema.multi_label) throw Error{"threshold: needs multi_label"};
  if (!(std::abs(schema.threshold) <= kLargestThreshold)) throw Error{"threshold: must lie within ±1e100"};
  if (schema.one_direction && !can_be_unrelated)
    throw Error{"one_direction: needs no_relation, the label of an unrelated pair"};
  if (!schema.no_entity.empty() && !schema.relation_labels.empty() && !can_be_unrelated)
    throw Error{"no_entity: needs no_relation or multi_label, since what is no entity is in no relation"};
  if (schema.overlap != EntityRelation::Overlap::any && schema.no_entity.empty())
    throw Error{
        "overlap: needs no_entity, the label of a span that gives way, and the start and end of each entity"};
  if (std::ranges::count(schema.symmetric, schema.no_relation) > 0)
    throw Error{fmt::format("symmetric: {:?} is no_relation, and so no relation", schema.no_relation)};
}

/// For each relation, the products of types that it allows; at least one.
std::vector<std::vector<Sides>> products_of(const EntityRelationRules& rules, const LabelList& types,
                                            const LabelList& relations) {
  const auto allowed = [&](int relation, const std::string& key, const std::vector<std::string>& names) {
    Types flags(rules.types, names.empty() ? 1 : 0);
    for (const std::string& name : names) flags[types.index(key, name)] = 1;
    if (rules.no_entity < 0 || relation == rules.no_relation) return flags;
    if (std::exchange(flags[rules.no_entity], 0) != 0 && !names.empty())
      throw Error{fmt::format("{}: {:?} is no_entity, and so in no relation", key, rules.schema.no_entity)};
    return flags;
  };
  std::vector<std::vector<Sides>> products(rules.relations);
  for (const auto& [name, head, tail] : rules.schema.signatures) {
    const std::string key = "signatures." + name;
    const int relation = relations.index(key, name);
    products[relation].push_back(
        {allowed(relation, key + ".head", head), allowed(relation, key + ".tail", tail)});
  }
  for (int relation = 0; relation < rules.relations; ++relation) {
    if (products[relation].empty())
      products[relation].push_back({allowed(relation, {}, {}), allowed(relation, {}, {})});
  }
  return products;
}

/// The head must have a type that some product allows, and so must the tail. And for each set of tails that
/// a head allows: the tail is among them, or the head is one that allows more.
std::vector<Sides> demands_for(const std::vector<Sides>& products, int types) {
  const Types none(types, 0);
  Sides any{none, none};
  std::vector<Types> tails(products.size() > 1 ? types : 0, none);  // one product needs no more than `any`
  for (const auto& [head, tail] : products) {
    unite(any[0], head);
    unite(any[1], tail);
    for (std::size_t type = 0; type < tails.size(); ++type) {
      if (head[type] != 0) unite(tails[type], tail);
    }
  }
  std::vector<Sides> demands;
  if (any[0] != Types(types, 1)) demands.push_back({any[0], none});
  if (any[1] != Types(types, 1)) demands.push_back({none, any[1]});
  for (const Types& own : tails) {
    if (own == none || own == any[1]) continue;
    Sides demand{none, own};
    for (int type = 0; type < types; ++type) demand[0][type] = within(tails[type], own) ? 0 : 1;
    if (std::ranges::find(demands, demand) == demands.end()) demands.push_back(std::move(demand));
  }
  return demands;
}

}  // namespace

EntityRelationRules::EntityRelationRules(EntityRelation::Schema given)
    : schema{std::move(given)},
      types{static_cast<int>(schema.entity_labels.size())},
      relations{static_cast<int>(schema.relation_labels.size())},
      demands_of(relations),
      symmetric(relations) {
  const LabelList type_list{"entity_labels", schema.entity_labels};
  const LabelList relation_list{"relation_labels", schema.relation_labels};
  for (const std::string& name : schema.symmetric) symmetric[relation_list.index("symmetric", name)] = 1;
  refuse_contradictions(schema);
  if (!schema.no_entity.empty()) no_entity = type_list.index("no_entity", schema.no_entity);
  if (!schema.no_relation.empty()) no_relation = relation_list.index("no_relation", schema.no_relation);

  const auto products = products_of(*this, type_list, relation_list);
  std::map<Sides, int> known;
  for (int relation = 0; relation < relations; ++relation) {
    for (const Sides& sides : demands_for(products[relation], types)) {
      const auto [item, is_new] = known.try_emplace(sides, demands.size());
      if (is_new) demands.push_back({sides, {}});
      demands_of[relation].push_back(item->second);
    }
  }
  for (Demand& demand : demands) {
    const auto meets = [&](const Sides& product) {
      return within(product[0], demand.types[0]) || within(product[1], demand.types[1]);
    };
    for (int relation = 0; relation < relations; ++relation) {
      if (std::ranges::all_of(products[relation], meets)) demand.relations.push_back(relation);
    }
  }
}

}  // namespace amortix::detail
