#include "amortix/explain.h"

#include <algorithm>
#include <cmath>

#include "model/argmax.h"
#include "model/view.h"

namespace amortix::detail {

Explanation explain(const View& view, bool feasible, Labels labels) {
  const Layout& layout = view.layout();
  Explanation explanation{{}, std::nan("")};
  const auto best = view.unconstrained_best();
  if (!best) {
    explanation.broken = {"forbidden: every labelling has a forbidden score"};
    return explanation;
  }
  std::vector<RowKey> keys;
  view.find_violated(*best, keys);
  std::ranges::sort(keys);
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
  for (const RowKey key : keys) explanation.broken.push_back(view.describe(key));

  const auto labelled = [&](int g) { return labels[g] >= 0 && labels[g] < layout.size(g); };
  bool whole = feasible && std::ssize(labels) == layout.groups();
  for (int g = 0; whole && g < layout.groups(); ++g) whole = labelled(g);
  if (whole) explanation.cost = loss_of(layout, view.scores(), *best, labels);
  return explanation;
}

}  // namespace amortix::detail
