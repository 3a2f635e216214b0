// The conditions that look at one cached problem. The cones are in cones.cpp.
#include "cache/conditions.h"

#include <algorithm>
#include <cmath>

namespace amortix::detail {
namespace {

/// The α that brings α p closest to q, so that a margin serves at any scale.
double fitted_scale(const Leads& cached, const Leads& query) {
  double cross = 0;
  double square = 0;
  for (std::size_t j = 0; j < query.values.size(); ++j) {
    if (query.values[j] == kInfinity) continue;
    cross += cached.values[j] * query.values[j];
    square += cached.values[j] * cached.values[j];
  }
  return cross / square;
}

}  // namespace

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
  if (scale == 0) return deficits_.empty();  // If y is the argmax, no cached problem is needed.
  if (!(scale * cached.loss <= query_->most_certified_loss())) return false;
  for (std::size_t j = 0; j < q.size(); ++j) {
    ++work;
    if (scale * p[j] > q[j] + 2 * slack_) return false;
  }
  return true;
}

bool within_margin(const Layout& layout, const Leads& query, const Entry& entry, std::int64_t& work) {
  work += 4 * std::ssize(query.values);
  // The runner-up, too, is only known to a share of its loss.
  const double margin = entry.margin * (1 - kTolerance) - kTolerance * entry.leads.loss;
  const auto holds = [&](double scale) {
    if (!(scale > 0 && scale < kInfinity)) return false;
    const double gain = shortfall(layout, entry.leads.values, scale, query);
    return gain < kInfinity && gain <= scale * margin + 2 * kTolerance * query.loss;
  };
  return holds(1) || holds(fitted_scale(entry.leads, query));
}

std::optional<double> approximate_gap(const Layout& layout, Objective scores, Labels labels,
                                      const Leads& query, const Leads& cached, double epsilon,
                                      std::int64_t& work) {
  for (int g = 0; g < layout.groups(); ++g) {
    const double own = std::abs(scores[layout.variable(g, labels[g])]);
    for (int j = layout.variable(g, 0); j < layout.variable(g + 1, 0); ++j) {
      work += 2;
      if (scores[j] == kForbidden) continue;
      if (cached.values[j] > query.values[j] + epsilon * (own + std::abs(scores[j]))) return std::nullopt;
    }
  }
  return std::min(query.loss, shortfall(layout, cached.values, 1, query) + kTolerance * cached.loss);
}

}  // namespace amortix::detail
