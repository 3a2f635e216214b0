#include "cache/leads.h"

#include <algorithm>

namespace amortix::detail {

void Leads::assign(const Layout& layout, Objective scores, Labels labels) {
  values.resize(scores.size());
  for (int g = 0; g < layout.groups(); ++g) {
    const auto group = layout.of(scores, g);
    const auto leads = layout.of(values, g);
    const double own = group[labels[g]];
    std::ranges::transform(group, leads.begin(), [own](double score) { return own - score; });
  }
  sum_loss(layout);
}

void Leads::sum_loss(const Layout& layout) {
  loss = 0;
  for (int g = 0; g < layout.groups(); ++g) loss -= std::ranges::min(layout.of(values, g));
}

double shortfall(const Layout& layout, std::span<const double> cached, double scale, const Leads& query) {
  double sum = 0;
  for (int g = 0; g < layout.groups(); ++g) {
    double most = 0;
    for (int j = layout.variable(g, 0); j < layout.variable(g + 1, 0); ++j) {
      if (query.values[j] != kInfinity) most = std::max(most, scale * cached[j] - query.values[j]);
    }
    sum += most;
  }
  return sum;
}

}  // namespace amortix::detail
