// The groups are the entities and then the pairs. With y a pair's labels and x an entity's types:
//
//     signature       Σ y_r over the relations that need a type in T  ≤  Σ x_t over T
//     one_direction   y_none of (a, b)  +  y_none of (b, a)  ≥  1
#include "amortix/entity_relation.h"

#include <fmt/format.h>

#include <utility>

#include "amortix/error.h"
#include "decompose/split.h"
#include "model/view.h"
#include "tasks/entity_relation_rules.h"
#include "tasks/pair_index.h"

namespace amortix {
namespace detail {

class EntityRelationView final : public View {
 public:
  void bind(const EntityRelationRules& rules, const EntityRelation::Problem& problem) {
    rules_ = &rules;
    pairs_ = problem.pairs_;
    entities_ = problem.entities();
    if (rules.relations == 0 && !pairs_.empty()) throw Error{"relations: the schema has no relation_labels"};
    clear_groups();
    add_groups(problem.entities_, rules.types);
    add_groups(problem.relations_, rules.relations);
    add_own_rows(problem);
    index_.reset(pairs_.size());
    for (int p = 0; p < pairs(); ++p) {
      const auto [head, tail] = pairs_[p];
      if (!is_entity(head) || !is_entity(tail) || index_.insert(head, tail, p) != p) refuse(p);
    }
  }

  [[nodiscard]] int entities() const { return entities_; }

  void list_task_rows(std::vector<RowKey>& keys) const override {
    for (int p = 0; p < pairs(); ++p) {
      for (int d = 0; d < std::ssize(rules_->demands); ++d) keys.push_back({kSignature, p, d});
      if (const int back = reverse(p); back > p) keys.push_back({kOneDirection, p, back});
    }
  }

  void find_violated_task_rows(Labels labels, std::vector<RowKey>& keys) const override {
    for (int p = 0; p < pairs(); ++p) {
      const int relation = labels[group(p)];
      for (const int d : rules_->demand_of[relation]) {
        if (d < 0) continue;
        const auto& demand = rules_->demands[d];
        if (demand.allows[labels[argument(p, demand.side)]] == 0) keys.push_back({kSignature, p, d});
      }
      if (relation == rules_->no_relation) continue;
      const int back = reverse(p);
      if (back > p && labels[group(back)] != rules_->no_relation) keys.push_back({kOneDirection, p, back});
    }
  }

  void write_task_row(RowKey key, Rows& rows) const override {
    if (key.rule == kOneDirection) {
      rows.add(group(key.first), rules_->no_relation, -1);
      rows.add(group(key.second), rules_->no_relation, -1);
      rows.close_at_most(-1);
      return;
    }
    const auto& demand = rules_->demands[key.second];
    for (const int type : demand.types) rows.add(argument(key.first, demand.side), type, -1);
    for (const int relation : demand.relations) rows.add(group(key.first), relation, 1);
    rows.close_at_most(0);
  }

  [[nodiscard]] std::vector<Part> coarse_parts() const override {
    std::vector<Part> parts;
    if (entities_ > 0) parts.push_back(consecutive_part("entities", 0, entities_));
    if (pairs() > 0) parts.push_back(consecutive_part("relations", entities_, pairs()));
    return parts;
  }

  [[nodiscard]] std::string describe_task_row(RowKey key) const override {
    const auto [head, tail] = pairs_[key.first];
    if (key.rule == kOneDirection) {
      return fmt::format("one_direction: entities {} and {} may be related one way only", head, tail);
    }
    const auto& demand = rules_->demands[key.second];
    const int entity = argument(key.first, demand.side);
    return fmt::format("signature: {} from entity {} to {} needs entity {} to be {}",
                       either(group(key.first), demand.relations), head, tail, entity,
                       either(entity, demand.types));
  }

  [[nodiscard]] std::string_view group_kind(int group) const override {
    return group < entities_ ? "entity" : "pair";
  }

  [[nodiscard]] std::string group_name(int group) const override {
    if (group < entities_) return fmt::format("entity {}", group);
    return fmt::format("pair ({}, {})", pairs_[group - entities_].head, pairs_[group - entities_].tail);
  }

  [[nodiscard]] std::string label_name(int group, int label) const override {
    return (group < entities_ ? rules_->schema.entity_labels : rules_->schema.relation_labels)[label];
  }

 private:
  static constexpr int kSignature = 0;     // a pair and a demand
  static constexpr int kOneDirection = 1;  // a pair and its later reverse

  [[nodiscard]] int pairs() const { return static_cast<int>(pairs_.size()); }
  [[nodiscard]] int group(int pair) const { return entities_ + pair; }
  [[nodiscard]] bool is_entity(int index) const { return index >= 0 && index < entities_; }
  [[nodiscard]] int argument(int pair, int side) const {
    return side == 0 ? pairs_[pair].head : pairs_[pair].tail;
  }

  /// The pair that `one_direction` ties to this one, or −1.
  [[nodiscard]] int reverse(int pair) const {
    return rules_->schema.one_direction ? index_.find(pairs_[pair].tail, pairs_[pair].head) : -1;
  }

  [[nodiscard]] std::string either(int group, const std::vector<int>& labels) const {
    std::string text;
    for (const int label : labels) text.append(text.empty() ? "" : " or ").append(label_name(group, label));
    return text;
  }

  [[noreturn]] void refuse(int pair) const {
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

  const EntityRelationRules* rules_ = nullptr;
  std::span<const EntityRelation::Problem::Pair> pairs_;
  int entities_ = 0;
  PairIndex index_;
};

}  // namespace detail

int EntityRelation::Problem::add_relation(int head, int tail, Scores scores) {
  const int index = relations_.add(scores);
  pairs_.push_back({head, tail});
  return index;
}

void EntityRelation::Problem::clear() {
  clear_rows();
  entities_.clear();
  relations_.clear();
  pairs_.clear();
}

EntityRelation::EntityRelation(Schema schema)
    : rules_{std::make_shared<const detail::EntityRelationRules>(std::move(schema))} {}

const EntityRelation::Schema& EntityRelation::schema() const { return rules_->schema; }

const detail::View& EntityRelation::view(const Problem& problem, detail::ViewSlot& slot) const {
  auto& view = detail::reuse_view<detail::EntityRelationView>(slot);
  view.bind(*rules_, problem);
  return view;
}

void EntityRelation::unpack(const detail::View& view, std::span<const int> labels, Answer& answer) {
  const auto first_pair =
      labels.begin() + (labels.empty() ? 0 : static_cast<const detail::EntityRelationView&>(view).entities());
  answer.entities.assign(labels.begin(), first_pair);
  answer.relations.assign(first_pair, labels.end());
}

std::vector<int> EntityRelation::pack(const detail::View& view, const Answer& answer) {
  const int entities = static_cast<const detail::EntityRelationView&>(view).entities();
  if (std::ssize(answer.entities) != entities) {
    throw Error{
        fmt::format("the answer has {} entities, and the problem {}", answer.entities.size(), entities)};
  }
  std::vector<int> labels = answer.entities;
  labels.insert(labels.end(), answer.relations.begin(), answer.relations.end());
  return labels;
}

}  // namespace amortix
