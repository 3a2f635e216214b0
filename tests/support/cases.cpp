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

bool contains(const Names& list, const std::string& name) {
  return std::ranges::find(list, name) != list.end();
}

EntityRelation::Schema entity_relation_schema(Random& random) {
  EntityRelation::Schema schema{names('T', random.between(1, 3)), names('R', random.between(1, 4))};
  schema.scores = ScoreKind::additive;
  schema.no_relation = one_of(schema.relation_labels, random);
  schema.one_direction = random.chance(0.6);
  for (const std::string& relation : schema.relation_labels) {
    if (!random.chance(relation == schema.no_relation ? 0.1 : 0.85)) continue;
    schema.signatures.push_back(
        {relation, some_of(schema.entity_labels, random), some_of(schema.entity_labels, random)});
  }
  return schema;
}

EntityRelation::Schema neural_schema(Random& random) {
  EntityRelation::Schema schema{names('T', random.between(2, 3)), {}};
  schema.scores = ScoreKind::additive;
  const Names types = schema.entity_labels;
  if (random.chance(0.7))
    schema.no_entity =
        *schema.entity_labels.insert(schema.entity_labels.begin() + random.between(0, 2), "none");
  if (!schema.no_entity.empty()) schema.overlap = static_cast<EntityRelation::Overlap>(random.between(0, 2));
  schema.multi_label = random.chance(0.5);
  schema.one_direction = random.chance(0.5);
  schema.relation_labels = names('R', schema.multi_label ? 2 : 4);
  if (!schema.multi_label) schema.no_relation = one_of(schema.relation_labels, random);
  for (const std::string& relation : schema.relation_labels) {
    if (relation == schema.no_relation) continue;
    if (random.chance(0.35)) schema.symmetric.push_back(relation);
    for (int count = random.between(0, 3); count > 0; --count)
      schema.signatures.push_back({relation, some_of(types, random), some_of(types, random)});
  }
  return schema;
}

SemanticRoles::Schema semantic_roles_schema(Random& random) {
  SemanticRoles::Schema schema{names('A', random.between(2, 4)), {}};
  schema.scores = ScoreKind::additive;
  schema.no_role = one_of(schema.labels, random);
  for (const std::string& label : schema.labels) {
    const double weight = label == schema.no_role ? 0.1 : 1;
    if (random.chance(0.5 * weight)) schema.unique.push_back(label);
    if (random.chance(0.3 * weight)) schema.references[label] = one_of(schema.labels, random);
    if (random.chance(0.3 * weight)) schema.continuations[label] = one_of(schema.labels, random);
  }
  return schema;
}

Sequence::Schema sequence_schema(Random& random, bool neural) {
  const std::array<Names, 6> tags{{{"N", "V", "I-X"},
                                   {"O", "B-X", "I-X", "B-Y", "I-Y"},
                                   {"I-X", "B-X", "O", "I-Y", "B-Y"},
                                   {"O", "B-X", "I-X", "E-X", "S-X", "B-Y", "E-Y"},
                                   {"B-X", "I-X", "L-X", "U-X", "O", "L-Y"},
                                   {"B-X", "M-X", "E-X", "S-X", "O", "M-Y"}}};
  const int scheme = random.between(0, 5);
  Sequence::Schema schema{tags.at(scheme), static_cast<Sequence::Scheme>(scheme)};
  schema.scores = ScoreKind::additive;
  for (const std::string& tag : schema.tags) {
    if (random.chance(0.3)) schema.at_most[tag] = random.between(0, 2);
    if (random.chance(0.12)) schema.at_least[tag] = random.between(0, 2);
    if (neural && random.chance(0.25)) schema.references[tag] = one_of(schema.tags, random);
    if (neural && random.chance(0.25)) schema.continuations[tag] = one_of(schema.tags, random);
  }
  return schema;
}

}  // namespace

bool may_follow(Sequence::Scheme scheme, const std::string& before, const std::string& tag) {
  const auto is = [](const std::string& name, std::string_view prefixes) {
    return name.size() == 3 && prefixes.find(name[0]) != std::string::npos;
  };
  const bool continues = is(before, "BIM") && tag.size() == 3 && before[2] == tag[2];
  if (scheme == Sequence::Scheme::none) return true;
  if (scheme == Sequence::Scheme::bio) return !is(tag, "I") || continues;
  if (scheme == Sequence::Scheme::iob1) return !is(tag, "B") || continues;
  return (!is(tag, "IMEL") || continues) && (!is(before, "BIM") || (is(tag, "IMEL") && continues));
}

