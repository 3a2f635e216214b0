#include "search/lagrangian/line_search.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "model/argmax.h"

namespace amortix::detail {
namespace {

Breakpoint first_breakpoint(int group, std::span<const Term> terms, double direction, Objective scores,
                            int label) {
  const double own = direction * coefficient_of(terms, label);
  Breakpoint first{kInfinity, 0, group, -1};
  const auto consider = [&](int other, double relief) {
    // A tiny coefficient must not make an allowed label look like a forbidden one.
    const double trail = scores[label] - scores[other];
    const double length = trail < kInfinity ? std::clamp(trail / relief, -kLongestStep, kLongestStep) : trail;
    if (length < first.length) first = {length, relief, group, other};
  };
  const auto consider_unlisted = [&](int from, int to) {
    if (own > 0 && from < to) consider(from + argmax(scores.subspan(from, to - from)), own);
  };
  int unlisted = 0;
  for (const Term& term : terms) {
    consider_unlisted(unlisted, term.label);
    unlisted = term.label + 1;
    const double relief = own - direction * term.coefficient;
    if (relief > 0) consider(term.label, relief);
  }
  consider_unlisted(unlisted, static_cast<int>(scores.size()));
  // Within a component a group's label need not be its best, and the length is only a scale.
  first.length = std::abs(first.length);
  return first;
}

}  // namespace

void LineSearch::scan(const Row& row, double direction, const Layout& layout, Objective scores,
                      Labels labels) {
  breakpoints_.clear();
  row.each_group([&](int group, std::span<const Term> terms) {
    // In a long row, most groups have one term, and already do all for the row that they can.
    if (terms.size() == 1 && (terms[0].label == labels[group]) == (direction * terms[0].coefficient < 0))
      return;
    const Breakpoint first =
        first_breakpoint(group, terms, direction, layout.of(scores, group), labels[group]);
    if (first.label >= 0) breakpoints_.push_back(first);
  });
  std::ranges::sort(breakpoints_, {}, [](const Breakpoint& b) { return std::pair{b.length, b.group}; });
}

Crossing LineSearch::crossing(double excess) const {
  if (breakpoints_.empty()) return {kInfinity, kInfinity};
  std::size_t last = 0;
  for (excess -= breakpoints_[0].relief; excess > 0 && last + 1 < breakpoints_.size();) {
    excess -= breakpoints_[++last].relief;
  }
  const double from = breakpoints_[last].length;
  if (excess < 0) return {from, from};
  return {from, last + 1 < breakpoints_.size() ? breakpoints_[last + 1].length : kInfinity};
}

}  // namespace amortix::detail
