#include "amortix/entity_relation.h"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <utility>

#include "amortix/error.h"
#include "constraints/one_direction.h"
#include "constraints/overlap.h"
#include "constraints/signatures.h"
#include "constraints/symmetry.h"
#include "model/preset.h"
#include "tasks/label_list.h"
#include "tasks/rules_preset.h"

namespace amortix {
namespace detail {
namespace {

constexpr std::string_view kEntities = "entities", kRelations = "relations";
constexpr double kLargestThreshold = 1e100;  // Subtracting it then overflows no score.

void refuse_contradictions(const EntityRelation::Schema& schema) {
  const bool can_be_unrelated = schema.multi_label || !schema.no_relation.empty();
  if (schema.entity_labels.empty()) throw Error{"entity_labels: at least one label is needed"};
  if (schema.multi_label && !schema.no_relation.empty())
    throw Error{"multi_label: cannot be combined with no_relation; an unrelated pair has every label off"};
  if (schema.multi_label && schema.relation_labels.empty()) throw Error{"multi_label: needs relation_labels"};
  if (schema.multi_type && (!schema.no_entity.empty() || schema.overlap != EntityRelation::Overlap::any))
    throw Error{
        "multi_type: cannot be combined with no_entity or overlap; what is no entity has every type off"};
  if (schema.multi_type && !schema.relation_labels.empty() && !can_be_unrelated)
    throw Error{"multi_type: needs no_relation or multi_label, since what has no type is in no relation"};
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

void unpack_list(const ItemList& list, Labels labels, std::vector<int>& single,
                 std::vector<std::vector<int>>& sets) {
  const Labels own =
      labels.empty() || list.multi_label ? Labels{} : labels.subspan(list.first_group, list.size);
  single.assign(own.begin(), own.end());
  if (!list.multi_label || labels.empty()) return sets.clear();
  sets.resize(list.size);
  for (int item = 0; item < std::ssize(sets); ++item) {
    sets[item].clear();
    for (int label = 0; label < list.width(); ++label) {
      if (list.has(labels, item, label)) sets[item].push_back(label);
    }
  }
}

void pack_list(const ItemList& list, const std::vector<int>& single, std::string_view name,
               const std::vector<std::vector<int>>& sets, std::vector<int>& labels) {
  if (!list.multi_label) return void(labels.insert(labels.end(), single.begin(), single.end()));
  if (std::ssize(sets) != list.size)
    throw Error{fmt::format("the answer has {} {}, and the problem {} {}", sets.size(), name, list.size,
                            list.index == 0 ? "entities" : "pairs")};
  labels.resize(labels.size() + list.groups());
  for (int item = 0; item < list.size; ++item) {
    for (const int label : sets[item]) {
      if (label < 0 || label >= list.width())
        throw Error{fmt::format("{}[{}]: there is no label {}", name, item, label)};
      labels[list.place(item, label).group] = 1;
    }
  }
}

class EntityRelationPreset final : public Preset {
 public:
  explicit EntityRelationPreset(EntityRelation::Schema given)
      : schema{std::move(given)}, symmetric_(schema.relation_labels.size()) {
    const LabelList types{"entity_labels", schema.entity_labels};
    const LabelList relations{"relation_labels", schema.relation_labels};
    for (const std::string& name : schema.symmetric) symmetric_[relations.index("symmetric", name)] = 1;
    refuse_contradictions(schema);
    const int no_entity = schema.no_entity.empty() ? -1 : types.index("no_entity", schema.no_entity);
    const int no_relation =
        schema.no_relation.empty() ? -1 : relations.index("no_relation", schema.no_relation);
    using enum ItemKind::Shape;
    kinds = {{"entity", kEntities, kEntities, has_spans() ? span : plain, schema.entity_labels, no_entity,
              schema.multi_type},
             {"pair", kRelations, kRelations, pair, schema.relation_labels, no_relation, schema.multi_label,
              schema.threshold}};
    score_kind = schema.scores;
    demands_ = Demands{signatures(types, relations), schema.multi_type, no_relation};
    rules_.compile(schema.rules, {"entity", "relation"}, /*has_spans=*/true, *this);
    if (rules_.use_spans()) kinds[0].shape = span;
  }

  void unpack(const Instance& instance, Labels labels, Result& result) const override {
    auto& answer = static_cast<EntityRelation::Answer&>(result);
    unpack_list(instance.lists[0], labels, answer.entities, answer.entity_sets);
    unpack_list(instance.lists[1], labels, answer.relations, answer.relation_sets);
  }

  [[nodiscard]] std::vector<int> pack(const Instance& instance, const Result& result) const override {
    const auto& answer = static_cast<const EntityRelation::Answer&>(result);
    const ItemList& entities = instance.lists[0];
    if (!entities.multi_label && std::ssize(answer.entities) != entities.size)
      throw Error{fmt::format("the answer has {} entities, and the problem {}", answer.entities.size(),
                              entities.size)};
    std::vector<int> labels;
    pack_list(entities, answer.entities, "entity_sets", answer.entity_sets, labels);
    pack_list(instance.lists[1], answer.relations, "relation_sets", answer.relation_sets, labels);
    return labels;
  }

  const EntityRelation::Schema schema;

 private:
  [[nodiscard]] bool has_spans() const { return schema.overlap != EntityRelation::Overlap::any; }

  void add_constraints(Instance& instance) const override {
    const ItemList& entities = instance.lists[0];
    const ItemList& pairs = instance.lists[1];
    instance.add<Signatures>(entities, pairs, demands_);
    if (schema.one_direction) instance.add<OneDirection>(entities, pairs, symmetric_);
    if (!schema.symmetric.empty()) instance.add<Symmetry>(entities, pairs, symmetric_);
    if (has_spans())
      instance.add<Overlap>(
          entities, Overlap::Settings{"be an entity", schema.overlap == EntityRelation::Overlap::nested});
    rules_.add_to(instance);
  }

  void add_groups(const ProblemData& problem, Instance& instance) const override {
    const auto& [entities, relations] = problem.lists;
    if (schema.relation_labels.empty() && !relations.pairs.empty())
      throw Error{"relations: the schema has no relation_labels"};
    if (kinds[0].shape == ItemKind::Shape::span && std::ssize(entities.spans) != entities.scores.rows())
      throw Error{"entities: the schema's overlap needs the start and end of each, as do rules about spans"};
    instance.plan = {.split = has_spans() && relations.pairs.empty() ? Split::coarse : Split::fine,
                     .then_coarse = has_spans()};
    Preset::add_groups(problem, instance);
  }

  /// For each relation, the types that its signatures allow. One without a signature allows all entities.
  [[nodiscard]] std::vector<std::vector<Demands::Sides>> signatures(const LabelList& types,
                                                                    const LabelList& relations) const {
    const int no_entity = kinds[0].blank, no_relation = kinds[1].blank;
    const auto allowed = [&](int relation, const std::string& key, const std::vector<std::string>& names) {
      Demands::Types flags(types.size(), names.empty() ? 1 : 0);
      for (const std::string& name : names) flags[types.index(key, name)] = 1;
      if (no_entity < 0 || relation == no_relation) return flags;
      if (std::exchange(flags[no_entity], 0) != 0 && !names.empty())
        throw Error{fmt::format("{}: {:?} is no_entity, and so in no relation", key, schema.no_entity)};
      return flags;
    };
    std::vector<std::vector<Demands::Sides>> all(relations.size());
    for (const auto& [name, head, tail] : schema.signatures) {
      const std::string key = "signatures." + name;
      const int relation = relations.index(key, name);
      all[relation].push_back(
          {allowed(relation, key + ".head", head), allowed(relation, key + ".tail", tail)});
    }
    for (int relation = 0; relation < relations.size(); ++relation) {
      if (all[relation].empty())
        all[relation].push_back({allowed(relation, {}, {}), allowed(relation, {}, {})});
    }
    return all;
  }

  std::vector<char> symmetric_;  // By relation.
  Demands demands_;
  AddedRules rules_;
};

}  // namespace
}  // namespace detail

int EntityRelation::Problem::add_entity(Scores scores) {
  return data_.write().lists[0].scores.add(detail::kEntities, scores);
}

int EntityRelation::Problem::add_entity(int start, int end, Scores scores) {
  return data_.write().lists[0].add_spans(detail::kEntities, std::array{start, end}, scores);
}

void EntityRelation::Problem::add_entities(int count, Scores scores) {
  data_.write().lists[0].scores.add(detail::kEntities, scores, count);
}

int EntityRelation::Problem::add_relation(int head, int tail, Scores scores) {
  return data_.write().lists[1].add_pairs(detail::kRelations, std::array{head, tail}, scores);
}

void EntityRelation::Problem::add_relations(std::span<const int> pairs, Scores scores) {
  data_.write().lists[1].add_pairs(detail::kRelations, pairs, scores);
}

int EntityRelation::Problem::entities() const { return data_.read().lists[0].scores.rows(); }
int EntityRelation::Problem::relations() const { return data_.read().lists[1].scores.rows(); }
int EntityRelation::Problem::head(int relation) const {
  return data_.read().lists[1].pairs.at(relation).head;
}
int EntityRelation::Problem::tail(int relation) const {
  return data_.read().lists[1].pairs.at(relation).tail;
}

EntityRelation::EntityRelation(Schema schema)
    : preset_{std::make_shared<detail::EntityRelationPreset>(std::move(schema))} {}

EntityRelation EntityRelation::with_rules(std::string_view text) const {
  return detail::with_rules(*this, text);
}

const EntityRelation::Schema& EntityRelation::schema() const {
  return static_cast<const detail::EntityRelationPreset&>(*preset_).schema;
}

}  // namespace amortix
