#include "tests/support/brute_force.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

namespace amortix::test {
namespace {

constexpr double kAllowedLoss = 2e-9;

std::vector<std::vector<double>> by_group(const detail::Layout& layout, std::span<const double> scores) {
  std::vector<std::vector<double>> groups(layout.groups());
  for (int g = 0; g < layout.groups(); ++g)
    groups[g].assign(layout.of(scores, g).begin(), layout.of(scores, g).end());
  return groups;
}

}  // namespace

BruteForce::BruteForce(std::vector<std::vector<double>> scores, Feasible feasible,
                       std::vector<std::vector<double>> steps)
    : scores_{std::move(scores)}, feasible_{std::move(feasible)}, steps_{std::move(steps)} {
  for (const auto& row : steps_) top_step_ = std::max(top_step_, std::ranges::max(row));
  for (const auto& group : scores_) tops_.push_back(std::ranges::max(group));
  std::vector<int> labels(scores_.size());
  for (bool more = true; more;) {
    if (std::isfinite(loss(labels)) && feasible_(labels)) {
      if (losses_.empty() || loss(labels) < loss(best_)) best_ = labels;
      losses_.push_back(loss(labels));
    }
    more = false;
    for (std::size_t g = 0; g < labels.size() && !more; ++g) {
      more = ++labels[g] < std::ssize(scores_[g]);
      if (!more) labels[g] = 0;
    }
  }
  std::ranges::sort(losses_);
}

BruteForce::BruteForce(const detail::Structure& structure, std::span<const double> scores)
    : BruteForce{by_group(structure.layout, scores),
                 [&structure](auto labels) { return structure.allows(labels); }} {}

double BruteForce::loss(std::span<const int> labels) const {
  double sum = 0;
  for (std::size_t g = 0; g < labels.size(); ++g) sum += tops_[g] - scores_[g].at(labels[g]);
  for (std::size_t g = 1; !steps_.empty() && g < labels.size(); ++g)
    sum += top_step_ - steps_[labels[g - 1]][labels[g]];
  return sum;
}

double BruteForce::score(std::span<const int> labels) const {
  double sum = 0;
  for (std::size_t g = 0; g < labels.size(); ++g) sum += scores_[g].at(labels[g]);
  for (std::size_t g = 1; !steps_.empty() && g < labels.size(); ++g) sum += steps_[labels[g - 1]][labels[g]];
  return sum;
}

void BruteForce::require_feasible(std::span<const int> labels) const {
  REQUIRE(labels.size() == scores_.size());
  REQUIRE(std::isfinite(loss(labels)));
  REQUIRE(feasible_(labels));
}

void BruteForce::require_exact(Status status, std::span<const int> labels) const {
  REQUIRE(status == (infeasible() ? Status::infeasible : Status::optimal));
  if (infeasible()) return;
  require_feasible(labels);
  REQUIRE(loss(labels) <= losses_.front() * (1 + kAllowedLoss));
}

void BruteForce::require_exact(const Result& result, std::span<const int> labels) const {
  require_exact(result.status, labels);
  if (infeasible()) {
    REQUIRE(std::isnan(result.score));
    REQUIRE(labels.empty());
    return;
  }
  REQUIRE(std::abs(result.score - score(labels)) <= 1e-12 * std::abs(result.score));
  REQUIRE(result.bound == result.score);
}

void BruteForce::require_ranked(const std::vector<std::pair<Result, std::vector<int>>>& list,
                                int count) const {
  REQUIRE(list.size() == std::clamp<std::size_t>(losses_.size(), 1, count));
  require_exact(list[0].first, list[0].second);
  std::set<std::vector<int>> seen{list[0].second};
  for (std::size_t rank = 1; rank < list.size(); ++rank) {
    const auto& [result, labels] = list[rank];
    REQUIRE(result.status == Status::optimal);
    require_feasible(labels);
    REQUIRE(seen.insert(labels).second);
    REQUIRE(std::abs(loss(labels) - losses_[rank]) <= kAllowedLoss * losses_[rank]);
    REQUIRE(std::abs(result.score - score(labels)) <= 1e-12 * std::abs(result.score));
  }
}

void BruteForce::require_honest(const Result& result, std::span<const int> labels) const {
  if (result.status == Status::optimal || result.status == Status::infeasible)
    return require_exact(result, labels);
  if (result.status == Status::bounded) {
    require_feasible(labels);
    REQUIRE(std::abs(result.score - score(labels)) <= 1e-12 * std::abs(result.score));
  }
  if (infeasible()) return;
  double rounding = kAllowedLoss * losses_.front();
  for (const double top : tops_)
    rounding += 1e-15 * (std::abs(top) + (steps_.empty() ? 0 : std::abs(top_step_)));
  REQUIRE(result.bound >= score(best_) - rounding);
}

}  // namespace amortix::test
