// JSON that is written through nlohmann's library, which is slow to compile and so kept to one file.
#include "io/json_text.h"

#include <nlohmann/json.hpp>

#include "amortix/statistics.h"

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

}  // namespace

std::string detail::json_string(std::string_view text) { return dump(text, -1); }

std::string detail::plain_text(std::string_view json) {
  return json.starts_with('"') ? ordered_json::parse(json).get<std::string>() : std::string{json};
}

std::string to_json(const Statistics& statistics) {
  ordered_json caches = ordered_json::array();
  for (const CacheStatistics& cache : statistics.caches) caches.push_back(cache_json(cache));
  return dump({{"problems", statistics.problems},
               {"changed", statistics.changed},
               {"solver_calls", statistics.solver_calls},
               {"subgradient_steps", statistics.subgradient_steps},
               {"branches", statistics.branches},
               {"solve_seconds", statistics.solve_seconds},
               {"status", by_name(statistics.status, std::identity{})},
               {"by", by_name(statistics.by, std::identity{})},
               {"caches", caches}},
              2);
}

}  // namespace amortix
