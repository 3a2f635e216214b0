#include <algorithm>
#include <array>

#include "amortix/entity_relation.h"
#include "amortix/rules.h"
#include "amortix/semantic_roles.h"
#include "amortix/sequence.h"
#include "io/json/writer.h"

namespace amortix {

void write_json(detail::JsonWriter& json, const EntityRelation::Signature& signature) {
  json.record("head", signature.head, "tail", signature.tail);
}

namespace {

/// A map from each relation to its signatures, in the order in which a schema first names the relations.
struct ByRelation : std::vector<std::pair<std::string, std::vector<EntityRelation::Signature>>> {
  using mapped_type = value_type::second_type;
};

/// Writes keys and their values, which alternate, but none whose value is the default.
template <class Value, class... More>
void write_keys(detail::JsonWriter& json, std::string_view key, const Value& value, const More&... more) {
  if constexpr (std::is_arithmetic_v<Value>) {
    if (value != Value{}) json.fields(key, value);
  } else {
    if (!value.empty()) json.fields(key, value);
  }
  if constexpr (sizeof...(more) > 0) write_keys(json, more...);
}

template <class... KeysAndValues>
std::string schema_text(std::string_view task, ScoreKind kind, std::string_view rules,
                        const KeysAndValues&... all) {
  constexpr std::array<std::string_view, 3> kKinds{"additive", "probabilities", ""};
  const std::string_view scores = kKinds.at(static_cast<int>(kind));
  std::string text;
  detail::JsonWriter json{text, 1};
  json.object([&] { write_keys(json, "task", task, all..., "scores", scores, "rules", rules); });
  return text + "\n";
}

}  // namespace

std::string to_json(const EntityRelation::Schema& schema) {
  constexpr std::array<std::string_view, 3> kOverlaps{"", "nested", "none"};
  ByRelation signatures;
  for (const EntityRelation::Signature& signature : schema.signatures) {
    auto own = std::ranges::find(signatures, signature.relation, &ByRelation::value_type::first);
    if (own == signatures.end()) own = signatures.insert(own, {signature.relation, {}});
    own->second.push_back(signature);
  }
  return schema_text("entity-relation", schema.scores, schema.rules, "entity_labels", schema.entity_labels,
                     "relation_labels", schema.relation_labels, "no_relation", schema.no_relation,
                     "signatures", signatures, "one_direction", schema.one_direction, "no_entity",
                     schema.no_entity, "overlap", kOverlaps.at(static_cast<int>(schema.overlap)), "symmetric",
                     schema.symmetric, "multi_label", schema.multi_label, "threshold", schema.threshold,
                     "multi_type", schema.multi_type);
}

std::string to_json(const SemanticRoles::Schema& schema) {
  return schema_text("semantic-roles", schema.scores, schema.rules, "labels", schema.labels, "no_role",
                     schema.no_role, "unique", schema.unique, "references", schema.references,
                     "continuations", schema.continuations);
}

std::string to_json(const Rules::Schema& schema) {
  return schema_text("rules", ScoreKind::undeclared, schema.rules);
}

std::string to_json(const Sequence::Schema& schema) {
  constexpr std::array<std::string_view, 6> kSchemes{"", "BIO", "IOB1", "BIOES", "BILOU", "BMES"};
  return schema_text("sequence", schema.scores, schema.rules, "tags", schema.tags, "scheme",
                     kSchemes.at(static_cast<int>(schema.scheme)), "transitions", schema.transitions,
                     "at_most", schema.at_most, "at_least", schema.at_least, "start_transitions",
                     schema.start_transitions, "end_transitions", schema.end_transitions, "references",
                     schema.references, "continuations", schema.continuations);
}

}  // namespace amortix
