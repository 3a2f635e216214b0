#pragma once

#include <cstddef>
#include <functional>
#include <limits>
#include <optional>
#include <string_view>
#include <vector>

namespace amortix {

/// How a problem is cut into components. Every split gives the same optimum.
enum class Split {
  automatic,  ///< The fastest exact way, chosen from the constraints alone.
  whole,      ///< One component.
  coarse,     ///< The entities and the relations; each cluster of spans; the chain; each block.
  fine,       ///< Each entity, pair, candidate, token, one-of group or other variable.
};

/// What solves a component when its cache cannot.
enum class BaseSolver {
  automatic,  ///< A race of exact searches, until compiling the component's class into a diagram pays.
  glpk,       ///< GLPK, and amortix's own search only where GLPK fails or cannot be trusted.
  diagram,    ///< Always a diagram. One that outgrows `Options::cache_memory` is an error.
};

/// A theorem that says when a cached solution is optimal for new scores; see docs/method.md.
enum class Condition { dominance, cone, dominated_cone, margin };

[[nodiscard]] std::string_view to_string(Condition condition);

struct Options {
  Split split = Split::automatic;
  BaseSolver oracle = BaseSolver::automatic;

  /// The conditions to test on every query; an empty list turns the caches off. If unset, each
  /// condition is tested in the classes where it saves more work than it costs.
  std::optional<std::vector<Condition>> reuse = std::nullopt;

  /// If positive, a cached solution is also reused where no score has moved against it by more than
  /// this share of itself. Such an answer is `bounded`.
  double epsilon = 0;

  /// The bytes that all classes, their caches and their diagrams may hold together, also while one is
  /// compiled. If unset: 64 MiB, or what loaded caches need if that is more, and another 64 MiB to compile
  /// in.
  std::optional<std::size_t> cache_memory = std::nullopt;

  /// Seconds for each problem.
  double time_limit = std::numeric_limits<double>::infinity();

  /// Asked now and then during long work, for example whether Ctrl-C was pressed. Once it says true,
  /// every search ends as at the time limit, and training ends with the weights that it has.
  std::function<bool()> stop = nullptr;

  /// For batches and training. Each thread has caches of its own, within its share of a `cache_memory` that
  /// is set. `stop` and the oracles of components are then called from several threads at once.
  int threads = 1;
};

}  // namespace amortix
