#include "solver/masks.h"

#include <algorithm>

namespace amortix::detail {
namespace {

// A label that trails by less is no mask, and costs the other scores under 1e-7.
constexpr double kSmallestMask = 100;

}  // namespace

bool soften_masks(const Layout& layout, Objective scores, Labels argmax, Labels labels,
                  std::vector<double>& softened) {
  double mask = 0;
  double loss = 0;
  for (int g = 0; g < layout.groups(); ++g) {
    const auto group = layout.of(scores, g);
    const double behind = group[argmax[g]] - group[labels[g]];
    if (behind >= kSmallestMask) mask = std::min(mask, group[labels[g]]);
    loss += behind;
  }
  if (mask == 0) return false;

  // Take the mask out of the scores that hold it. `spread` bounds what the rest can add or remove.
  const auto masked = [mask](double score) { return score < mask / 2; };
  softened.assign(scores.begin(), scores.end());
  double spread = 0;
  for (int g = 0; g < layout.groups(); ++g) {
    const double hopeless = layout.of(scores, g)[argmax[g]] - loss * (1 + kTolerance);
    double lowest = kInfinity;
    double highest = -kInfinity;
    for (double& score : layout.of(softened, g)) {
      if (score < hopeless) score = kForbidden;
      if (score == kForbidden) continue;
      if (masked(score)) score -= mask;
      lowest = std::min(lowest, score);
      highest = std::max(highest, score);
    }
    spread += highest - lowest;
  }
  const double soft_mask = -2 * spread;
  if (spread == 0 || soft_mask <= mask) return false;
  for (std::size_t j = 0; j < scores.size(); ++j) softened[j] += masked(scores[j]) ? soft_mask : 0;
  return true;
}

}  // namespace amortix::detail
