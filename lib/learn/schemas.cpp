#include "learn/schemas.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "amortix/error.h"

namespace amortix::detail {
namespace {

using NameSet = std::set<std::string>;

struct Census {
  void add(const CorpusProblem& problem) {
    for (const auto& [list, first, second, names] : problem.items) {
      labels.at(list).insert(names.begin(), names.end());
      has_sets.at(list) |= list == 0 ? names.size() != 1 : names.size() > 1;
      for (std::size_t r = 0; list == 1 && r < names.size(); ++r) {
        const Names& tails = problem.items[second].labels;
        for (const std::string& head : problem.items[first].labels)
          tails_of[names[r]][head].insert(tails.begin(), tails.end());
      }
    }
  }

  /// The labels of one list, after a blank one that is named unlike them.
  [[nodiscard]] Names with_blank(int list, std::string blank) const {
    while (labels.at(list).contains(blank)) blank += '_';
    Names all{blank};
    all.insert(all.end(), labels.at(list).begin(), labels.at(list).end());
    return all;
  }

  std::array<NameSet, 2> labels;
  std::array<bool, 2> has_sets{};
  std::map<std::string, std::map<std::string, NameSet>>
      tails_of;  // It is by relation, and then by the head's type.
};

/// Heads with the same tails share a signature. Where entities have several types, it is unknown which of
/// them a relation needs, so each relation gets one signature with all that it was seen with.
EntityRelation::Schema relations_schema(const Census& census) {
  EntityRelation::Schema schema{{census.labels[0].begin(), census.labels[0].end()}};
  schema.multi_type = census.has_sets[0];
  schema.multi_label = census.has_sets[1];
  schema.relation_labels = census.with_blank(1, "none");
  if (schema.multi_label || census.labels[1].empty()) {
    schema.relation_labels.erase(schema.relation_labels.begin());
  } else {
    schema.no_relation = schema.relation_labels[0];
  }
  for (const auto& [relation, by_head] : census.tails_of) {
    NameSet all;
    for (const auto& [head, tails] : by_head) all.insert(tails.begin(), tails.end());
    std::map<NameSet, Names> heads_of;
    for (const auto& [head, tails] : by_head) heads_of[schema.multi_type ? all : tails].push_back(head);
    for (const auto& [tails, heads] : heads_of)
      schema.signatures.push_back({relation, heads, {tails.begin(), tails.end()}});
  }
  return schema;
}

}  // namespace

BuiltInTask task_of(std::span<const std::unique_ptr<Corpus>> corpora, TaskKind kind) {
  Census census;
  for (const auto& corpus : corpora) {
    for (std::size_t i = 0; i < corpus->size(); ++i) census.add(corpus->problem(i));
  }
  if (census.labels[0].empty()) throw Error{"the corpora have no labels to make a schema of"};
  if (kind == TaskKind::entity_relation) return EntityRelation{relations_schema(census)};
  if (kind == TaskKind::sequence) return Sequence{{{census.labels[0].begin(), census.labels[0].end()}}};
  const Names roles = census.with_blank(0, "O");
  return SemanticRoles{{roles, roles[0]}};
}

}  // namespace amortix::detail
