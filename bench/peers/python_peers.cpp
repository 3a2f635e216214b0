#include "bench/peers/python_peers.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmath>
#include <system_error>

#include "io/json/fields.h"
#include "io/json/writer.h"
#include "io/text/input.h"
#include "io/text/output.h"
#include "peers_script.h"

namespace amortix::bench {
namespace {

/// Runs a program with no shell and no output. Returns whether it succeeded.
bool succeeds(std::vector<std::string> command) {
  std::vector<char*> arguments(command.size() + 1);
  std::ranges::transform(command, arguments.begin(), [](std::string& word) { return word.data(); });
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  pid_t child = 0;
  const int failure = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  int status = 0;
  return failure == 0 && waitpid(child, &status, 0) == child && status == 0;
}

}  // namespace

void write_json(detail::JsonWriter& json, const FlatProgram::Row& row) {
  json.list([&] {
    json.value(row.columns);
    json.value(row.values);
    json.value(row.lower);
    json.value(row.upper);
  });
}

PythonPeers::PythonPeers(const FlatStream& stream, std::string python) : python_{std::move(python)} {
  std::string pattern = std::filesystem::temp_directory_path() / "amortix-bench-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::system_error{errno, std::generic_category(), pattern};
  folder_ = pattern;
  detail::Output{folder_ / "peers.py"}.write(kPeersScript);

  // One problem a line, with its rows where its class is new. JSON writes an infinite limit as null.
  detail::Output file{folder_ / "problems.jsonl"};
  std::size_t classes = 0;
  for (const FlatStream::Problem& problem : stream.problems) {
    std::string line;
    detail::JsonWriter json{line};
    json.object([&] {
      const FlatProgram::Objective& objective = problem.objective;
      json.fields("class", problem.program, "costs", objective.costs, "lower", objective.lower, "upper",
                  objective.upper, "constant", objective.constant);
      if (problem.program == classes) json.fields("rows", stream.programs[classes++].rows);
    });
    file.write(line + "\n");
  }
}

PythonPeers::~PythonPeers() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

Round PythonPeers::run(const std::string& peer, double seconds) const {
  const std::filesystem::path result = folder_ / "result.json";
  if (!succeeds({python_, folder_ / "peers.py", peer, folder_ / "problems.jsonl", std::to_string(seconds),
                 result})) {
    return {.optima = {}, .note = "could not be run with " + python_};
  }
  std::string text;
  detail::Input{result}.read_beyond(text.max_size(), text);
  Round pass;
  // An optimum is null where the peer refused the problem, and a word where that is infeasible.
  const auto read_optimum = [&](detail::Json& optimum) {
    const bool infeasible = *optimum.position() == '"';
    if (infeasible) optimum.skip();
    pass.optima.emplace_back();
    if (!optimum.is_null()) pass.optima.back() = infeasible ? std::nan("") : optimum.number();
    pass.solver_calls += optimum.is_null() ? 0 : 1;
  };
  detail::JsonParser{}.parse(text, [&](detail::Json& root) {
    detail::read_fields<3>(root, {"seconds", "note", "optima"}, 3,
                           [&](std::size_t field, detail::Json& value) {
                             if (field == 0) pass.seconds = value.number();
                             if (field == 1) pass.note = value.string();
                             if (field == 2) value.each_element(read_optimum);
                           });
  });
  return pass;
}

}  // namespace amortix::bench
