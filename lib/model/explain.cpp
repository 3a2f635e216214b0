#include <cmath>
#include <set>
#include <utility>

#include "model/argmax.h"
#include "model/checker.h"
#include "model/preset.h"

namespace amortix::detail {
namespace {

/// Keeps the ids of the rows that are offered, and has none of them written.
struct OfferedIds final : RowSink {
  Rows* begin_row(RowId id) override {
    ids.emplace(id.constraint, std::vector<int>{id.key.begin(), id.key.end()});
    return nullptr;
  }

  std::set<std::pair<int, std::vector<int>>> ids;
};

}  // namespace

Explanation explain(const Instance& instance, bool feasible, Labels labels) {
  const Layout& layout = instance.layout;
  const auto best = unconstrained_best(instance);
  if (!best) return {{"forbidden: every labelling has a forbidden score"}, std::nan("")};
  Explanation explanation{{}, std::nan("")};
  OfferedIds violated;
  violated.separate(instance, *best);
  for (const auto& [constraint, key] : violated.ids)
    explanation.broken.push_back(instance.describe({constraint, key}));

  const auto labelled = [&](int g) { return labels[g] >= 0 && labels[g] < layout.size(g); };
  bool whole = feasible && std::ssize(labels) == layout.groups();
  for (int g = 0; whole && g < layout.groups(); ++g) whole = labelled(g);
  if (whole) explanation.cost = loss_of(layout, instance.scores, *best, labels);
  return explanation;
}

Explanation explain(ProblemRef problem, const Result& answer) {
  Instance instance;
  load(problem, instance);
  return explain(instance, answer.feasible(),
                 answer.feasible() ? problem.preset.pack(instance, answer) : std::vector<int>{});
}

}  // namespace amortix::detail
