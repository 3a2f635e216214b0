#include <fmt/core.h>

#include <utility>

#include "amortix/error.h"
#include "amortix/read.h"
#include "io/format.h"

namespace amortix {

template <class Task>
struct ProblemReader<Task>::State {
  State(Task given, const std::filesystem::path& path)
      : task{std::move(given)}, lines{path}, format{detail::format_for(task)} {}

  Task task;
  detail::LineReader lines;
  std::unique_ptr<detail::Format<Task>> format;
  detail::Record<Task> record;
  detail::ViewSlot view;
};

template <class Task>
ProblemReader<Task>::ProblemReader(Task task, const std::filesystem::path& path)
    : state_{std::make_unique<State>(std::move(task), path)} {}

template <class Task>
ProblemReader<Task>::ProblemReader(ProblemReader&& other) noexcept = default;

template <class Task>
ProblemReader<Task>& ProblemReader<Task>::operator=(ProblemReader&& other) noexcept = default;

template <class Task>
ProblemReader<Task>::~ProblemReader() = default;

template <class Task>
bool ProblemReader<Task>::next(typename Task::Problem& problem) {
  auto& [task, lines, format, record, view] = *state_;
  problem.clear();
  if (!format->take(lines, record)) return false;
  format->parse(record);
  if (!record.fault.empty()) lines.fail(record.fault);
  problem = record.problem;
  try {
    detail::Access::view(task, problem, view);  // finds faults while the line is known
  } catch (const Error& error) {
    lines.fail(error.what());
  }
  return true;
}

template <class Task>
std::string_view ProblemReader<Task>::id() const {
  return state_->record.id;
}

template <class Task>
std::string ProblemReader<Task>::location() const {
  return fmt::format("{}:{}", state_->lines.name(), state_->lines.number());
}

template <class Task>
bool ProblemReader<Task>::ready() const {
  return state_->lines.ready();
}

template class ProblemReader<EntityRelation>;
template class ProblemReader<SemanticRoles>;
template class ProblemReader<Sequence>;
template class ProblemReader<Model>;

}  // namespace amortix
