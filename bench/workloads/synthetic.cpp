#include "bench/workloads/synthetic.h"

#include "bench/workloads/noise.h"

namespace amortix::bench {
namespace {

constexpr int kNeighbours = 2;
constexpr int kCoreRoles = 3;

EntityRelation::Problem draw_relations(const Shape& shape, int types, int relations, Noise& noise) {
  EntityRelation::Problem problem;
  std::vector<int> hidden(4 * shape.scale);
  for (int& type : hidden) problem.add_entity(noise.scores(types, type = noise.below(types), shape.lead - 1));
  const int entities = problem.entities();
  const int reach = shape.local ? kNeighbours : entities;
  for (int head = 0; head < entities; ++head) {
    for (int tail = std::max(0, head - reach); tail < std::min(entities, head + reach + 1); ++tail) {
      const int r = noise.below(relations);
      const bool fits = head < tail && r % types == hidden[head] && r / types % types == hidden[tail];
      if (head != tail) problem.add_relation(head, tail, noise.scores(relations, fits ? r : 0, shape.lead));
    }
  }
  return problem;
}

/// Phrases side by side, each with a shorter candidate or two inside. One in three has a role.
SemanticRoles::Problem draw_roles(const Shape& shape, int labels, Noise& noise) {
  SemanticRoles::Problem problem;
  for (int start = 0, role = 0; problem.candidates() < 10 * shape.scale; start += 4) {
    const int hidden =
        noise.chance(1.0 / 3)
            ? (++role <= kCoreRoles ? role : kCoreRoles + 1 + noise.below(labels - kCoreRoles - 1))
            : 0;
    problem.add_candidate(start, start + 4, noise.scores(labels, hidden, shape.lead));
    for (int inner = noise.below(3); inner > 0; --inner)
      problem.add_candidate(start + inner, start + inner + 1 + noise.below(2),
                            noise.scores(labels, 0, shape.lead));
  }
  return problem;
}

Sequence::Problem draw_tags(const Shape& shape, int types, Noise& noise) {
  Sequence::Problem problem;
  for (int role = 0; problem.tokens() < 20 * shape.scale;) {
    const int type = noise.chance(0.8)   ? -1
                     : role < kCoreRoles ? role++
                                         : kCoreRoles + noise.below(types - kCoreRoles);
    problem.add_token(noise.scores(2 * types + 1, type < 0 ? 0 : 2 * type + 1, shape.lead));
    while (type >= 0 && noise.chance(0.6))
      problem.add_token(noise.scores(2 * types + 1, 2 * type + 2, shape.lead));
  }
  return problem;
}

}  // namespace

Workload synthetic_relations(const Shape& shape, std::size_t count) {
  const int types = 4 * shape.types;
  const int relations = shape.labels > 0 ? shape.labels : 6;
  EntityRelation::Schema schema{numbered("T", types), numbered("R", relations), "R0", {}, true};
  Noise noise;
  for (int r = 1; r < relations; ++r) {
    auto& [name, head, tail] =
        schema.signatures.emplace_back(EntityRelation::Signature{schema.relation_labels[r]});
    for (int i = 0; i < shape.types; ++i) {
      head.push_back(schema.entity_labels[i == 0 ? r % types : noise.below(types)]);
      tail.push_back(schema.entity_labels[i == 0 ? r / types % types : noise.below(types)]);
    }
  }
  return drawn_workload(EntityRelation{schema}, count,
                        [&] { return draw_relations(shape, types, relations, noise); });
}

Workload synthetic_roles(const Shape& shape, std::size_t count) {
  const int labels = shape.labels > 0 ? shape.labels : 29;
  SemanticRoles::Schema schema{numbered("A", labels), "A0"};
  if (!shape.local) schema = {schema.labels, "A0", {"A1", "A2", "A3"}, {{"A4", "A1"}}, {{"A5", "A2"}}};
  Noise noise;
  return drawn_workload(SemanticRoles{schema}, count, [&] { return draw_roles(shape, labels, noise); });
}

Workload synthetic_tags(const Shape& shape, std::size_t count) {
  const int types = (shape.labels > 0 ? shape.labels : 17) / 2;
  Sequence::Schema schema{{"O"}, Sequence::Scheme::bio};
  for (int type = 0; type < types; ++type) {
    schema.tags.insert(schema.tags.end(), {fmt::format("B-{}", type), fmt::format("I-{}", type)});
    if (!shape.local && type < kCoreRoles) schema.at_most[fmt::format("B-{}", type)] = 1;
  }
  Noise noise;
  return drawn_workload(Sequence{schema}, count, [&] { return draw_tags(shape, types, noise); });
}

}  // namespace amortix::bench
