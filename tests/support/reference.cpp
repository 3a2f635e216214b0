#include "tests/support/reference.h"

#include "bench/peers/plain_glpk.h"

namespace amortix::test {
namespace {

using Terms = std::vector<detail::Term>;

int index_of(const std::vector<std::string>& names, const std::string& name) {
  return static_cast<int>(std::ranges::find(names, name) - names.begin());
}

detail::Term relation_term(const EntityRelationCase& example, int pair, int relation, double coefficient) {
  const auto& schema = example.task.schema();
  const int relations = static_cast<int>(schema.relation_labels.size());
  if (schema.multi_label) return {example.entities + pair * relations + relation, 1, coefficient};
  return {example.entities + pair, relation, coefficient};
}

}  // namespace

Reference::Reference(const EntityRelationCase& example) {
  const auto& schema = example.task.schema();
  add_groups(example.scores);
  for (int pair = 0; pair < std::ssize(example.pairs); ++pair) {
    for (int relation = 0; relation < std::ssize(schema.relation_labels); ++relation) {
      add_types(example, pair, relation);
      add_reverse(example, pair, relation);
    }
  }
  for (int a = 0; a < example.entities; ++a) {
    for (int b = 0; b < example.entities; ++b) {
      if (example.clash(a, b)) either_is(index_of(schema.entity_labels, schema.no_entity), a, b);
    }
  }
}

/// With this relation and any one type of the head, the tail has a type that fits.
void Reference::add_types(const EntityRelationCase& example, int pair, int relation) {
  const int types = static_cast<int>(example.task.schema().entity_labels.size());
  for (int head = 0; head < types; ++head) {
    Terms terms{relation_term(example, pair, relation, 1), {example.pairs[pair].first, head, 1}};
    for (int tail = 0; tail < types; ++tail) {
      if (example.types_fit(relation, head, tail)) terms.push_back({example.pairs[pair].second, tail, -1});
    }
    at_most(1, terms);
  }
}

void Reference::add_reverse(const EntityRelationCase& example, int pair, int relation) {
  const auto& schema = example.task.schema();
  const auto& pairs = example.pairs;
  const auto back = static_cast<int>(
      std::ranges::find(pairs, std::pair{pairs[pair].second, pairs[pair].first}) - pairs.begin());
  const auto is_symmetric = [&](int r) {
    return std::ranges::count(schema.symmetric, schema.relation_labels[r]) > 0;
  };
  const auto is_directed = [&](int r) {
    return schema.relation_labels[r] != schema.no_relation && !is_symmetric(r);
  };
  if (back == pair || back == std::ssize(pairs)) return;
  Terms terms{relation_term(example, pair, relation, 1)};
  if (is_symmetric(relation)) at_most(0, {terms[0], relation_term(example, back, relation, -1)});
  if (!schema.one_direction || !is_directed(relation)) return;
  for (int other = 0; other < std::ssize(schema.relation_labels); ++other) {
    if (schema.multi_label ? other == relation : is_directed(other))
      terms.push_back(relation_term(example, back, other, 1));
  }
  at_most(1, terms);
}

template <class Schema, class Before>
void Reference::add_needs(const Schema& schema, const std::vector<std::string>& labels, int count,
                          const Before& before) {
  for (const auto* needs : {&schema.references, &schema.continuations}) {
    for (const auto& [label, needed] : *needs) {
      for (int i = 0; i < count; ++i) {
        Terms terms{{i, index_of(labels, label), 1}};
        for (int j = 0; j < count; ++j) {
          if (needs == &schema.references ? j != i : before(j, i))
            terms.push_back({j, index_of(labels, needed), -1});
        }
        at_most(0, terms);
      }
    }
  }
}

Reference::Reference(const SemanticRolesCase& example) {
  const auto& schema = example.task.schema();
  const auto before = [&](int a, int b) { return example.spans[a].second <= example.spans[b].first; };
  const int count = static_cast<int>(example.spans.size());
  add_groups(example.scores);
  add_needs(schema, schema.labels, count, before);
  for (int a = 0; a < count; ++a) {
    for (int b = 0; b < a; ++b) {
      if (!before(a, b) && !before(b, a)) either_is(index_of(schema.labels, schema.no_role), a, b);
    }
  }
  for (const std::string& label : schema.unique) {
    Terms uses(count);
    for (int i = 0; i < count; ++i) uses[i] = {i, index_of(schema.labels, label), 1};
    at_most(1, uses);
  }
}

Reference::Reference(const SequenceCase& example) {
  const auto& schema = example.task.schema();
  const int tokens = static_cast<int>(example.scores.size()), tags = static_cast<int>(schema.tags.size());
  add_groups(example.scores);
  add_needs(schema, schema.tags, tokens, std::less{});
  for (int t = 0; t < tokens; ++t) {
    for (int tag = 0; tag < tags; ++tag) {
      const std::string& name = schema.tags[tag];
      if ((t == 0 && !may_follow(schema.scheme, "", name)) ||
          (t + 1 == tokens && !may_follow(schema.scheme, name, "")))
        at_most(0, {{t, tag, 1}});
      Terms terms{{t, tag, 1}};
      for (int next = 0; t + 1 < tokens && next < tags; ++next) {
        if (!may_follow(schema.scheme, name, schema.tags[next])) terms.push_back({t + 1, next, 1});
      }
      at_most(1, terms);
    }
  }
  for (const double sign : {1, -1}) {
    for (const auto& [tag, limit] : sign > 0 ? schema.at_most : schema.at_least) {
      Terms uses(tokens);
      for (int t = 0; t < tokens; ++t) uses[t] = {t, index_of(schema.tags, tag), sign};
      at_most(sign * limit, uses);
    }
  }
  if (!schema.transitions.empty()) add_steps(tokens, schema.transitions);
}

/// Each step is a group of pairs of tags, which may use only the tags that its two tokens have.
void Reference::add_steps(int tokens, const std::vector<std::vector<double>>& transitions) {
  const int tags = static_cast<int>(transitions.size());
  std::vector<double> flat;
  for (const auto& row : transitions) flat.insert(flat.end(), row.begin(), row.end());
  for (int t = 1; t < tokens; ++t) {
    const int step = structure_.layout.groups();
    add_groups({flat});
    for (int tag = 0; tag < tags; ++tag) {
      Terms from{{t - 1, tag, -1}}, to{{t, tag, -1}};
      for (int other = 0; other < tags; ++other) {
        from.push_back({step, tag * tags + other, 1});
        to.push_back({step, other * tags + tag, 1});
      }
      at_most(0, from);
      at_most(0, to);
    }
  }
}

void Reference::add_groups(const std::vector<std::vector<double>>& scores) {
  for (const auto& group : scores) {
    structure_.layout.add(1, static_cast<int>(group.size()));
    scores_.insert(scores_.end(), group.begin(), group.end());
  }
}

void Reference::at_most(double limit, const std::vector<detail::Term>& terms) {
  for (const auto [group, label, coefficient] : terms) structure_.rows.add(group, label, coefficient);
  structure_.rows.close_at_most(limit);
}

double Reference::optimum() const {
  const bench::FlatProgram program{structure_};
  return bench::PlainGlpk{program}.maximise(program.objective(scores_), detail::kInfinity).value();
}

}  // namespace amortix::test
