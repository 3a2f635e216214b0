#include "tests/support/cases.h"

#include <algorithm>
#include <array>
#include <string>

namespace amortix::test {
namespace {

using Names = std::vector<std::string>;

Names names(char letter, int count) {
  Names list(count);
  for (int i = 0; i < count; ++i) list[i] = letter + std::to_string(i);
  return list;
}

Names some_of(const Names& all, Random& random) {
  Names some;
  std::ranges::copy_if(all, std::back_inserter(some), [&](const auto&) { return random.chance(0.45); });
  return some;
}

const std::string& one_of(const Names& all, Random& random) {
  return all[random.between(0, static_cast<int>(all.size()) - 1)];
}

bool has(const Names& list, const std::string& name) { return std::ranges::find(list, name) != list.end(); }

EntityRelation::Schema entity_relation_schema(Random& random) {
  EntityRelation::Schema schema{names('T', random.between(1, 3)), names('R', random.between(1, 4))};
  schema.no_relation = one_of(schema.relation_labels, random);
  schema.one_direction = random.chance(0.6);
  for (const std::string& relation : schema.relation_labels) {
    if (!random.chance(relation == schema.no_relation ? 0.1 : 0.85)) continue;
    schema.signatures.push_back(
        {relation, some_of(schema.entity_labels, random), some_of(schema.entity_labels, random)});
  }
  return schema;
}

SemanticRoles::Schema semantic_roles_schema(Random& random) {
  SemanticRoles::Schema schema{names('A', random.between(2, 4)), {}};
  schema.no_role = one_of(schema.labels, random);
  for (const std::string& label : schema.labels) {
    const double weight = label == schema.no_role ? 0.1 : 1;
    if (random.chance(0.5 * weight)) schema.unique.push_back(label);
    if (random.chance(0.3 * weight)) schema.references[label] = one_of(schema.labels, random);
    if (random.chance(0.3 * weight)) schema.continuations[label] = one_of(schema.labels, random);
  }
  return schema;
}

Sequence::Schema sequence_schema(Random& random) {
  const std::array<Names, 5> tags{{{"N", "V", "I-X"},
                                   {"O", "B-X", "I-X", "B-Y", "I-Y"},
                                   {"I-X", "B-X", "O", "I-Y", "B-Y"},
                                   {"O", "B-X", "I-X", "E-X", "S-X", "B-Y", "E-Y"},
                                   {"B-X", "I-X", "L-X", "U-X", "O", "L-Y"}}};
  const int scheme = random.between(0, 4);
  Sequence::Schema schema{tags.at(scheme), static_cast<Sequence::Scheme>(scheme)};
  for (const std::string& tag : schema.tags) {
    if (random.chance(0.3)) schema.at_most[tag] = random.between(0, 2);
    if (random.chance(0.12)) schema.at_least[tag] = random.between(0, 2);
  }
  return schema;
}

/// The manual's table of schemes. "" stands before the first tag and after the last.
bool may_follow(Sequence::Scheme scheme, const std::string& before, const std::string& tag) {
  const auto is = [](const std::string& name, std::string_view prefixes) {
    return name.size() == 3 && prefixes.find(name[0]) != std::string::npos;
  };
  const bool continues = is(before, "BI") && tag.size() == 3 && before[2] == tag[2];
  if (scheme == Sequence::Scheme::none) return true;
  if (scheme == Sequence::Scheme::bio) return !is(tag, "I") || continues;
  if (scheme == Sequence::Scheme::iob1) return !is(tag, "B") || continues;
  return (!is(tag, "IEL") || continues) && (!is(before, "BI") || (is(tag, "IEL") && continues));
}

}  // namespace

EntityRelationCase::EntityRelationCase(Random& random, int most_entities, int most_pairs)
    : task{entity_relation_schema(random)}, entities{random.between(0, most_entities)} {
  for (const int code : random.permutation(entities * entities)) {
    const int head = code / entities;
    const int tail = code % entities;
    if (std::ssize(pairs) < most_pairs && random.chance(head == tail ? 0.1 : 0.9))
      pairs.emplace_back(head, tail);
  }
  scores.assign(entities, std::vector<double>(task.schema().entity_labels.size()));
  scores.resize(entities + pairs.size(), std::vector<double>(task.schema().relation_labels.size()));
}

bool EntityRelationCase::feasible(std::span<const int> labels) const {
  const auto& schema = task.schema();
  const auto relation = [&](std::size_t pair) -> const std::string& {
    return schema.relation_labels[labels[entities + pair]];
  };
  const auto fits = [&](const Names& types, int entity) {
    return types.empty() || has(types, schema.entity_labels[labels[entity]]);
  };
  for (std::size_t p = 0; p < pairs.size(); ++p) {
    const auto [head, tail] = pairs[p];
    for (const auto& signature : schema.signatures) {
      if (signature.relation == relation(p) && !(fits(signature.head, head) && fits(signature.tail, tail)))
        return false;
    }
    for (std::size_t q = 0; q < p && schema.one_direction; ++q) {
      if (pairs[q] == std::pair{tail, head} && relation(p) != schema.no_relation &&
          relation(q) != schema.no_relation)
        return false;
    }
  }
  return true;
}

EntityRelation::Problem EntityRelationCase::problem() const {
  EntityRelation::Problem problem;
  for (int e = 0; e < entities; ++e) problem.add_entity(scores[e]);
  for (std::size_t p = 0; p < pairs.size(); ++p)
    problem.add_relation(pairs[p].first, pairs[p].second, scores[entities + p]);
  return problem;
}

EntityRelation::Answer EntityRelationCase::answer(std::span<const int> labels) const {
  return {{}, {labels.begin(), labels.begin() + entities}, {labels.begin() + entities, labels.end()}};
}

std::vector<int> EntityRelationCase::labels(const EntityRelation::Answer& answer) {
  std::vector<int> labels = answer.entities;
  std::ranges::copy(answer.relations, std::back_inserter(labels));
  return labels;
}

SemanticRolesCase::SemanticRolesCase(Random& random, int most_candidates)
    : task{semantic_roles_schema(random)} {
  for (int count = random.between(0, most_candidates); count > 0; --count) {
    const int start = random.between(0, most_candidates + 2);
    spans.emplace_back(start, start + random.between(1, 3));
  }
  scores.assign(spans.size(), std::vector<double>(task.schema().labels.size()));
}

bool SemanticRolesCase::feasible(std::span<const int> labels) const {
  const auto& schema = task.schema();
  for (std::size_t i = 0; i < spans.size(); ++i) {
    const std::string& own = schema.labels[labels[i]];
    bool lacks_referent = schema.references.contains(own);
    bool lacks_beginning = schema.continuations.contains(own);
    for (std::size_t j = 0; j < spans.size(); ++j) {
      if (j == i) continue;
      const std::string& other = schema.labels[labels[j]];
      const bool overlap = spans[i].first < spans[j].second && spans[j].first < spans[i].second;
      if (overlap && own != schema.no_role && other != schema.no_role) return false;
      if (own == other && has(schema.unique, own)) return false;
      if (lacks_referent && schema.references.at(own) == other) lacks_referent = false;
      if (lacks_beginning && schema.continuations.at(own) == other && spans[j].second <= spans[i].first)
        lacks_beginning = false;
    }
    if (lacks_referent || lacks_beginning) return false;
  }
  return true;
}

SemanticRoles::Problem SemanticRolesCase::problem() const {
  SemanticRoles::Problem problem;
  for (std::size_t i = 0; i < spans.size(); ++i)
    problem.add_candidate(spans[i].first, spans[i].second, scores[i]);
  return problem;
}

SequenceCase::SequenceCase(Random& random, int most_tokens)
    : task{sequence_schema(random)},
      scores(random.between(0, most_tokens), std::vector<double>(task.schema().tags.size())) {}

bool SequenceCase::feasible(std::span<const int> labels) const {
  const auto& schema = task.schema();
  Names tags{""};
  for (const int label : labels) tags.push_back(schema.tags[label]);
  tags.emplace_back();
  for (std::size_t t = 1; t < tags.size(); ++t) {
    if (!may_follow(schema.scheme, tags[t - 1], tags[t])) return false;
  }
  const auto too_many = [&](const auto& limit) {
    return std::ranges::count(tags, limit.first) > limit.second;
  };
  const auto too_few = [&](const auto& limit) {
    return std::ranges::count(tags, limit.first) < limit.second;
  };
  return std::ranges::none_of(schema.at_most, too_many) && std::ranges::none_of(schema.at_least, too_few);
}

Sequence::Problem SequenceCase::problem() const {
  Sequence::Problem problem;
  for (const auto& token : scores) problem.add_token(token);
  return problem;
}

void rescore(std::vector<std::vector<double>>& scores, Random& random, Style style) {
  for (auto& group : scores) group = random.scores(static_cast<int>(group.size()), style);
}

std::vector<Solver> every_solver(Options options) {
  std::vector<Solver> solvers;
  solvers.emplace_back(options);
  if (!options.reuse) options.reuse = {Condition::dominated_cone, Condition::margin};
  for (const Split split : {Split::whole, Split::coarse, Split::fine}) {
    for (const BaseSolver oracle : {BaseSolver::automatic, BaseSolver::glpk}) {
      options.split = split;
      options.oracle = oracle;
      solvers.emplace_back(options);
    }
  }
  return solvers;
}

}  // namespace amortix::test
