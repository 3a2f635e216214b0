#pragma once

#include <cmath>
#include <functional>
#include <vector>

#include "model/row_rule.h"
#include "model/structure.h"
#include "tests/support/random.h"

namespace amortix::test {

enum class Numbers { units, whole, decimal, floating, tiny, wide };
inline constexpr int kKindsOfNumbers = 6;

inline double random_coefficient(Random& random, Numbers kind) {
  const double sign = random.chance(0.3) ? -1 : 1;
  switch (kind) {
    case Numbers::units:
      return sign;
    case Numbers::whole:
      return sign * random.between(1, 40);
    case Numbers::decimal:
      return sign * random.between(1, 30) / 10;
    case Numbers::floating:
      return sign * (0.01 + random.uniform());
    case Numbers::tiny:
      return sign * std::ldexp(0.01 + random.uniform(), -700);
    case Numbers::wide:
      return sign * (random.chance(0.2) ? 1e13 : random.between(1, 9));
  }
  return 0;
}

/// Up to about 20,000 labellings, under rows of every sense. Each limit is the sum of some labelling, so
/// that it is met exactly, and mostly of the same one, so that the rows can hold together.
inline detail::Structure random_rows(Random& random) {
  detail::Structure structure;
  const detail::Layout& layout = structure.layout;
  for (int labellings = 1, most = 1 << random.between(0, 13); labellings < most;) {
    const int size = random.chance(0.6) ? 2 : random.between(1, 5);
    structure.layout.add(1, size);
    labellings *= size;
  }
  std::vector<int> labels(layout.groups());
  for (int r = random.between(0, 7), first = r; r > 0; --r) {
    for (int g = 0; g < layout.groups(); ++g) {
      if (r == first || random.chance(0.1)) labels[g] = random.between(0, layout.size(g) - 1);
    }
    const auto kind = static_cast<Numbers>(random.between(0, kKindsOfNumbers - 1));
    const double density = random.uniform();
    detail::Rows given;
    for (int g = 0; g < layout.groups(); ++g) {
      for (int label = 0; label < layout.size(g); ++label) {
        if (random.chance(density * density)) given.add(g, label, random_coefficient(random, kind));
      }
    }
    given.close(0, 0);
    const double sum = given[0].activity(labels), width = std::abs(random_coefficient(random, kind));
    const int sense = random.between(0, 5);
    const double lower = sense < 2 ? -detail::kInfinity : sum;
    const double upper = sense == 2 || sense == 3 ? detail::kInfinity : sense == 4 ? sum + width : sum;
    append_judged({given[0].terms, lower, upper}, structure.rows);
  }
  return structure;
}

inline void each_labelling(const detail::Layout& layout, const std::function<void(detail::Labels)>& visit) {
  std::vector<int> labels(layout.groups());
  for (int g = 0; g >= 0;) {
    visit(labels);
    for (g = layout.groups() - 1; g >= 0 && ++labels[g] == layout.size(g); --g) labels[g] = 0;
  }
}

}  // namespace amortix::test
