#include "search/propagation.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "model/argmax.h"

namespace amortix::detail {
namespace {

// A long row is revised after each of its groups' choices. This limit keeps the time in step with the size.
constexpr std::int64_t kMostVisitsPerTerm = 100;

/// Calls `visit(score, coefficient)` for each label of a group that is not struck out.
template <class Visit>
void each_allowed(std::span<double> scores, std::span<const Term> terms, const Visit& visit) {
  auto term = terms.begin();
  for (int label = 0; label < std::ssize(scores); ++label) {
    const double coefficient = term != terms.end() && term->label == label ? term++->coefficient : 0;
    if (scores[label] != kForbidden) visit(scores[label], coefficient);
  }
}

}  // namespace

Propagation::Propagation(const Layout& layout, const Rows& rows, std::span<double> scores)
    : layout_{layout},
      rows_{rows},
      scores_{scores},
      starts_(layout.groups() + 1),
      awake_(rows.size()),
      is_awake_(rows.size(), 1),
      visits_left_{kMostVisitsPerTerm * static_cast<std::int64_t>(rows.nonzeros())} {
  std::iota(awake_.begin(), awake_.end(), 0);
  for (const int r : awake_) rows[r].each_group([this](int group, auto) { ++starts_[group]; });
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  rows_of_.resize(starts_.back());
  for (const int r : awake_) rows[r].each_group([&](int group, auto) { rows_of_[--starts_[group]] = r; });
}

Status Propagation::dive(std::span<int> labels) {
  if (!argmax(layout_, scores_, labels) || !propagate()) return Status::infeasible;
  for (int g = 0; g < layout_.groups(); ++g) {
    const auto own = layout_.of(scores_, g);
    labels[g] = argmax(own);
    if (std::ranges::count(own, kForbidden) + 1 == std::ssize(own)) continue;
    std::ranges::fill(own, kForbidden);
    own[labels[g]] = 0;
    wake_rows_of(g);
    if (!propagate()) return Status::unknown;
  }
  for (int r = 0; r < rows_.size(); ++r) {
    if (!rows_[r].holds(labels)) return Status::unknown;
  }
  return Status::bounded;
}

/// Returns false if some row cannot hold.
bool Propagation::propagate() {
  while (!awake_.empty() && visits_left_ >= 0) {
    const int r = awake_.back();
    awake_.pop_back();
    is_awake_[r] = 0;
    visits_left_ -= std::ssize(rows_[r].terms);
    if (!revise(rows_[r])) return false;
  }
  return true;
}

bool Propagation::revise(const Row& row) {
  ranges_.clear();
  Range sum{0, 0};
  double size = 0;
  row.each_group([&](int group, std::span<const Term> terms) {
    const auto [least, most] = ranges_.emplace_back(range_of(group, terms));
    sum = {sum.least + least, sum.most + most};
    size += std::max(-least, most);
  });
  // Only a miss that no rounding explains counts.
  const double rounding =
      4 * std::numeric_limits<double>::epsilon() * size * static_cast<double>(ranges_.size());
  const double room_above = row.upper + rounding - sum.least, room_below = sum.most + rounding - row.lower;
  bool can_hold = room_above >= 0 && room_below >= 0;
  auto range = ranges_.begin();
  row.each_group([&](int group, std::span<const Term> terms) {
    const Range own = *range++;
    if (!can_hold || own.most - own.least <= std::min(room_above, room_below)) return;
    can_hold = false;
    each_allowed(layout_.of(scores_, group), terms, [&](double& score, double coefficient) {
      if (coefficient - own.least > room_above || own.most - coefficient > room_below) score = kForbidden;
      can_hold |= score != kForbidden;
    });
    wake_rows_of(group);
  });
  return can_hold;
}

Propagation::Range Propagation::range_of(int group, std::span<const Term> terms) {
  Range range{kInfinity, -kInfinity};
  each_allowed(layout_.of(scores_, group), terms, [&](double /*score*/, double coefficient) {
    range = {std::min(range.least, coefficient), std::max(range.most, coefficient)};
  });
  return range;
}

void Propagation::wake_rows_of(int group) {
  for (int i = starts_[group]; i < starts_[group + 1]; ++i) {
    if (std::exchange(is_awake_[rows_of_[i]], 1) == 0) awake_.push_back(rows_of_[i]);
  }
}

}  // namespace amortix::detail
