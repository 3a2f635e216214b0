#include "model/argmax.h"

#include <Eigen/Core>
#include <algorithm>

namespace amortix::detail {

bool argmax(const Layout& layout, Objective scores, std::span<int> labels) {
  bool allowed = true;
  for (int g = 0, groups = layout.groups(); g < groups; ++g) {
    const auto group = layout.of(scores, g);
    // A vectorised maximum, and then a search that mostly ends at the usual label, beats one pass.
    const double top = Eigen::Map<const Eigen::ArrayXd>{group.data(), std::ssize(group)}.maxCoeff();
    int best = 0;
    while (group[best] != top) ++best;
    labels[g] = best;
    allowed &= top != kForbidden;
  }
  return allowed;
}

double magnitude_of(std::span<const double> scores) {
  double magnitude = 0;
  for (const double score : scores) {
    if (score != kForbidden) magnitude = std::isnan(score) ? kInfinity : std::max(magnitude, std::abs(score));
  }
  return magnitude;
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
