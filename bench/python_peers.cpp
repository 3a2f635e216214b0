#include "bench/python_peers.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmath>
#include <fstream>
#include <nlohmann/json.hpp>
#include <system_error>

#include "io/output.h"
#include "peers_script.h"

namespace amortix::bench {
namespace {

using nlohmann::json;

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

PythonPeers::PythonPeers(const FlatStream& stream, std::string python) : python_{std::move(python)} {
  std::string pattern = std::filesystem::temp_directory_path() / "amortix-bench-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::system_error{errno, std::generic_category(), pattern};
  folder_ = pattern;
  detail::Output{folder_ / "peers.py"}.write(kPeersScript);

  // One problem a line, with its rows where its class is new. JSON writes an infinite limit as null.
  detail::Output file{folder_ / "problems.jsonl"};
  std::size_t classes = 0;
  for (const FlatStream::Instance& instance : stream.instances) {
    const auto& [costs, lower, upper, constant] = instance.objective;
    json line{{"class", instance.program},
              {"costs", costs},
              {"lower", lower},
              {"upper", upper},
              {"constant", constant}};
    if (instance.program == classes) {
      json& rows = line["rows"] = json::array();
      for (const auto& row : stream.programs[classes++].rows)
        rows.push_back({row.columns, row.values, row.lower, row.upper});
    }
    file.write(line.dump() + "\n");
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
  const json answer = json::parse(std::ifstream{result});
  Round pass{{}, answer.at("seconds"), 0, answer.at("note")};
  for (const json& optimum : answer.at("optima")) {
    pass.optima.push_back(optimum.is_null()
                              ? std::nullopt
                              : std::optional{optimum.is_number() ? optimum.get<double>() : std::nan("")});
    pass.solver_calls += optimum.is_null() ? 0 : 1;
  }
  return pass;
}

}  // namespace amortix::bench
