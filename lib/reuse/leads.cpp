#include "reuse/leads.h"

#include <algorithm>

namespace amortix::detail {

void Leads::assign(const Layout& layout, Objective scores, Labels labels) {
  values.resize(scores.size());
  loss = 0;
  for (int g = 0; g < layout.groups(); ++g) {
    const auto group = layout.of(scores, g);
    const auto leads = layout.of(values, g);
    const double own = group[labels[g]];
    std::ranges::transform(group, leads.begin(), [own](double score) { return own - score; });
    loss -= std::ranges::min(leads);
  }
}

void Dominance::prepare(const Leads& query, int groups) {
  query_ = &query;
  slack_ = kTolerance * query.loss / (2 * std::max(groups, 1));
  deficits_.clear();
  for (int j = 0; j < std::ssize(query.values); ++j) {
    if (query.values[j] + slack_ < 0) deficits_.push_back(j);
  }
}

bool Dominance::follows_from(const Leads& cached, std::int64_t& work) const {
  const auto& q = query_->values;
  const auto& p = cached.values;
  // The deficits set the least scale, and a larger one only makes the other variables harder.
  double scale = 0;
  for (const int j : deficits_) {
    work += 2;
    if (p[j] >= 0) return false;
    scale = std::max(scale, (q[j] + slack_) / p[j]);
  }
  if (scale == 0) return trivial();
  if (!(scale * cached.loss <= kMostCertifiedLoss * query_->loss)) return false;
  for (std::size_t j = 0; j < q.size(); ++j) {
    ++work;
    if (scale * p[j] > q[j] + 2 * slack_) return false;
  }
  return true;
}

}  // namespace amortix::detail
