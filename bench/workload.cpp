#include "bench/workload.h"

#include <filesystem>
#include <memory>
#include <unordered_map>

#include "amortix/read.h"
#include "bench/generate.h"
#include "decompose/split.h"
#include "io/schema_reader.h"

namespace amortix::bench {
namespace {

template <class Task>
Workload make_workload(const std::string& name, const Task& task,
                       std::vector<typename Task::Problem> problems) {
  Workload workload;
  workload.name = name;
  const auto hash = [](const detail::Structure& structure) { return structure.hash(); };
  std::unordered_map<detail::Structure, std::size_t, decltype(hash)> classes;
  detail::ViewSlot slot;
  for (const auto& problem : problems) {
    const detail::View& view = detail::Access::view(task, problem, slot);
    const auto [item, is_new] = classes.try_emplace(detail::whole_structure(view), classes.size());
    if (is_new) workload.structures.push_back(item->first);
    workload.instances.push_back({item->second, {view.scores().begin(), view.scores().end()}});
  }
  workload.solve = [task, problems = std::move(problems)](Solver& solver) {
    std::vector<typename Task::Answer> answers;
    solver.solve(task, problems, answers);
    Optima optima;
    optima.reserve(answers.size());
    for (const Result& answer : answers) optima.push_back(answer.score);
    return optima;
  };
  return workload;
}

template <class Task>
Workload read_stream(const std::string& stem, const Task& task, std::size_t limit) {
  const std::string plain = stem + ".jsonl";
  ProblemReader<Task> reader{task, std::filesystem::exists(plain) ? plain : plain + ".gz"};
  std::vector<typename Task::Problem> problems;
  for (typename Task::Problem problem; problems.size() < limit && reader.next(problem);)
    problems.push_back(problem);
  if (problems.empty()) throw Error{stem + ": the stream has no problems"};
  return make_workload(std::filesystem::path{stem}.filename(), task, std::move(problems));
}

}  // namespace

Workload read_workload(const std::string& stem, std::size_t limit) {
  return std::visit([&](const auto& task) { return read_stream(stem, task, limit); },
                    detail::read_task(stem + ".schema.json"));
}

Workload generated_workload(std::size_t count) {
  const EntityRelation task{news_schema()};
  return make_workload("generated", task, generate_sentences(task, count));
}

}  // namespace amortix::bench
