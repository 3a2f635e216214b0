#include "model/argmax.h"

#include <algorithm>

namespace amortix::detail {

bool argmax(const Layout& layout, Objective scores, std::span<int> labels) {
  bool allowed = true;
  int first = 0;
  for (const auto [groups, size] : layout.runs()) {
    allowed &= argmax_of_groups(&scores[layout.variable(first, 0)], size, labels.subspan(first, groups));
    first += groups;
  }
  return allowed;
}

double total_score(const Layout& layout, Objective scores, Labels labels) {
  double total = 0;
  for (int g = 0; g < layout.groups(); ++g) total += scores[layout.variable(g, labels[g])];
  return total;
}

double loss_of(const Layout& layout, Objective scores, Labels argmax, Labels labels) {
  double loss = 0;
  for (int g = 0; g < layout.groups(); ++g) {
    loss += scores[layout.variable(g, argmax[g])] - scores[layout.variable(g, labels[g])];
  }
  return loss;
}

bool write_losses(const Layout& layout, Objective scores, std::span<double> losses) {
  for (int g = 0; g < layout.groups(); ++g) {
    const auto group = layout.of(scores, g);
    const double top = std::ranges::max(group);
    if (top == kForbidden) return false;
    std::ranges::transform(group, layout.of(losses, g).begin(), [top](double score) { return top - score; });
  }
  return true;
}

}  // namespace amortix::detail