EntityRelationCase::EntityRelationCase(Random& random, int most_entities, int most_pairs, bool neural)
    : task{neural ? neural_schema(random) : entity_relation_schema(random)},
      entities{random.between(0, most_entities)} {
  for (int e = 0; e < entities; ++e) {
    const int start = neural ? random.between(0, most_entities) : 0;
    spans.emplace_back(start, start + (neural ? random.between(1, 3) : 1));
  }
  for (const int code : random.permutation(entities * entities)) {
    const int head = code / entities;
    const int tail = code % entities;
    if (std::ssize(pairs) < most_pairs && random.chance(head == tail ? 0.1 : 0.9))
      pairs.emplace_back(head, tail);
  }
  scores.assign(entities, std::vector<double>(task.schema().entity_labels.size()));
  const std::size_t relations = task.schema().relation_labels.size();
  const bool multi = task.schema().multi_label;
  scores.resize(entities + pairs.size() * (multi ? relations : 1),
                std::vector<double>(multi ? 2 : relations));
}

bool EntityRelationCase::has(std::span<const int> labels, std::size_t pair, int relation) const {
  const auto& schema = task.schema();
  if (schema.multi_label) return labels[entities + pair * schema.relation_labels.size() + relation] == 1;
  return labels[entities + pair] == relation;
}

bool EntityRelationCase::types_fit(int relation, int head_type, int tail_type) const {
  const auto& schema = task.schema();
  const std::string& name = schema.relation_labels[relation];
  const std::string& head = schema.entity_labels[head_type];
  const std::string& tail = schema.entity_labels[tail_type];
  const auto own = [&](const auto& signature) { return signature.relation == name; };
  const auto holds = [&](const auto& signature) {
    return own(signature) && (signature.head.empty() || contains(signature.head, head)) &&
           (signature.tail.empty() || contains(signature.tail, tail));
  };
  if (std::ranges::any_of(schema.signatures, own) && std::ranges::none_of(schema.signatures, holds))
    return false;
  return name == schema.no_relation || (head != schema.no_entity && tail != schema.no_entity);
}

bool EntityRelationCase::allows(std::span<const int> labels, std::size_t pair, int relation) const {
  const auto& schema = task.schema();
  const std::string& name = schema.relation_labels[relation];
  if (!types_fit(relation, labels[pairs[pair].first], labels[pairs[pair].second])) return false;
  if (name == schema.no_relation) return true;

  const std::size_t back =
      std::ranges::find(pairs, std::pair{pairs[pair].second, pairs[pair].first}) - pairs.begin();
  if (back == pairs.size() || back == pair) return true;
  if (contains(schema.symmetric, name)) return has(labels, back, relation);
  if (!schema.one_direction) return true;
  if (schema.multi_label) return !has(labels, back, relation);
  const std::string& other = schema.relation_labels[labels[entities + back]];
  return other == schema.no_relation || contains(schema.symmetric, other);
}

bool EntityRelationCase::clash(int a, int b) const {
  const bool share = a != b && spans[a].first < spans[b].second && spans[b].first < spans[a].second;
  const bool cross = share && spans[a].first < spans[b].first && spans[a].second < spans[b].second;
  const EntityRelation::Overlap overlap = task.schema().overlap;
  return overlap == EntityRelation::Overlap::none ? share
                                                  : overlap == EntityRelation::Overlap::nested && cross;
}

bool EntityRelationCase::spans_fit(std::span<const int> labels) const {
  const auto is_entity = [&](int e) {
    return task.schema().entity_labels[labels[e]] != task.schema().no_entity;
  };
  for (int a = 0; a < entities; ++a) {
    for (int b = 0; b < entities; ++b) {
      if (clash(a, b) && is_entity(a) && is_entity(b)) return false;
    }
  }
  return true;
}

bool EntityRelationCase::feasible(std::span<const int> labels) const {
  for (std::size_t p = 0; p < pairs.size(); ++p) {
    for (int r = 0; r < std::ssize(task.schema().relation_labels); ++r) {
      if (has(labels, p, r) && !allows(labels, p, r)) return false;
    }
  }
  return spans_fit(labels);
}

EntityRelation::Problem EntityRelationCase::problem() const {
  EntityRelation::Problem problem;
  for (int e = 0; e < entities; ++e) problem.add_entity(spans[e].first, spans[e].second, scores[e]);
  auto next = scores.begin() + entities;
  for (const auto& [head, tail] : pairs) {
    std::vector<double> own = task.schema().multi_label ? std::vector<double>{} : *next++;
    while (own.size() < task.schema().relation_labels.size()) own.push_back(next++->at(1));
    problem.add_relation(head, tail, own);
  }
  return problem;
}

