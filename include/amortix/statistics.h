#pragma once

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <map>
#include <string>
#include <vector>

#include "amortix/options.h"
#include "amortix/result.h"

namespace amortix {

struct ConditionStatistics {
  std::int64_t checks = 0;  ///< Queries on which the condition was tested.
  std::int64_t hits = 0;
  std::int64_t work = 0;  ///< Counted operations, each of the order of a nanosecond.
};

/// The traffic of one class of components.
struct CacheStatistics {
  std::string kind;    ///< "whole", "entities", ...; "evicted" sums the classes that are gone.
  std::string oracle;  ///< What answers a miss: "one-of", "diagram", "race", "glpk" or "user".
  int variables = 0;
  int rows = 0;
  std::int64_t queries = 0;
  std::int64_t hits = 0;
  std::int64_t solver_calls = 0;
  std::size_t solutions = 0;  ///< Distinct solutions in the cache.
  std::size_t entries = 0;    ///< Solved problems in the cache.
  std::size_t bytes = 0;
  std::int64_t work = 0;         ///< Counted operations of the cache: scans, conditions and upkeep.
  std::int64_t oracle_work = 0;  ///< And of the base oracle.
  std::map<Condition, ConditionStatistics> conditions;
  ConditionStatistics approximate;   ///< Reuse under `Options::epsilon`.
  std::size_t nodes = 0;             ///< Of the class's decision diagram, if it has one.
  std::int64_t compile_work = 0;     ///< Counted operations of all attempts to compile it.
  std::int64_t diagram_queries = 0;  ///< The queries that the diagram answered.
  std::string way;  ///< The way that leads the class's race, such as "simplex"; empty before the first race.
  int cuts = 0;     ///< The rows that it has derived from its own, to tighten the bounds.
};

/// A solver's totals since it was made.
struct Statistics {
  std::int64_t problems = 0;
  std::int64_t changed = 0;       ///< Problems whose argmax broke a constraint.
  std::int64_t solver_calls = 0;  ///< Problems and components that went to a race, GLPK or a user's oracle.
  std::int64_t subgradient_steps = 0;
  std::int64_t branches = 0;
  double solve_seconds = 0;  ///< From problems to answers, building structures included; summed over threads.
  std::map<Status, std::int64_t> status;
  std::map<By, std::int64_t> by;
  std::vector<CacheStatistics> caches;

  /// The scores are declared additive, but in the first hundred problems every part's look like a
  /// distribution.
  bool looks_like_probabilities = false;

  std::int64_t null_marginals = 0;  ///< Problems whose marginals or samples were asked for, and out of reach.
};

/// Writes a summary of one line.
std::ostream& operator<<(std::ostream& out, const Statistics& statistics);

/// The JSON object that `amortix solve --stats` writes.
[[nodiscard]] std::string to_json(const Statistics& statistics);

}  // namespace amortix
