#include "tests/support/random.h"

#include <array>
#include <cmath>
#include <numeric>
#include <utility>

namespace amortix::test {

double Random::score(Style style) {
  constexpr std::array kMasks{-1e4, -1e12, -3.4028234663852886e38};
  const double plain = 4 * uniform() - 2;
  switch (style) {
    case Style::plain:
      return plain;
    case Style::ties:
      return between(0, 2);
    case Style::near_ties:
      return between(0, 2) + 1e-6 * plain;
    case Style::forbidden:
      return chance(0.25) ? kForbidden : plain;
    case Style::masked:
      return chance(0.25) ? kMasks.at(between(0, 2)) : plain;
    case Style::tiny:
      return 1e-9 * plain;
    case Style::huge:
      return 1e12 * plain;
    case Style::shifted:
      return 1e9 + plain;
    case Style::priorities:
      return between(-1, 3) * 3 * std::pow(10.0, priority_ - 1) + (chance(0.3) ? 30'000 : 0) + between(-2, 2);
  }
  return plain;
}

std::vector<double> Random::scores(int count, Style style) {
  if (style == Style::priorities && (priority_ == 0 || chance(0.2))) priority_ = between(6, 12);
  std::vector<double> values(count);
  for (double& value : values) value = score(style);
  return values;
}

std::vector<int> Random::permutation(int count) {
  std::vector<int> order(count);
  std::iota(order.begin(), order.end(), 0);
  for (int i = count - 1; i > 0; --i) std::swap(order[i], order[between(0, i)]);
  return order;
}

detail::Structure Random::structure(int most_groups) {
  detail::Structure structure;
  const int groups = between(1, most_groups);
  for (int g = 0; g < groups; ++g) structure.layout.add(1, chance(0.4) ? 2 : between(1, 4));
  for (int rows = between(0, 4); rows > 0; --rows) {
    for (int terms = between(1, 5); terms > 0; --terms) {
      const int group = between(0, groups - 1);
      structure.rows.add(group, between(0, structure.layout.size(group) - 1), between(-2, 3));
    }
    const double limit = between(0, 2);
    const int sense = between(0, 5);
    if (sense == 0) structure.rows.close(limit, limit + between(0, 1));
    if (sense == 1) structure.rows.close(limit - 1, detail::kInfinity);
    if (sense > 1) structure.rows.close_at_most(limit);
  }
  return structure;
}

}  // namespace amortix::test