EntityRelation::Answer EntityRelationCase::answer(std::span<const int> labels) const {
  EntityRelation::Answer answer{{}, {labels.begin(), labels.begin() + entities}, {}};
  if (!task.schema().multi_label) answer.relations.assign(labels.begin() + entities, labels.end());
  for (std::size_t p = 0; task.schema().multi_label && p < pairs.size(); ++p) {
    auto& set = answer.relation_sets.emplace_back();
    for (int r = 0; r < std::ssize(task.schema().relation_labels); ++r) {
      if (has(labels, p, r)) set.push_back(r);
    }
  }
  return answer;
}

std::vector<int> EntityRelationCase::labels(const EntityRelation::Answer& answer) const {
  std::vector<int> labels = answer.entities;
  std::ranges::copy(answer.relations, std::back_inserter(labels));
  for (const std::vector<int>& set : answer.relation_sets) {
    for (int r = 0; r < std::ssize(task.schema().relation_labels); ++r)
      labels.push_back(static_cast<int>(std::ranges::count(set, r)));
  }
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
      if (own == other && contains(schema.unique, own)) return false;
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

SequenceCase::SequenceCase(Random& random, int most_tokens, bool neural)
    : task{sequence_schema(random, neural)},
      scores(random.between(0, most_tokens), std::vector<double>(task.schema().tags.size())),
      skipped(scores.size()) {
  while (neural && random.chance(0.5))
    skipped.insert(skipped.begin() + random.between(0, static_cast<int>(skipped.size())), true);
}

bool SequenceCase::feasible(std::span<const int> labels) const {
  const auto& schema = task.schema();
  Names tags{""};
  for (const int label : labels) tags.push_back(schema.tags[label]);
  tags.emplace_back();
  for (std::size_t t = 1; t < tags.size(); ++t) {
    if (!may_follow(schema.scheme, tags[t - 1], tags[t])) return false;
    const auto own = tags.begin() + static_cast<std::ptrdiff_t>(t);
    const auto before = [&](const std::string& tag) { return std::find(tags.begin(), own, tag) != own; };
    const auto after = [&](const std::string& tag) {
      return std::find(own + 1, tags.end(), tag) != tags.end();
    };
    if (schema.continuations.contains(*own) && !before(schema.continuations.at(*own))) return false;
    if (schema.references.contains(*own) && !before(schema.references.at(*own)) &&
        !after(schema.references.at(*own)))
      return false;
  }
  const auto too_many = [&](const auto& limit) {
    return std::ranges::count(tags, limit.first) > limit.second;
  };
  const auto too_few = [&](const auto& limit) {
    return std::ranges::count(tags, limit.first) < limit.second;
  };
  return std::ranges::none_of(schema.at_most, too_many) && std::ranges::none_of(schema.at_least, too_few);
}

void SequenceCase::set_transitions(std::vector<std::vector<double>> transitions) {
  Sequence::Schema schema = task.schema();
  schema.transitions = std::move(transitions);
  task = Sequence{std::move(schema)};
}

Sequence::Problem SequenceCase::problem() const {
  Sequence::Problem problem;
  auto next = scores.begin();
  for (const bool skip : skipped) skip ? problem.skip_token() : problem.add_token(*next++);
  return problem;
}

Sequence::Answer SequenceCase::answer(std::span<const int> labels) const {
  Sequence::Answer answer;
  auto next = labels.begin();
  for (const bool skip : skipped) answer.tags.push_back(skip ? Sequence::kSkipped : *next++);
  return answer;
}

std::vector<int> SequenceCase::labels(const Sequence::Answer& answer) const {
  std::vector<int> labels;
  for (std::size_t t = 0; t < answer.tags.size(); ++t) {
    if (!skipped.at(t) || answer.tags[t] != Sequence::kSkipped) labels.push_back(answer.tags[t]);
  }
  return labels;
}

void rescore(std::vector<std::vector<double>>& scores, Random& random, Style style) {
  for (auto& group : scores) group = random.scores(static_cast<int>(group.size()), style);
}

std::vector<Options> every_setting(Options options, Size size) {
  std::vector settings{options};
  if (!options.reuse) options.reuse = {Condition::dominated_cone, Condition::margin};
  for (const Split split : {Split::whole, Split::coarse, Split::fine}) {
    for (const BaseSolver oracle : {BaseSolver::automatic, BaseSolver::glpk, BaseSolver::diagram}) {
      options.split = split;
      options.oracle = oracle;
      if (size != Size::large || oracle != BaseSolver::diagram) settings.push_back(options);
    }
  }
  return settings;
}

std::vector<Solver> every_solver(const Options& options, Size size) {
  std::vector<Solver> solvers;
  for (const Options& setting : every_setting(options, size)) solvers.emplace_back(setting);
  return solvers;
}

}  // namespace amortix::test
