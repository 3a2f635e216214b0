#include "oracles/cluster/cluster_oracle.h"

#include <cassert>

#include "oracles/cluster/branching.h"

namespace amortix::detail {

Outcome ClusterOracle::maximise(const Query& query, std::span<int> labels) {
  assert(labels.size() == pairs_.size() && query.scores.size() == 2 * pairs_.size());
  cluster::Graph graph{items_, {}};
  graph.edges.reserve(pairs_.size() + barred_.size());
  for (const double* scores = query.scores.data(); const auto [a, b] : pairs_) {
    if (scores[0] == kForbidden && scores[1] == kForbidden) return {Status::infeasible, By::dual};
    graph.edges.push_back({a, b, scores[1] - scores[0]});
    scores += 2;
  }
  for (const auto [a, b] : barred_) graph.edges.push_back({a, b, kForbidden});

  cluster::Effort effort{query};
  const auto [loss, clusters, open_bound] = cluster::solve(graph, effort);
  if (loss == kInfinity) return {Status::infeasible, By::dual};
  for (auto label = labels.begin(); const auto [a, b] : pairs_) *label++ = clusters[a] == clusters[b] ? 1 : 0;
  const double least = std::min(loss, open_bound);
  return {.status = least < loss ? Status::bounded : Status::optimal,
          .by = effort.has_branched ? By::branching : By::dual,
          .gap = loss - least,
          .bound = -least,
          .paused = least < loss,
          .work = effort.work()};
}

}  // namespace amortix::detail
