// JSON that is written through nlohmann's library, which is slow to compile and so kept to one file.
#include "io/json_text.h"

#include <nlohmann/json.hpp>

#include "amortix/entity_relation.h"
#include "amortix/semantic_roles.h"
#include "amortix/sequence.h"
#include "amortix/train.h"
#include "io/evaluation.h"

namespace amortix {
namespace {

using nlohmann::ordered_json;

std::string dump(const ordered_json& value, int indent) {
  return value.dump(indent, ' ', false, ordered_json::error_handler_t::replace);
}

template <class Map, class Convert>
ordered_json by_name(const Map& map, const Convert& convert) {
  ordered_json object = ordered_json::object();
  for (const auto& [key, value] : map) object[std::string{to_string(key)}] = convert(value);
  return object;
}

ordered_json cache_json(const CacheStatistics& cache) {
  const auto condition = [](const ConditionStatistics& counts) {
    return ordered_json{{"checks", counts.checks}, {"hits", counts.hits}, {"work", counts.work}};
  };
  return {{"kind", cache.kind},
          {"oracle", cache.oracle},
          {"variables", cache.variables},
          {"rows", cache.rows},
          {"queries", cache.queries},
          {"hits", cache.hits},
          {"solver_calls", cache.solver_calls},
          {"solutions", cache.solutions},
          {"entries", cache.entries},
          {"bytes", cache.bytes},
          {"work", cache.work},
          {"oracle_work", cache.oracle_work},
          {"conditions", by_name(cache.conditions, condition)},
          {"approximate", condition(cache.approximate)}};
}

ordered_json statistics_json(const Statistics& statistics) {
  ordered_json caches = ordered_json::array();
  for (const CacheStatistics& cache : statistics.caches) caches.push_back(cache_json(cache));
  return {{"problems", statistics.problems},
          {"changed", statistics.changed},
          {"solver_calls", statistics.solver_calls},
          {"subgradient_steps", statistics.subgradient_steps},
          {"branches", statistics.branches},
          {"solve_seconds", statistics.solve_seconds},
          {"status", by_name(statistics.status, std::identity{})},
          {"by", by_name(statistics.by, std::identity{})},
          {"caches", caches}};
}

/// One key a line, without those that say nothing.
std::string schema_text(ordered_json keys, ScoreKind kind) {
  if (kind == ScoreKind::probabilities) keys["scores"] = "probabilities";
  std::string text;
  for (const auto& [key, value] : keys.items()) {
    if (value.empty() || value == false || value == 0 || value == ordered_json("")) continue;
    text.append(text.empty() ? "{\n  " : ",\n  ").append(dump(key, -1)).append(": ").append(dump(value, -1));
  }
  return text + "\n}\n";
}

}  // namespace

std::string detail::json_string(std::string_view text) { return dump(text, -1); }

std::string detail::plain_text(std::string_view json) {
  return json.starts_with('"') ? ordered_json::parse(json).get<std::string>() : std::string{json};
}

std::string detail::to_json(const Evaluation& evaluation) {
  const auto figures = [](const Tally& tally) {
    return ordered_json{
        {"precision", tally.precision()}, {"recall", tally.recall()},     {"f1", tally.f1()},
        {"right", tally.right},           {"predicted", tally.predicted}, {"gold", tally.gold}};
  };
  ordered_json json = ordered_json::object();
  for (const auto& [kind, tallies] : evaluation) {
    json[kind]["micro"] = figures(tallies.micro);
    for (const auto& [label, tally] : tallies.labels) json[kind]["labels"][label] = figures(tally);
  }
  return dump(json, 2);
}

std::string to_json(const Statistics& statistics) { return dump(statistics_json(statistics), 2); }

std::string to_json(const Training& training) {
  ordered_json json{{"converged", training.converged},
                    {"passes", training.last.number},
                    {"primal", training.last.primal},
                    {"dual", training.last.dual},
                    {"gap", training.last.gap},
                    {"mistakes", training.last.mistakes},
                    {"train_seconds", training.last.seconds}};
  json.update(statistics_json(training.statistics));
  return dump(json, 2);
}

std::string to_json(const EntityRelation::Schema& schema) {
  ordered_json signatures = ordered_json::object();
  for (const auto& [relation, head, tail] : schema.signatures)
    signatures[relation].push_back({{"head", head}, {"tail", tail}});
  constexpr std::array kOverlaps{"", "nested", "none"};
  return schema_text({{"task", "entity-relation"},
                      {"entity_labels", schema.entity_labels},
                      {"relation_labels", schema.relation_labels},
                      {"no_relation", schema.no_relation},
                      {"signatures", signatures},
                      {"one_direction", schema.one_direction},
                      {"no_entity", schema.no_entity},
                      {"overlap", kOverlaps.at(static_cast<int>(schema.overlap))},
                      {"symmetric", schema.symmetric},
                      {"multi_label", schema.multi_label},
                      {"threshold", schema.threshold}},
                     schema.scores);
}

std::string to_json(const SemanticRoles::Schema& schema) {
  return schema_text({{"task", "semantic-roles"},
                      {"labels", schema.labels},
                      {"no_role", schema.no_role},
                      {"unique", schema.unique},
                      {"references", schema.references},
                      {"continuations", schema.continuations}},
                     schema.scores);
}

std::string to_json(const Sequence::Schema& schema) {
  constexpr std::array kSchemes{"", "BIO", "IOB1", "BIOES", "BILOU"};
  return schema_text({{"task", "sequence"},
                      {"tags", schema.tags},
                      {"scheme", kSchemes.at(static_cast<int>(schema.scheme))},
                      {"transitions", schema.transitions},
                      {"at_most", schema.at_most},
                      {"at_least", schema.at_least},
                      {"start_transitions", schema.start_transitions},
                      {"end_transitions", schema.end_transitions},
                      {"references", schema.references},
                      {"continuations", schema.continuations}},
                     schema.scores);
}

}  // namespace amortix
