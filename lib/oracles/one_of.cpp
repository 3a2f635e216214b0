#include "oracles/one_of.h"

#include <algorithm>

#include "model/argmax.h"

namespace amortix::detail {
namespace {

/// Changes the one label whose change costs least. Returns false if no other is allowed.
bool step_to_runner_up(const Layout& layout, Objective scores, std::span<int> labels) {
  double least = kInfinity;
  Term change{};
  for (int g = 0; g < layout.groups(); ++g) {
    const auto group = layout.of(scores, g);
    for (int label = 0; label < std::ssize(group); ++label) {
      if (label == labels[g] || group[labels[g]] - group[label] >= least) continue;
      least = group[labels[g]] - group[label];
      change = {g, label, 0};
    }
  }
  if (least < kInfinity) labels[change.group] = change.label;
  return least < kInfinity;
}

}  // namespace

Outcome OneOfOracle::maximise(const Query& query, std::span<int> labels) {
  bool found = argmax(structure_->layout, query.scores, labels).has_value();
  if (found && !labels.empty() && std::ranges::equal(labels, query.excluded)) {
    found = step_to_runner_up(structure_->layout, query.scores, labels);
  }
  return {.status = found ? Status::optimal : Status::infeasible,
          .by = By::argmax,
          .work = std::ssize(query.scores)};
}

}  // namespace amortix::detail
