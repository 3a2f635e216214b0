#include "tasks/entity_relation_view.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "amortix/error.h"
#include "model/argmax.h"

namespace amortix::detail {
namespace {

using Overlap = EntityRelation::Overlap;

// In one search for violated rows, so that those with a multiplier stay in step with the spans.
constexpr std::size_t kMostCrossingsOfASpan = 4;

}  // namespace

void EntityRelationView::bind(const EntityRelationRules& rules, const EntityRelation::Problem& problem) {
  const EntityRelation::Schema& schema = rules.schema;
  rules_ = &rules;
  spans_.bind(problem.spans_);
  pairs_ = problem.pairs_;
  entities_ = problem.entities();
  if (rules.relations == 0 && !pairs_.empty()) throw Error{"relations: the schema has no relation_labels"};
  if (schema.overlap != Overlap::any && spans_.size() != entities_)
    throw Error{"entities: the schema's overlap needs the start and end of each"};
  const bool spans = schema.overlap != Overlap::any;
  clear_groups(schema.scores,
               {.split = spans && pairs_.empty() ? Split::coarse : Split::fine, .then_coarse = spans});
  add_groups(problem.entities_, rules.types);
  multi() ? add_binaries(problem.relations_, rules.relations, schema.threshold)
          : add_groups(problem.relations_, rules.relations);
  index_.reset(entities_, pairs_.size());
  for (int p = 0; p < pairs(); ++p) {
    const auto [head, tail] = pairs_[p];
    if (!is_entity(head) || !is_entity(tail) || index_.insert(head, tail, p) != p) refuse(p);
  }
  add_own_rows(problem);
}

void EntityRelationView::refuse(int pair) const {
  const auto [head, tail] = pairs_[pair];
  if (is_entity(head) && is_entity(tail)) {
    throw Error{fmt::format(
        "relations[{}]: the pair with head {} and tail {} is listed twice, first as relations[{}]", pair,
        head, tail, index_.find(head, tail))};
  }
  throw Error{
      fmt::format("relations[{}].{}: the index {} is out of range; there are {} entities, counted from 0",
                  pair, is_entity(head) ? "tail" : "head", is_entity(head) ? tail : head, entities_)};
}

void EntityRelationView::unpack(Labels labels, EntityRelation::Answer& answer) const {
  const auto first_pair = labels.begin() + (labels.empty() ? 0 : entities_);
  answer.entities.assign(labels.begin(), first_pair);
  answer.relations.assign(first_pair, multi() ? first_pair : labels.end());
  answer.relation_sets.resize(multi() && !labels.empty() ? pairs() : 0);
  for (int p = 0; p < std::ssize(answer.relation_sets); ++p) {
    answer.relation_sets[p].clear();
    for (int r = 0; r < rules_->relations; ++r) {
      if (first_pair[slot(p, r)] == 1) answer.relation_sets[p].push_back(r);
    }
  }
}

std::vector<int> EntityRelationView::pack(const EntityRelation::Answer& answer) const {
  if (std::ssize(answer.entities) != entities_)
    throw Error{
        fmt::format("the answer has {} entities, and the problem {}", answer.entities.size(), entities_)};
  std::vector<int> labels = answer.entities;
  if (!multi()) {
    labels.insert(labels.end(), answer.relations.begin(), answer.relations.end());
    return labels;
  }
  if (std::ssize(answer.relation_sets) != pairs())
    throw Error{fmt::format("the answer has {} relation_sets, and the problem {} pairs",
                            answer.relation_sets.size(), pairs())};
  labels.resize(layout().groups());
  for (int p = 0; p < pairs(); ++p) {
    for (const int r : answer.relation_sets[p]) {
      if (r < 0 || r >= rules_->relations)
        throw Error{fmt::format("relation_sets[{}]: there is no label {}", p, r)};
      labels[entities_ + slot(p, r)] = 1;
    }
  }
  return labels;
}

void EntityRelationView::list_task_rows(std::vector<RowKey>& keys) const {
  for (int p = 0; p < pairs(); ++p) {
    const int back = reverse(p);
    const bool directed = rules_->schema.one_direction && back > p;
    for (int d = 0; !multi() && d < std::ssize(rules_->demands); ++d) keys.push_back({kSignature, p, d});
    if (!multi() && directed) keys.push_back({kOneDirection, p, back});
    for (int r = 0; r < rules_->relations; ++r) {
      if (rules_->symmetric[r] != 0 && back > p) keys.push_back({kSymmetric, p, r});
      if (!multi()) continue;
      for (const int d : rules_->demands_of[r]) keys.push_back({kSignature, slot(p, r), d});
      if (rules_->symmetric[r] == 0 && directed) keys.push_back({kOneDirection, slot(p, r), slot(back, r)});
    }
  }
  if (rules_->schema.overlap == Overlap::none) {
    for (const int token : spans_.crowded_tokens()) keys.push_back({kOverlap, token});
  } else if (rules_->schema.overlap == Overlap::nested) {
    chosen_.resize(entities_);
    std::iota(chosen_.begin(), chosen_.end(), 0);
    spans_.each_crossing(chosen_, chosen_.size(), [&](int i, int j) { keys.push_back({kCrossing, i, j}); });
  }
}

void EntityRelationView::find_violated_task_rows(Labels labels, std::vector<RowKey>& keys) const {
  const Labels slots = labels.subspan(entities_);
  if (multi()) {
    for (auto on = std::ranges::find(slots, 1); on != slots.end(); on = std::find(on + 1, slots.end(), 1)) {
      const auto index = static_cast<int>(on - slots.begin());
      check_relation(index / rules_->relations, index % rules_->relations, labels, keys);
    }
  } else {
    const int blank = rules_->no_relation;
    const int harmless = blank >= 0 && rules_->demands_of[blank].empty() ? blank : -1;
    for (const int p : gather_others(slots, harmless, chosen_)) check_relation(p, slots[p], labels, keys);
  }
  if (rules_->schema.overlap != Overlap::any) check_spans(labels, keys);
}

/// The pair has that relation.
void EntityRelationView::check_relation(int pair, int relation, Labels labels,
                                        std::vector<RowKey>& keys) const {
  const auto [head, tail] = pairs_[pair];
  for (const int d : rules_->demands_of[relation]) {
    if (!rules_->demands[d].met(labels[head], labels[tail]))
      keys.push_back({kSignature, slot(pair, relation), d});
  }
  const bool symmetric = rules_->symmetric[relation] != 0;
  if (relation == rules_->no_relation || !(symmetric || rules_->schema.one_direction)) return;
  const int back = reverse(pair);
  if (back < 0) return;
  const int other = labels[entities_ + slot(back, relation)];
  if (symmetric) {
    if (other != label(relation)) keys.push_back({kSymmetric, std::min(pair, back), relation});
  } else if (back > pair &&
             (multi() ? other == 1 : other != rules_->no_relation && rules_->symmetric[other] == 0)) {
    keys.push_back({kOneDirection, slot(pair, relation), slot(back, relation)});
  }
}

void EntityRelationView::check_spans(Labels labels, std::vector<RowKey>& keys) const {
  const std::span<int> chosen = gather_others(labels.first(entities_), rules_->no_entity, chosen_);
  if (rules_->schema.overlap == Overlap::none)
    return spans_.each_overlap(chosen, [&](int token) { keys.push_back({kOverlap, token}); });
  spans_.each_crossing(chosen, kMostCrossingsOfASpan, [&](int i, int j) {
    keys.push_back({kCrossing, i, j});
  });
}

void EntityRelationView::write_task_row(RowKey key, Rows& rows) const {
  const auto [rule, first, second] = key;
  switch (rule) {
    case kSignature:
      return write_signature(first, rules_->demands[second], rows);
    case kOneDirection:
      for (const int own : {first, second}) {
        if (multi()) rows.add(entities_ + own, 1, 1);
        for (int r = 0; !multi() && r < rules_->relations; ++r) {
          if (r == rules_->no_relation || rules_->symmetric[r] != 0) rows.add(entities_ + own, r, -1);
        }
      }
      return rows.close_at_most(multi() ? 1 : -1);
    case kSymmetric:
      rows.add(entities_ + slot(first, second), label(second), 1);
      rows.add(entities_ + slot(reverse(first), second), label(second), -1);
      return rows.close(0, 0);
    case kOverlap:
      return spans_.write_overlap_row(first, rules_->no_entity, rows);
    default:
      for (const int entity : {first, second}) rows.add(entity, rules_->no_entity, -1);
      return rows.close_at_most(-1);
  }
}

void EntityRelationView::write_signature(int slot, const EntityRelationRules::Demand& demand,
                                         Rows& rows) const {
  const auto [head, tail] = pairs_[pair_in(slot)];
  for (const int side : {0, 1}) {
    for (int type = 0; type < rules_->types; ++type) {
      if (demand.types.at(side)[type] != 0) rows.add(side == 0 ? head : tail, type, -1);
    }
  }
  if (multi()) rows.add(entities_ + slot, 1, 1);
  for (std::size_t i = 0; !multi() && i < demand.relations.size(); ++i)
    rows.add(entities_ + slot, demand.relations[i], 1);
  rows.close_at_most(0);
}

void EntityRelationView::write_coarse_parts(std::vector<Part>& parts) const {
  const bool spans = rules_->schema.overlap != Overlap::any;  // and then the pairs stand alone
  span_oracle_.bind(spans_.all(), rules_->types, rules_->no_entity,
                    rules_->schema.overlap == Overlap::nested);
  parts.resize(entities_ == 0 ? 0 : pairs() == 0 || spans ? 1 : 2);
  if (!parts.empty()) parts[0].assign("entities", 0, entities_, spans ? &span_oracle_ : nullptr);
  if (parts.size() > 1) parts[1].assign("relations", entities_, layout().groups() - entities_);
}

std::string EntityRelationView::describe_task_row(RowKey key) const {
  const auto [rule, first, second] = key;
  const auto& names = rules_->schema.relation_labels;
  if (rule == kSignature) return describe_signature(first, rules_->demands[second]);
  if (rule == kOverlap)
    return fmt::format("overlap: only one span that covers token {} may be an entity", first);
  if (rule == kCrossing) return fmt::format("overlap: the spans of entities {} and {} cross", first, second);
  const auto [head, tail] = pairs_[rule == kSymmetric ? first : pair_in(first)];
  if (rule == kSymmetric)
    return fmt::format("symmetric: {} between entities {} and {} holds both ways or not at all",
                       names[second], head, tail);
  return fmt::format("one_direction: entities {} and {} may be related {}one way only", head, tail,
                     multi() ? fmt::format("by {} ", names[first % rules_->relations]) : "");
}

std::string EntityRelationView::describe_signature(int slot,
                                                   const EntityRelationRules::Demand& demand) const {
  const EntityRelation::Schema& schema = rules_->schema;
  const auto [head, tail] = pairs_[pair_in(slot)];
  std::vector<std::string_view> relations;
  for (const int r : multi() ? std::vector{slot % rules_->relations} : demand.relations)
    relations.emplace_back(schema.relation_labels[r]);
  std::vector<std::string> needs;
  for (const int side : {0, 1}) {
    std::vector<std::string_view> types;
    for (int type = 0; type < rules_->types; ++type) {
      if (demand.types.at(side)[type] != 0) types.emplace_back(schema.entity_labels[type]);
    }
    if (!types.empty())
      needs.push_back(fmt::format("entity {} to be {}", side == 0 ? head : tail, fmt::join(types, " or ")));
  }
  if (needs.empty()) needs.emplace_back("a type that the schema lacks");
  return fmt::format("signature: {} from entity {} to {} needs {}", fmt::join(relations, " or "), head, tail,
                     fmt::join(needs, ", or "));
}

std::string EntityRelationView::group_name(int group) const {
  if (group < entities_) return fmt::format("entity {}", group);
  const auto [head, tail] = pairs_[pair_in(group - entities_)];
  if (!multi()) return fmt::format("pair ({}, {})", head, tail);
  return fmt::format("pair ({}, {}) {}", head, tail,
                     rules_->schema.relation_labels[(group - entities_) % rules_->relations]);
}

std::string EntityRelationView::label_name(int group, int label) const {
  if (group < entities_) return rules_->schema.entity_labels[label];
  return multi() ? (label == 0 ? "off" : "on") : rules_->schema.relation_labels[label];
}

}  // namespace amortix::detail
