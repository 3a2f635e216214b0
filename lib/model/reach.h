#pragma once

#include <algorithm>
#include <span>

#include "model/rows.h"

namespace amortix::detail {

/// What some groups add to a row's sum, at the least and at the most.
struct Reach {
  Reach() = default;

  /// For one group, whose terms these are.
  Reach(const Layout& layout, std::span<const Term> terms)
      : Reach{terms, layout.size(terms[0].group), [](int /*label*/) { return true; }} {}

  /// The same where only some of its labels are left. They are `count`, and `is_left` tells them.
  template <class IsLeft>
  Reach(std::span<const Term> terms, int count, const IsLeft& is_left) : least{kInfinity}, most{-kInfinity} {
    for (const Term& term : terms) {
      if (!is_left(term.label)) continue;
      take(term.coefficient);
      --count;
    }
    if (count > 0) take(0);
  }

  Reach& operator+=(const Reach& other) {
    least += other.least;
    most += other.most;
    return *this;
  }

  Reach& operator-=(const Reach& other) {
    least -= other.least;
    most -= other.most;
    return *this;
  }

  double least = 0;
  double most = 0;

 private:
  void take(double coefficient) {
    least = std::min(least, coefficient);
    most = std::max(most, coefficient);
  }
};

}  // namespace amortix::detail
