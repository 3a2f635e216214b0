// Between a corpus's items and each task's problems and answers.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "amortix/scores.h"
#include "base/typed_text.h"
#include "learn/corpus.h"

namespace amortix::detail {

/// What a task says about one list of items.
struct CorpusList {
  /// The index of a label, however its accents are stored; −1 if the schema lacks it.
  [[nodiscard]] int find(std::string_view name) const {
    auto found = std::ranges::find(labels, name);
    if (found == labels.end()) found = std::ranges::find(labels, composed(name), composed);
    return found == labels.end() ? -1 : static_cast<int>(found - labels.begin());
  }

  [[nodiscard]] bool can_have_none() const { return several || !none.empty(); }

  const Names& labels;
  std::string_view blank;  ///< The label that a corpus leaves out; empty if there is none.
  std::string_view none;   ///< The label that says "none", such as the blank one; empty if there is none.
  bool several = false;    ///< An item may have any number of labels.
};

inline std::vector<CorpusList> corpus_lists(const EntityRelation::Schema& schema) {
  return {{schema.entity_labels, "", schema.no_entity, schema.multi_type},
          {schema.relation_labels, schema.no_relation, schema.no_relation, schema.multi_label}};
}
inline std::vector<CorpusList> corpus_lists(const SemanticRoles::Schema& schema) {
  return {{schema.labels, schema.no_role, schema.no_role}};
}
inline std::vector<CorpusList> corpus_lists(const Sequence::Schema& schema) {
  return {{schema.tags, "", std::ranges::count(schema.tags, "O") > 0 ? "O" : ""}};
}

inline void add_item(const CorpusProblem::Item& item, Scores scores, EntityRelation::Problem& problem) {
  item.list == 0 ? problem.add_entity(item.first, item.second, scores)
                 : problem.add_relation(item.first, item.second, scores);
}
inline void add_item(const CorpusProblem::Item& item, Scores scores, SemanticRoles::Problem& problem) {
  problem.add_candidate(item.first, item.second, scores);
}
inline void add_item(const CorpusProblem::Item& /*item*/, Scores scores, Sequence::Problem& problem) {
  problem.add_token(scores);
}

inline std::vector<int>& labels_in(EntityRelation::Answer& answer, int list) {
  return list == 0 ? answer.entities : answer.relations;
}
inline std::vector<int>& labels_in(SemanticRoles::Answer& answer, int /*list*/) { return answer.roles; }
inline std::vector<int>& labels_in(Sequence::Answer& answer, int /*list*/) { return answer.tags; }

/// Appends the labels of the next item.
template <class Answer>
void add_labels(const CorpusList& list, int index, std::vector<int> labels, Answer& answer) {
  if constexpr (requires { answer.relation_sets; }) {
    if (list.several)
      return (index == 0 ? answer.entity_sets : answer.relation_sets).push_back(std::move(labels));
  }
  labels_in(answer, index).push_back(labels.at(0));
}

/// The labels of each item.
template <class Answer>
std::vector<std::vector<int>> item_labels(Answer answer, int lists) {
  std::vector<std::vector<int>> items;
  if constexpr (requires { answer.entity_sets; }) items = answer.entity_sets;
  for (int list = 0; list < lists; ++list) {
    for (const int label : labels_in(answer, list)) items.push_back({label});
  }
  if constexpr (requires { answer.relation_sets; })
    items.insert(items.end(), answer.relation_sets.begin(), answer.relation_sets.end());
  return items;
}

}  // namespace amortix::detail
