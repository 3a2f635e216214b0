#include "search/lagrangian/line_search.h"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <utility>

#include "model/argmax.h"

namespace amortix::detail {

/// The best of the labels that have no term. If none of those is allowed, it is −1 or a forbidden one.
inline int LineSearch::best_unlisted(std::span<const Term> terms, Objective scores) {
  if (scores.size() == 2) return terms.size() == 1 ? 1 - terms[0].label : -1;
  const std::span<double> unlisted = room_for(scores.size(), room_);
  std::copy(scores.begin(), scores.end(), unlisted.begin());
  for (const Term& term : terms) unlisted[term.label] = kForbidden;
  const int best = argmax(unlisted);
  return unlisted[best] == kForbidden ? -1 : best;
}

/// `terms` are those of one group, which has these scores and this label.
inline Breakpoint LineSearch::first_breakpoint(std::span<const Term> terms, double direction,
                                               Objective scores, int label) {
  const double own = direction * coefficient_of(terms, label);
  Breakpoint first{kInfinity, 0, terms[0].group, -1};
  const auto consider = [&](int other, double relief) {
    // Only a forbidden label's length may be infinite, however tiny a coefficient is.
    const double trail = scores[label] - scores[other];
    const double length = std::min(trail / relief, std::max(trail, kLongestStep));
    if (length < first.length) first = {length, relief, first.group, other};
  };
  if (const int other = own > 0 ? best_unlisted(terms, scores) : -1; other >= 0) consider(other, own);
  for (const Term& term : terms) {
    const double relief = own - direction * term.coefficient;
    if (relief > 0) consider(term.label, relief);
  }
  // Within a component a group's label need not be its best, and the length is only a scale.
  first.length = std::min(std::abs(first.length), kLongestStep);
  return first;
}

void LineSearch::scan(const Row& row, double direction, const Layout& layout, Objective scores,
                      Labels labels) {
  breakpoints_.clear();
  row.each_group([&](int group, std::span<const Term> terms) {
    // In a long row, most groups have one term, and already do all for the row that they can.
    if (terms.size() == 1 && (terms[0].label == labels[group]) == (direction * terms[0].coefficient < 0))
      return;
    const Breakpoint first = first_breakpoint(terms, direction, layout.of(scores, group), labels[group]);
    if (first.label >= 0) breakpoints_.push_back(first);
  });
  sorted_ = 0;
}

void LineSearch::sort_further() {
  constexpr std::size_t kMostSelected = 3;  // A step that passes more breakpoints mostly passes many.
  const auto place = [](const Breakpoint& own) { return std::pair{own.length, own.group}; };
  const std::span<Breakpoint> rest = std::span{breakpoints_}.subspan(sorted_);
  if (sorted_++ < kMostSelected) return std::swap(rest[0], *std::ranges::min_element(rest, {}, place));
  std::ranges::sort(rest, {}, place);
  sorted_ = breakpoints_.size();
}

Crossing LineSearch::crossing(double excess) {
  assert(excess > 0);
  double from = kInfinity;
  std::size_t passed = 0;
  for (; excess > 0 && passed < breakpoints_.size(); ++passed) {
    from = nearest(passed)->length;
    excess -= nearest(passed)->relief;
  }
  if (excess < 0) return {from, from};
  return {from, passed < breakpoints_.size() ? nearest(passed)->length : kInfinity};
}

}  // namespace amortix::detail
