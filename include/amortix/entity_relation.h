// Entities and relations: a type for each entity and a label for each listed pair, such that every
// relation's arguments have types that its signature allows. The entities may be candidate spans, of which
// most are none, and a pair may have several labels.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "amortix/detail/access.h"
#include "amortix/own_rows.h"
#include "amortix/result.h"
#include "amortix/scores.h"

namespace amortix {

/// Immutable and cheap to copy.
class EntityRelation {
 public:
  /// The entity types that a relation allows on each side. An empty list allows any. If a relation
  /// has several signatures, one of them must hold.
  struct Signature {
    std::string relation;
    std::vector<std::string> head = {};
    std::vector<std::string> tail = {};
  };

  /// Which entities may share tokens. `nested` forbids only that two spans cross.
  enum class Overlap { any, nested, none };

  struct Schema {
    std::vector<std::string> entity_labels;
    std::vector<std::string> relation_labels = {};
    std::string no_relation = {};  ///< The label of an unrelated pair.
    std::vector<Signature> signatures = {};
    bool one_direction = false;  ///< A pair is related one way at most.
    std::string no_entity = {};  ///< The label of a candidate that is no entity, and so in no relation.
    Overlap overlap = Overlap::any;
    std::vector<std::string> symmetric = {};  ///< Relations that hold in both directions, or in neither.
    bool multi_label = false;  ///< Each relation is on or off, and gains its score minus `threshold` when on.
    double threshold = 0;
    ScoreKind scores = ScoreKind::additive;
    std::string rules = {};   ///< See `with_rules`.
    bool multi_type = false;  ///< Each type of an entity is on or off, and gains its score when on.
  };

  /// One sentence. Scores follow the schema's label order.
  class Problem : public detail::WholeProblem {
   public:
    /// Returns the entity's index.
    int add_entity(Scores scores);

    /// The same for the tokens [start, end), as `Schema::overlap` needs it.
    int add_entity(int start, int end, Scores scores);

    /// Adds `count` entities, whose scores follow each other.
    void add_entities(int count, Scores scores);

    /// Lists the ordered pair of entities (head, tail), and returns the pair's index.
    int add_relation(int head, int tail, Scores scores);

    /// Lists several, from the head and tail of each, and scores that follow each other.
    void add_relations(std::span<const int> pairs, Scores scores);

    /// Empties the problem and keeps its memory for the next.
    void clear() { data_.clear(); }

    [[nodiscard]] int entities() const;
    [[nodiscard]] int relations() const;
    [[nodiscard]] int head(int relation) const;
    [[nodiscard]] int tail(int relation) const;

    /// For `add_row`.
    [[nodiscard]] static Choice entity_is(int entity, int label) { return {0, entity, label}; }
    [[nodiscard]] static Choice relation_is(int relation, int label) { return {1, relation, label}; }
  };

  /// Indices into the schema's labels, in the problem's order. Empty unless `feasible()`.
  struct Answer : Result {
    std::vector<int> entities;
    std::vector<int> relations;
    std::vector<std::vector<int>> relation_sets = {};  ///< Under `multi_label`, in place of `relations`.
    std::vector<std::vector<int>> entity_sets = {};    ///< Under `multi_type`, in place of `entities`.
  };

  /// Throws if the schema repeats a label, names an unknown one, or has keys that contradict each other.
  explicit EntityRelation(Schema schema);

  /// The same task under more rules, in the language of docs/rules.md. They speak of
  /// `entity(i, label)`, `relation(head, tail, label)` and `span(i, start, end)`. Throws if the text is
  /// faulty.
  [[nodiscard]] EntityRelation with_rules(std::string_view text) const;

  [[nodiscard]] const Schema& schema() const;

 private:
  friend struct detail::Access;
  std::shared_ptr<const detail::Preset> preset_;
};

/// The text of a schema file.
[[nodiscard]] std::string to_json(const EntityRelation::Schema& schema);

}  // namespace amortix
