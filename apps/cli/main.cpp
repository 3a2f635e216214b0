#include <map>
#include <memory>
#include <string>
#include <vector>

#include "apps/cli/program.h"
#include "apps/cli/solve.h"
#include "model/names.h"

namespace amortix::cli {
namespace {

constexpr const char* kSolveExamples = R"(Examples:
  amortix solve --schema roles.schema.json scores.jsonl.gz -o answers.jsonl
  my-model | amortix solve --schema relations.schema.json - | my-consumer
  amortix solve --schema relations.schema.json scores.jsonl --split coarse --oracle glpk --stats stats.json

A schema:   {"task":"semantic-roles","labels":["O","ARG0"],"no_role":"O","unique":["ARG0"]}
A problem:  {"id":"s1","candidates":[{"start":0,"end":2,"scores":[0,2]},{"start":3,"end":4,"scores":[0,1]}]}
Its answer: {"id":"s1","status":"optimal","score":2,"bound":2,"by":"dual","roles":["ARG0","O"]}

Exit status: 0 if every problem got an answer, 2 for bad usage or input, 1 for any other failure.)";

/// An option that takes one of a few words.
template <class Value>
void add_choice(CLI::App& command, const std::string& name, Value& target,
                const std::vector<std::pair<std::string, Value>>& choices, const std::string& help) {
  std::string words;
  for (const auto& choice : choices) words += (words.empty() ? "" : "|") + choice.first;
  const auto choose = [=, &target](const std::string& word) {
    const auto choice =
        std::ranges::find(choices, CLI::detail::to_lower(word), &std::pair<std::string, Value>::first);
    if (choice == choices.end())
      throw CLI::ValidationError{name, fmt::format("expected {}, but found '{}'", words, word)};
    target = choice->second;
  };
  command.add_option_function<std::string>(name, choose, help)->type_name(words);
}

std::optional<std::vector<Condition>> parse_reuse(const std::string& text) {
  const std::string list = CLI::detail::to_lower(text);
  if (list == "auto") return std::nullopt;
  std::vector<Condition> conditions;
  if (list == "none") return conditions;
  for (const std::string& word : CLI::detail::split(list, ',')) {
    const auto* found = std::ranges::find(detail::kConditionNames, CLI::detail::trim_copy(word));
    if (found == detail::kConditionNames.end()) {
      throw CLI::ValidationError{"--reuse",
                                 fmt::format("expected auto, none or a list of {}, but found '{}'",
                                             CLI::detail::join(detail::kConditionNames, ", "), word)};
    }
    conditions.push_back(static_cast<Condition>(found - detail::kConditionNames.begin()));
  }
  return conditions;
}

void add_inference_options(CLI::App& command, Options& options) {
  add_choice(
      command, "--split", options.split,
      {{"auto", Split::automatic}, {"whole", Split::whole}, {"coarse", Split::coarse}, {"fine", Split::fine}},
      "How a problem is cut into components (default: auto, the fastest)");
  add_choice(command, "--oracle", options.oracle,
             {{"auto", BaseSolver::automatic}, {"glpk", BaseSolver::glpk}},
             "Every component's base solver (default: auto)");
  command
      .add_option_function<std::string>(
          "--reuse", [&options](const std::string& text) { options.reuse = parse_reuse(text); },
          "The conditions under which a cached solution is reused (default: auto, those that pay): " +
              CLI::detail::join(detail::kConditionNames, ", "))
      ->type_name("auto|none|CONDITION,...");
  command.add_option("--time-limit", options.time_limit, "For each problem; then it is bounded or unknown")
      ->type_name("SECONDS");
}

void add_solve(CLI::App& app) {
  const auto request = std::make_shared<SolveRequest>();
  CLI::App& command = *app.add_subcommand("solve", "Answer a stream of problems, one line for each");
  command
      .add_option("stream", request->stream, "Problems as JSON Lines, gzipped or not; - is standard input")
      ->type_name("FILE")
      ->required();
  command.add_option("--schema", request->schema, "The task, its labels and its constraints")
      ->type_name("FILE")
      ->required();
  add_inference_options(command, request->options);
  command.add_option("--stats", request->statistics, "Write statistics as JSON")->type_name("FILE");
  command.add_option("-o,--output", request->output, "Write the answers here (default: standard output)")
      ->type_name("FILE");
  command.footer(kSolveExamples);
  command.callback([request] { solve(*request); });
}

void define(CLI::App& app) {
  add_solve(app);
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
