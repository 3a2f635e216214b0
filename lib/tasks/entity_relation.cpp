#include "amortix/entity_relation.h"

#include <array>
#include <utility>

#include "amortix/error.h"
#include "tasks/entity_relation_view.h"

namespace amortix {

int EntityRelation::Problem::add_entity(int start, int end, Scores scores) {
  detail::validate_span("entities", entities(), {start, end});
  const int index = entities_.add(scores);
  spans_.push_back({start, end});
  return index;
}

int EntityRelation::Problem::add_relation(int head, int tail, Scores scores) {
  add_relations(std::array{head, tail}, scores);
  return relations() - 1;
}

void EntityRelation::Problem::add_relations(std::span<const int> pairs, Scores scores) {
  if (pairs.size() % 2 != 0) throw Error{"relations: each needs a head and a tail"};
  relations_.add(scores, static_cast<int>(pairs.size() / 2));
  for (std::size_t i = 0; i < pairs.size(); i += 2) pairs_.push_back({pairs[i], pairs[i + 1]});
}

void EntityRelation::Problem::clear() {
  clear_rows();
  entities_.clear();
  relations_.clear();
  spans_.clear();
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
  static_cast<const detail::EntityRelationView&>(view).unpack(labels, answer);
}

std::vector<int> EntityRelation::pack(const detail::View& view, const Answer& answer) {
  return static_cast<const detail::EntityRelationView&>(view).pack(answer);
}

}  // namespace amortix
