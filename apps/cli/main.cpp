#include <memory>
#include <string>
#include <vector>

#include "apps/cli/cache.h"
#include "apps/cli/learning.h"
#include "apps/cli/one_problem.h"
#include "apps/cli/options.h"
#include "apps/cli/program.h"
#include "apps/cli/solve.h"
#include "search/ranking.h"

namespace amortix::cli {
namespace {

constexpr const char* kSolveExamples = R"(Examples:
  amortix solve --schema roles.schema.json scores.jsonl.gz -o answers.jsonl
  my-model | amortix solve --schema relations.schema.json - | my-consumer
  amortix solve --schema relations.schema.json scores.jsonl --split coarse --oracle glpk --stats stats.json
  amortix solve --schema duplicates.rules --table same=pairs.csv -o clusters.csv
  amortix solve --model plan.lp costs.csv --cache plan.cache

A schema:   {"task":"semantic-roles","labels":["O","ARG0"],"no_role":"O","unique":["ARG0"]}
A problem:  {"id":"s1","candidates":[{"start":0,"end":2,"scores":[0,2]},{"start":3,"end":4,"scores":[0,1]}]}
Its answer: {"id":"s1","status":"optimal","score":2,"bound":2,"by":"dual","roles":["ARG0","O"]}

Exit status: 0 if every problem got an answer, 2 for bad usage or input, 1 for any other failure.)";

void add_source(CLI::App& command, Source& source) {
  command
      .add_option("problems", source.stream,
                  "JSON Lines for a schema, or a table of objectives for a model; - is standard input")
      ->type_name("FILE");
  command
      .add_option("--schema", source.schema, "The task: a .rules file, or the JSON schema of a built-in task")
      ->type_name("FILE");
  command
      .add_option("--table", source.tables,
                  "For rules, in place of a stream: one predicate's tuples as CSV; repeat it for others")
      ->type_name("PREDICATE=FILE")
      ->allow_extra_args(false)
      ->take_all();
  command.add_option("--rules", source.rules, "Rules to add to a built-in task")->type_name("FILE");
  command
      .add_option("--model", source.model,
                  "A 0-1 program as LP or MPS; without a table, its own objective is used")
      ->type_name("FILE");
  command.add_flag("--binary", source.binary, "Take the model's continuous variables from 0 to 1 as binary");
}

/// Splits at the commas that are not inside a name's brackets.
void add_names(const std::string& list, std::vector<std::string>& names) {
  names.emplace_back();
  int depth = 0;
  for (const char c : list) {
    depth += (c == '[' || c == '(' ? 1 : 0) - (c == ']' || c == ')' ? 1 : 0);
    c == ',' && depth == 0 ? void(names.emplace_back()) : names.back().push_back(c);
  }
}

void add_link(CLI::App& command, Source& source) {
  command
      .add_option_function<std::string>(
          "--link", [&source](const std::string& list) { add_names(list, source.linking_rows); },
          "The rows that link a model's blocks (default: found by amortix)")
      ->type_name("ROW,...");
}

void add_solve(CLI::App& app) {
  const auto request = std::make_shared<SolveRequest>();
  CLI::App& command = *app.add_subcommand("solve", "Answer a stream of problems, one line for each");
  add_source(command, request->source);
  add_link(command, request->source);
  add_inference_options(command, request->options);
  add_count(command, "--best", request->stream.best, "Add the K best distinct answers")
      ->type_name("K")
      ->check(CLI::Range{1, detail::kMostRanked, ""});
  command.add_flag("--explain", request->stream.explain,
                   "Add the constraints that the argmax broke, and why a problem is infeasible");
  detail::Extras& extras = request->stream.extras;
  command.add_flag("--confidence", extras.confidence,
                   "Add by how much each label leads the best answer without it");
  command.add_flag("--marginals", extras.marginals,
                   "Add each label's exact probability under the constraints");
  command.add_flag("--spans", extras.spans, "Add the chunks of a sequence's tags, with their word pieces");
  command.add_flag("--keep-going", request->stream.keep_going,
                   "Answer a bad line with an error, go on, and exit with 2");
  command
      .add_option("--cache", request->cache,
                  "Load the caches from this file, if it exists, and save them to it")
      ->type_name("FILE");
  command.add_option("--stats", request->statistics, "Write statistics as JSON")->type_name("FILE");
  command
      .add_option("-o,--output", request->output,
                  "Write the answers here (default: standard output); with --table, FILE.csv gets a table")
      ->type_name("FILE");
  command.footer(kSolveExamples);
  command.callback([request] { solve(*request); });
}

CLI::App& add_one_problem(CLI::App& app, const char* name, const char* purpose, OneProblemRequest& request) {
  CLI::App& command = *app.add_subcommand(name, purpose);
  add_source(command, request.source);
  auto* id = command.add_option("--id", request.id, "The first problem with this id")->type_name("ID");
  add_count(command, "--problem", request.number, "The Nth problem, counted from 1 (default: 1)")
      ->excludes(id);
  command.add_option("-o,--output", request.output, "Write here (default: standard output)")
      ->type_name("FILE");
  return command;
}

void add_export(CLI::App& app) {
  const auto request = std::make_shared<OneProblemRequest>();
  CLI::App& command = add_one_problem(app, "export", "Write one problem as an LP file", *request);
  command.footer("Example:\n  amortix export --schema roles.schema.json scores.jsonl.gz --id s7 -o s7.lp");
  command.callback([request] { export_problem(*request); });
}

void add_inspect(CLI::App& app) {
  const auto request = std::make_shared<OneProblemRequest>();
  CLI::App& command = add_one_problem(
      app, "inspect", "Show the components, classes and coupling rows of one problem, and how it is solved",
      *request);
  add_split_options(command, request->options);
  add_link(command, request->source);
  add_cache_memory(command, request->options);
  command
      .add_option("--cache", request->cache, "Start from what this saved cache has learnt; it is not changed")
      ->type_name("FILE");
  command.add_option("--time-limit", request->options.time_limit, "For solving the problem (default: 2)")
      ->type_name("SECONDS");
  command.footer(
      "Examples:\n  amortix inspect --model plan.lp\n  amortix inspect --schema roles.schema.json "
      "scores.jsonl --split coarse");
  command.callback([request] { inspect_problem(*request); });
}

void add_cache(CLI::App& app) {
  CLI::App& command =
      *app.add_subcommand("cache", "Look at saved caches, or merge them")->require_subcommand(1);
  command.footer(
      "Examples:\n  amortix cache info plan.cache\n  amortix cache merge monday.cache tuesday.cache -o "
      "plan.cache");

  const auto path = std::make_shared<std::string>();
  CLI::App& info = *command.add_subcommand("info", "Check a cache file, and list its classes");
  info.add_option("cache", *path)->type_name("FILE")->required();
  info.callback([path] { describe_cache(*path); });

  const auto request = std::make_shared<MergeRequest>();
  CLI::App& merge =
      *command.add_subcommand("merge", "Add cache files to another, which is made if it is new");
  merge.add_option("caches", request->inputs)->type_name("FILE")->required();
  merge.add_option("-o,--output", request->output, "The merged cache")->type_name("FILE")->required();
  add_cache_memory(merge, request->options);
  merge.callback([request] { merge_caches(*request); });
}

void add_schema(CLI::App& app) {
  using detail::TaskKind;
  const auto request = std::make_shared<SchemaRequest>();
  CLI::App& command =
      *app.add_subcommand("schema", "Print a schema with the labels and signatures that corpora use");
  command.add_option("corpora", request->corpora.paths, "SpERT's JSON, or CoNLL-U")
      ->type_name("FILE")
      ->required();
  add_choice(command, "--task", request->kind,
             {{"entity-relation", TaskKind::entity_relation},
              {"semantic-roles", TaskKind::semantic_roles},
              {"sequence", TaskKind::sequence}},
             "(default: entity-relation for a .json file, and otherwise sequence)");
  add_tag_column(command, request->corpora.column);
  command.add_option("-o,--output", request->output, "Write here (default: standard output)")
      ->type_name("FILE");
  command.footer("Example:\n  amortix schema train.json dev.json -o relations.schema.json");
  command.callback([request] { print_schema(*request); });
}

void add_train(CLI::App& app) {
  const auto request = std::make_shared<TrainRequest>();
  CLI::App& command = *app.add_subcommand("train", "Learn weights from labelled corpora");
  add_corpora(command, request->schema, request->corpora);
  command.add_option("-o,--output", request->output, "The weights")->type_name("FILE")->required();
  TrainOptions& options = request->options;
  add_choice(command, "--learner", options.learner,
             {{"svm", Learner::svm}, {"perceptron", Learner::perceptron}}, "(default: svm)");
  add_training_options(command, options);
  add_inference_options(command, options.inference);
  command
      .add_option("--epsilon-decay", options.epsilon_decay,
                  "Multiply epsilon by F after each exact pass (default: 1)")
      ->type_name("F");
  command.add_option("--stats", request->statistics, "Write statistics as JSON")->type_name("FILE");
  command.add_flag("-q,--quiet", request->quiet, "Print no line for each pass");
  command.footer(
      "Example:\n  amortix train --schema relations.schema.json train.json dev.json -o relations.weights");
  command.callback([request] { train(*request); });
}

void add_predict(CLI::App& app) {
  const auto request = std::make_shared<PredictRequest>();
  CLI::App& command = *app.add_subcommand("predict", "Write a corpus back with predicted labels");
  command.add_option("corpus", request->corpus, "It needs no labels; - is standard input")
      ->type_name("FILE")
      ->required();
  command.add_option("--weights", request->weights, "From amortix train")->type_name("FILE")->required();
  command.add_option("-o,--output", request->output, "Write here (default: standard output)")
      ->type_name("FILE");
  command
      .add_option("--stream", request->stream,
                  "Also write STEM.schema.json and STEM.jsonl, the scores for amortix solve")
      ->type_name("STEM");
  add_inference_options(command, request->options);
  command.footer("Example:\n  amortix predict --weights relations.weights test.json -o predicted.json");
  command.callback([request] { predict(*request); });
}

void add_evaluate(CLI::App& app) {
  const auto request = std::make_shared<EvaluateRequest>();
  CLI::App& command =
      *app.add_subcommand("evaluate", "Give precision, recall and F1, by label and micro-averaged");
  command.add_option("gold", request->gold)->type_name("FILE")->required();
  command.add_option("predicted", request->predicted)->type_name("FILE")->required();
  command.add_option("--schema", request->schema, "The task")->type_name("FILE")->required();
  add_tag_column(command, request->column);
  command.add_flag("--json", request->json, "Print JSON instead of tables");
  command.footer("Example:\n  amortix evaluate --schema relations.schema.json test.json predicted.json");
  command.callback([request] { evaluate(*request); });
}

void define(CLI::App& app) {
  add_solve(app);
  add_inspect(app);
  add_export(app);
  add_cache(app);
  add_schema(app);
  add_train(app);
  add_predict(app);
  add_evaluate(app);
  app.footer(
      "Examples:\n"
      "  amortix solve --schema roles.schema.json scores.jsonl.gz -o answers.jsonl\n"
      "  amortix solve --help");
}

}  // namespace
}  // namespace amortix::cli

int main(int argc, char** argv) {
  return amortix::cli::run_program("amortix", "Proven optima for streams of small constrained 0-1 programs.",
                                   amortix::cli::define, argc, argv);
}
