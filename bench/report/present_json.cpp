#include "bench/report/present.h"
#include "bench/studies/learn.h"
#include "io/json/writer.h"

namespace amortix {

using detail::JsonWriter;

void write_json(JsonWriter& json, const Pass& item) {
  json.record("number", item.number, "estimated", item.estimated, "primal", item.primal, "dual", item.dual,
              "gap", item.gap, "mistakes", item.mistakes, "solver_calls", item.solver_calls, "seconds",
              item.seconds);
}

namespace bench {

void write_json(JsonWriter& json, const Rate& item) {
  json.record("queries", item.queries, "hits", item.hits);
}

void write_json(JsonWriter& json, const Phase& item) {
  json.record("problems", item.problems, "solver_calls", item.solver_calls, "subgradient_steps",
              item.subgradient_steps, "without_call", item.without_call, "differing", item.differing,
              "cache_bytes", item.cache_bytes, "seconds", item.seconds, "lookup_seconds", item.lookup_seconds,
              "solver_seconds", item.solver_seconds, "all", item.all, "argmax_infeasible",
              item.argmax_infeasible, "kinds", item.kinds, "conditions", item.conditions, "f1", item.f1,
              "argmax_f1", item.argmax_f1);
}

void write_json(JsonWriter& json, const Cell& item) {
  json.record("split", item.split, "reuse", item.reuse, "capped", item.capped, "cold", item.cold, "warm",
              item.warm, "hit_rates", item.hit_rates, "spent", item.spent);
}

void write_json(JsonWriter& json, const Closing& item) {
  json.record("problem", item.problem, "bound", item.bound, "best", item.best);
}

void write_json(JsonWriter& json, const Study& item) {
  json.record("stream", item.stream, "problems", item.problems, "argmax_infeasible", item.argmax_infeasible,
              "cells", item.cells, "redundancy", item.redundancy, "closing", item.closing);
}

void write_json(JsonWriter& json, const Peer& item) {
  json.record("name", item.name, "microseconds", item.microseconds, "answered", item.answered, "refused",
              item.refused, "differing", item.differing, "solver_calls", item.solver_calls, "capped",
              item.capped, "amortix_microseconds", item.amortix_microseconds, "note", item.note);
}

void write_json(JsonWriter& json, const Race::Compiled& item) {
  json.record("nodes", item.nodes, "batch_microseconds", item.batch_microseconds, "single_microseconds",
              item.single_microseconds, "solver_calls", item.solver_calls);
}

void write_json(JsonWriter& json, const Race& item) {
  json.object([&] {
    json.fields("stream", item.stream, "problems", item.problems, "peers", item.peers, "tail_microseconds",
                item.tail_microseconds, "warm_glpk_median_microseconds", item.warm_glpk_median_microseconds);
    if (item.compiled) json.fields("compiled", *item.compiled);
  });
}

void write_json(JsonWriter& json, const Course& item) {
  json.record("inference", item.inference, "converged", item.converged, "passes", item.passes);
}

namespace {

template <class List>
std::string document(const char* key, const List& list) {
  std::string text;
  JsonWriter{text, JsonWriter::kIndentAll}.record(key, list);
  return text + "\n";
}

}  // namespace

std::string to_json(const std::vector<Study>& studies) { return document("streams", studies); }
std::string to_json(const std::vector<Race>& races) { return document("streams", races); }
std::string to_json(const std::vector<Course>& courses) { return document("runs", courses); }

}  // namespace bench
}  // namespace amortix
