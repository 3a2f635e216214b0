#include "model/conditional_row.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace amortix::detail {
namespace {

/// The largest sum of a row in which each coefficient a is replaced by `change(a)`.
template <class Change>
double largest_sum(const Row& row, const Change& change) {
  double most = 0;
  row.each_group([&](int /*group*/, std::span<const Term> terms) {
    double best = 0;
    for (const Term& term : terms) best = std::max(best, change(term.coefficient));
    most += best;
  });
  return most;
}

}  // namespace

std::optional<Lift> add_liftable_side(const Row& row, double sign, std::int64_t literals, Rows& rows) {
  const bool whole = std::ranges::all_of(
      row.terms, [](const Term& term) { return term.coefficient == std::floor(term.coefficient); });
  double limit = sign > 0 ? row.upper : -row.lower, unit = 1;
  if (whole) limit = std::floor(limit);
  const double least = -largest_sum(row, [&](double own) { return -sign * own; });
  if (largest_sum(row, [&](double own) { return sign * own; }) <= limit) return std::nullopt;
  if (least > limit) return Lift{1, -1, true};

  if (!whole)
    unit = std::abs(std::ranges::min(row.terms, {}, [](const Term& term) {
                      return std::abs(term.coefficient);
                    }).coefficient);
  const double highest = limit - least + unit;
  const double most = largest_sum(row, [&](double own) { return std::min(sign * own, highest); });
  const double lowest = limit - most - (whole ? 0 : unit);
  const auto cut_down = [&](double own) { return std::clamp(sign * own, lowest, highest); };
  for (const Term& term : row.terms) rows.add(term.group, term.label, cut_down(term.coefficient));

  const double size = most - limit + (whole ? 0 : unit);
  const double reach = most + largest_sum(row, [&](double own) { return -cut_down(own); }) +
                       size * static_cast<double>(literals);
  const double rounding = reach * std::numeric_limits<double>::epsilon();
  if (whole) return Lift{size, limit, rounding < 1};
  // Like any row of fractions (model/row_rule.h), it may miss its limit by what summing rounds away.
  constexpr double kRoundings = 4, kMostRoundingOfUnit = 1e-3;
  return Lift{size, limit + kRoundings * rounding, kRoundings * rounding < kMostRoundingOfUnit * unit};
}

}  // namespace amortix::detail
