#include "bench/workloads/workload.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <memory>

#include "amortix/read.h"
#include "bench/workloads/generate.h"
#include "bench/workloads/scenarios.h"
#include "io/json/schema_reader.h"

namespace amortix::bench {
namespace {

std::string stem_of(std::string path) {
  for (const std::string_view ending : {".gz", ".schema.json", ".rules", ".jsonl", ".csv", ".lp", ".mps"}) {
    if (path.ends_with(ending)) path.resize(path.size() - ending.size());
  }
  return path;
}

/// The first of the stem's files with one of these endings that exists; empty if none does.
std::string existing(const std::string& stem, std::initializer_list<const char*> endings) {
  for (const char* ending : endings) {
    for (const std::string& path : {stem + ending, stem + ending + ".gz"}) {
      if (std::filesystem::exists(path)) return path;
    }
  }
  return {};
}

/// Without a stream, a model's own objective is the one problem.
template <class Task>
Workload stream_workload(const std::string& stem, const Task& task, const std::string& stream,
                         std::size_t limit) {
  std::vector<typename Task::Problem> problems(stream.empty() ? 1 : 0);
  if (!stream.empty()) {
    ProblemReader reader{task, stream};
    for (typename Task::Problem problem; problems.size() < limit && reader.next(problem);)
      problems.push_back(problem);
  }
  if (problems.empty()) throw Error{stream + ": there are no problems"};
  Workload workload = make_workload(std::filesystem::path{stem}.filename(), task, std::move(problems));
  if constexpr (!std::is_same_v<Task, Model> && !std::is_same_v<Task, Rules>)
    workload.gold = read_gold(stream, workload.problems, blank_label(task.schema()));
  return workload;
}

}  // namespace

Workload read_workload(const std::string& path, std::size_t limit) {
  if (const std::string_view prefix = "generated:"; path.starts_with(prefix))
    return scenario(path.substr(prefix.size()), limit);
  const std::string stem = stem_of(path);
  const std::string schema = existing(stem, {".schema.json", ".rules"}), stream = existing(stem, {".jsonl"});
  if (!schema.empty() && !stream.empty())
    return std::visit([&](const auto& task) { return stream_workload(stem, task, stream, limit); },
                      detail::read_task(schema));
  const std::string model = existing(stem, {".lp", ".mps"});
  if (model.empty())
    throw Error{stem + ": found neither .schema.json or .rules and .jsonl, nor .lp or .mps, with this stem"};
  return stream_workload(stem, read_model(model), existing(stem, {".csv"}), limit);
}

Workload generated_workload(std::size_t count) {
  const EntityRelation task{news_schema()};
  Gold gold{.labels = {}, .blank = blank_label(task.schema())};
  Workload workload = make_workload("generated", task, generate_sentences(task, count, gold.labels));
  workload.gold = std::move(gold);
  return workload;
}

bool same_optimum(double a, double b) {
  return (std::isnan(a) && std::isnan(b)) || std::abs(a - b) <= 1e-6 * std::max(1.0, std::abs(a));
}

}  // namespace amortix::bench
