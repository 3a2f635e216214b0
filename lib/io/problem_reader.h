// `ProblemReader` over any format. A format defines `Parser` for its tasks, and instantiates the
// reader in its own file.
#pragma once

#include <fmt/core.h>

#include <utility>

#include "amortix/error.h"
#include "amortix/read.h"
#include "io/line_reader.h"

namespace amortix {
namespace detail {

/// Has `id`, and `bool read(const Task&, LineReader&, Problem&)`, which fills an empty problem from the
/// next line and throws errors that name it.
template <class Task>
class Parser;

}  // namespace detail

template <class Task>
struct ProblemReader<Task>::State {
  State(Task task, const std::filesystem::path& path) : task{std::move(task)}, lines{path} {}

  Task task;
  detail::LineReader lines;
  detail::Parser<Task> parser;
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
  problem.clear();
  if (!state_->parser.read(state_->task, state_->lines, problem)) return false;
  try {
    detail::Access::view(state_->task, problem, state_->view);  // finds faults while the line is known
  } catch (const Error& error) {
    state_->lines.fail(error.what());
  }
  return true;
}

template <class Task>
std::string_view ProblemReader<Task>::id() const {
  return state_->parser.id;
}

template <class Task>
std::string ProblemReader<Task>::location() const {
  return fmt::format("{}:{}", state_->lines.name(), state_->lines.number());
}

template <class Task>
bool ProblemReader<Task>::ready() const {
  return state_->lines.ready();
}

}  // namespace amortix
