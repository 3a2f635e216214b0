#pragma once

#include <cstddef>
#include <limits>
#include <optional>
#include <string_view>
#include <vector>

namespace amortix {

/// How a problem is cut into components. Every split gives the same optimum.
enum class Split {
  automatic,  ///< The fastest exact way, chosen from sizes and counted work.
  whole,      ///< One component.
  coarse,     ///< The entities and the relations; each cluster of overlapping spans.
  fine,       ///< Each entity, pair or candidate.
};

/// What solves a component when its cache cannot.
enum class BaseSolver {
  automatic,  ///< An argmax, a table or GLPK, whichever fits the component.
  glpk,       ///< Always GLPK.
};

/// A theorem that says when a cached solution is optimal for new scores; see docs/method.md.
enum class Condition { dominance };

[[nodiscard]] std::string_view to_string(Condition condition);

struct Options {
  Split split = Split::automatic;
  BaseSolver oracle = BaseSolver::automatic;

  /// The conditions to test on every query; an empty list turns the caches off. If unset, each
  /// condition is tested in the classes where it saves more work than it costs.
  std::optional<std::vector<Condition>> reuse = std::nullopt;

  /// The bytes that all classes and their caches may hold together.
  std::size_t cache_memory = std::size_t{64} << 20U;

  /// Seconds for each problem.
  double time_limit = std::numeric_limits<double>::infinity();
};

}  // namespace amortix
