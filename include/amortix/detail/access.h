// How the solver, the checker and the readers reach into a task. Nothing in `detail` is public.
#pragma once

#include <memory>
#include <span>
#include <vector>

namespace amortix::detail {

class View;

/// Holds a view between problems, so that its buffers are allocated once.
using ViewSlot = std::shared_ptr<View>;

struct Access {
  template <class Solver>
  static auto& crew(Solver& solver) {
    return solver.crew_;
  }

  /// Starts to fetch a problem that is next.
  template <class Problem>
  [[gnu::always_inline]] static void prefetch(const Problem& problem) {
    if constexpr (requires { problem.prefetch(); }) problem.prefetch();
  }

  /// Validates `problem` and presents it as groups and rows, until `slot` is used again.
  template <class Task>
  static const View& view(const Task& task, const typename Task::Problem& problem, ViewSlot& slot) {
    return task.view(problem, slot);
  }

  /// From one label for each of the view's groups (none: no answer) to the task's own terms.
  template <class Task>
  static void unpack(const View& view, std::span<const int> labels, typename Task::Answer& answer) {
    Task::unpack(view, labels, answer);
  }

  /// The inverse of `unpack`.
  template <class Task>
  static std::vector<int> pack(const View& view, const typename Task::Answer& answer) {
    return Task::pack(view, answer);
  }
};

}  // namespace amortix::detail
