// Between a corpus's items and each task's problems and answers.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "amortix/scores.h"
#include "io/corpus.h"

namespace amortix::detail {

/// What a task says about one list of items.
struct ItemList {
  const Names& labels;
  std::string_view blank;  ///< The label that a corpus leaves out; empty if there is none.
  std::string_view field;  ///< In a stream, as are the names of an item's two numbers.
  std::string_view first = "start";
  std::string_view second = "end";
};

inline std::vector<ItemList> item_lists(const EntityRelation::Schema& schema) {
  return {{schema.entity_labels, "", "entities"},
          {schema.relation_labels, schema.no_relation, "relations", "head", "tail"}};
}
inline std::vector<ItemList> item_lists(const SemanticRoles::Schema& schema) {
  return {{schema.labels, schema.no_role, "candidates"}};
}
inline std::vector<ItemList> item_lists(const Sequence::Schema& schema) {
  return {{schema.tags, "", "tokens"}};
}

inline void add_item(const Instance::Item& item, Scores scores, EntityRelation::Problem& problem) {
  item.list == 0 ? problem.add_entity(scores) : problem.add_relation(item.first, item.second, scores);
}
inline void add_item(const Instance::Item& item, Scores scores, SemanticRoles::Problem& problem) {
  problem.add_candidate(item.first, item.second, scores);
}
inline void add_item(const Instance::Item& /*item*/, Scores scores, Sequence::Problem& problem) {
  problem.add_token(scores);
}

inline std::vector<int>& labels_in(EntityRelation::Answer& answer, int list) {
  return list == 0 ? answer.entities : answer.relations;
}
inline std::vector<int>& labels_in(SemanticRoles::Answer& answer, int /*list*/) { return answer.roles; }
inline std::vector<int>& labels_in(Sequence::Answer& answer, int /*list*/) { return answer.tags; }

}  // namespace amortix::detail
