// The groups are the entities and then the pairs; under `multi_label`, each label of each pair. With y for a
// pair's labels, y′ for those of its reverse, and x for an entity's types:
//
//     signature       Σ y_r over a demand's relations  ≤  Σ x_t over its head's and its tail's types
//     one_direction   y or y′ is no relation or a symmetric one; under `multi_label`, y_r + y′_r ≤ 1
//     symmetric       y_r = y′_r
//     overlap         of the spans that cover a token, or of two that cross, all but one are no entity
#pragma once

#include <string>
#include <vector>

#include "amortix/entity_relation.h"
#include "model/view.h"
#include "oracle/spans.h"
#include "tasks/entity_relation_rules.h"
#include "tasks/pair_index.h"
#include "tasks/spans.h"

namespace amortix::detail {

class EntityRelationView final : public View {
 public:
  void bind(const EntityRelationRules& rules, const EntityRelation::Problem& problem);

  void unpack(Labels labels, EntityRelation::Answer& answer) const;
  [[nodiscard]] std::vector<int> pack(const EntityRelation::Answer& answer) const;

  void write_coarse_parts(std::vector<Part>& parts) const override;
  [[nodiscard]] std::string_view group_kind(int group) const override {
    return group < entities_ ? "entity" : "pair";
  }
  [[nodiscard]] std::string group_name(int group) const override;
  [[nodiscard]] std::string label_name(int group, int label) const override;

 private:
  // What a key holds. A slot is a group, counted from the first pair's.
  static constexpr int kSignature = 0;     // a slot and a demand
  static constexpr int kOneDirection = 1;  // a slot and that of the later reverse
  static constexpr int kSymmetric = 2;     // the earlier pair and a relation
  static constexpr int kOverlap = 3;       // a token
  static constexpr int kCrossing = 4;      // two entities

  void list_task_rows(std::vector<RowKey>& keys) const override;
  void find_violated_task_rows(Labels labels, std::vector<RowKey>& keys) const override;
  void write_task_row(RowKey key, Rows& rows) const override;
  [[nodiscard]] std::string describe_task_row(RowKey key) const override;

  void check_relation(int pair, int relation, Labels labels, std::vector<RowKey>& keys) const;
  void check_spans(Labels labels, std::vector<RowKey>& keys) const;
  void write_signature(int slot, const EntityRelationRules::Demand& demand, Rows& rows) const;
  [[nodiscard]] std::string describe_signature(int slot, const EntityRelationRules::Demand& demand) const;
  [[noreturn]] void refuse(int pair) const;

  [[nodiscard]] bool multi() const { return rules_->schema.multi_label; }
  [[nodiscard]] int pairs() const { return static_cast<int>(pairs_.size()); }
  [[nodiscard]] bool is_entity(int index) const { return index >= 0 && index < entities_; }

  /// The variable "this pair has this relation" is this label of this slot.
  [[nodiscard]] int slot(int pair, int relation) const {
    return multi() ? pair * rules_->relations + relation : pair;
  }
  [[nodiscard]] int label(int relation) const { return multi() ? 1 : relation; }
  [[nodiscard]] int pair_in(int slot) const { return multi() ? slot / rules_->relations : slot; }

  /// −1 if it is not listed, or is the pair itself.
  [[nodiscard]] int reverse(int pair) const {
    const auto [head, tail] = pairs_[pair];
    return head == tail ? -1 : index_.find(tail, head);
  }

  const EntityRelationRules* rules_ = nullptr;
  Spans spans_;
  std::span<const EntityRelation::Problem::Pair> pairs_;
  int entities_ = 0;
  PairIndex index_;
  mutable SpanOracle span_oracle_;
  mutable std::vector<int> chosen_;  // scratch
};

}  // namespace amortix::detail
