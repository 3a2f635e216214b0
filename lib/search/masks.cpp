#include "search/masks.h"

#include <algorithm>
#include <cmath>

namespace amortix::detail {
namespace {

/// A label's distance from its group's best, as a whole number of masks and an exact rest.
struct Distance {
  Distance(double score, double top, double mask) {
    const double difference = score - top;
    const double from_top = difference - score;
    const double rounded_away = (score - (difference - from_top)) - (top + from_top);
    masks = std::round(difference / mask);
    rest = std::fma(-masks, mask, difference) + rounded_away;
  }

  double masks;
  double rest;
};

/// Forbids each label that trails its group's best by more than `most`. Returns the most by which
/// two labellings can then differ.
double forbid_beyond(const Layout& layout, double most, std::span<double> scores) {
  double spread = 0;
  for (int g = 0; g < layout.groups(); ++g) {
    const auto group = layout.of(scores, g);
    const double top = std::ranges::max(group);
    double range = 0;
    for (double& score : group) {
      if (top - score > most) score = kForbidden;
      if (score != kForbidden) range = std::max(range, top - score);
    }
    spread += range;
  }
  return spread;
}

}  // namespace

double soften_masks(const Layout& layout, Objective scores, Labels argmax, Labels labels,
                    std::vector<double>& softened) {
  const auto top = [&](int g) { return layout.score(scores, g, argmax[g]); };
  double mask = 0;
  double loss = 0;
  for (int g = 0; g < layout.groups(); ++g) {
    mask = std::max(mask, top(g) - layout.score(scores, g, labels[g]));
    loss += top(g) - layout.score(scores, g, labels[g]);
  }
  if (mask < kSmallestMask) return kInfinity;

  layout.expand(scores, softened);
  forbid_beyond(layout, loss * (1 + kTolerance), softened);
  double rest_loss = 0;
  for (int g = 0; g < layout.groups(); ++g) {
    const auto rests = layout.of(softened, g);
    for (double& score : rests) score = score == kForbidden ? score : Distance{score, top(g), mask}.rest;
    rest_loss += std::ranges::max(rests) - rests[labels[g]];
  }
  if (forbid_beyond(layout, mask, softened) >= mask / 2) return kInfinity;

  // So `labels` has the fewest masks possible, and a better labelling must gain on the rest.
  const double soft_mask = 2 * forbid_beyond(layout, rest_loss, softened);
  if (soft_mask == 0) return kInfinity;
  for (int g = 0; g < layout.groups(); ++g) {
    for (int label = 0; double& score : layout.of(softened, g)) {
      const double given = layout.of(scores, g)[label++];
      if (score != kForbidden) score += soft_mask * Distance{given, top(g), mask}.masks;
    }
  }
  return soft_mask;
}

}  // namespace amortix::detail
