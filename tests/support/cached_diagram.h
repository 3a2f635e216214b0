#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "cache/cached_oracle.h"
#include "tests/support/compiled.h"

namespace amortix::test {

/// A cache in front of a diagram.
struct CachedDiagram {
  CachedDiagram(detail::Structure given, const Options& options)
      : structure{std::make_shared<detail::Structure>(std::move(given))},
        diagram{structure},
        oracle{structure->layout, diagram, cache, detail::ReusePolicy{options}},
        labels(structure->layout.groups()),
        epsilon{options.epsilon} {}

  detail::Outcome ask(const std::vector<double>& scores) {
    return oracle.maximise({.scores = scores, .epsilon = epsilon}, labels);
  }
  bool hits(const std::vector<double>& scores) { return ask(scores).by == By::cache; }

  std::shared_ptr<const detail::Structure> structure;
  CompiledOracle diagram;
  detail::Cache cache;
  detail::CachedOracle oracle;
  std::vector<int> labels;
  double epsilon;
};

/// Two groups of three labels, which may not both take their first.
inline detail::Structure rivals() {
  detail::Structure structure;
  structure.layout.add(2, 3);
  structure.rows.add(0, 0, 1);
  structure.rows.add(1, 0, 1);
  structure.rows.close_at_most(1);
  return structure;
}

}  // namespace amortix::test
