// The statistics of a solver, of training and of an evaluation.
#include "amortix/train.h"
#include "io/json/writer.h"
#include "learn/evaluation.h"

namespace amortix {

using detail::JsonWriter;

void write_json(JsonWriter& json, const ConditionStatistics& item) {
  json.record("checks", item.checks, "hits", item.hits, "work", item.work);
}

void write_json(JsonWriter& json, const CacheStatistics& item) {
  json.record("kind", item.kind, "oracle", item.oracle, "variables", item.variables, "rows", item.rows,
              "queries", item.queries, "hits", item.hits, "solver_calls", item.solver_calls, "solutions",
              item.solutions, "entries", item.entries, "bytes", item.bytes, "work", item.work, "oracle_work",
              item.oracle_work, "conditions", item.conditions, "approximate", item.approximate, "nodes",
              item.nodes, "compile_work", item.compile_work, "diagram_queries", item.diagram_queries, "way",
              item.way, "cuts", item.cuts);
}

namespace {

void write_fields(JsonWriter& json, const Statistics& item) {
  json.fields("problems", item.problems, "changed", item.changed, "solver_calls", item.solver_calls,
              "subgradient_steps", item.subgradient_steps, "branches", item.branches, "solve_seconds",
              item.solve_seconds, "status", item.status, "by", item.by, "caches", item.caches,
              "null_marginals", item.null_marginals);
}

}  // namespace

std::string to_json(const Statistics& statistics) {
  std::string text;
  JsonWriter json{text, JsonWriter::kIndentAll};
  json.object([&] { write_fields(json, statistics); });
  return text;
}

std::string to_json(const Training& training) {
  std::string text;
  JsonWriter json{text, JsonWriter::kIndentAll};
  json.object([&] {
    const Pass& last = training.last;
    json.fields("converged", training.converged, "passes", last.number, "primal", last.primal, "dual",
                last.dual, "gap", last.gap, "mistakes", last.mistakes, "train_seconds", last.seconds);
    write_fields(json, training.statistics);
  });
  return text;
}

namespace detail {

void write_json(JsonWriter& json, const Tally& item) {
  json.record("precision", item.precision(), "recall", item.recall(), "f1", item.f1(), "right", item.right,
              "predicted", item.predicted, "gold", item.gold);
}

void write_json(JsonWriter& json, const Tallies& item) {
  json.record("micro", item.micro, "labels", item.labels);
}

std::string to_json(const Evaluation& evaluation) { return json_text(evaluation, JsonWriter::kIndentAll); }

}  // namespace detail
}  // namespace amortix
