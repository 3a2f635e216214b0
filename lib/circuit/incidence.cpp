#include "circuit/incidence.h"

#include <cmath>

namespace amortix::detail {

Incidence::Incidence(const Structure& structure)
    : links_of(structure.layout.groups()), weights(structure.layout.groups()) {
  for (int r = 0; r < structure.rows.size(); ++r) add(structure.layout, structure.rows[r]);
}

void Incidence::add(const Layout& layout, const Row& row) {
  Link link;
  std::vector<double> spreads;
  double least = 0, most = 0, smallest = kInfinity, largest = 0;
  row.each_group([&](int group, std::span<const Term> terms) {
    double low = std::ssize(terms) < layout.size(group) ? 0 : terms[0].coefficient, high = low;
    for (const Term& term : terms) {
      low = std::min(low, term.coefficient);
      high = std::max(high, term.coefficient);
      smallest = std::min(smallest, std::abs(term.coefficient));
      largest = std::max(largest, std::abs(term.coefficient));
    }
    least += low;
    most += high;
    link.groups.push_back(group);
    spreads.push_back(high - low);
  });
  if (link.groups.size() < 2 || !(most > least && most - least < kInfinity)) return;

  // Only the sums under which the row can still go either way need to be told apart. Equal coefficients have
  // few of them, and unequal ones are guessed to have the square of that number.
  const double undecided =
      std::min({row.upper - least, most - row.lower, row.lower > least ? kInfinity : most - row.upper,
                row.upper < most ? kInfinity : row.lower - least});
  const double sums = std::clamp(undecided / smallest, 1.0, static_cast<double>(row.terms.size())) + 1;
  link.most_bits = std::log2(sums) * (smallest == largest ? 1 : 2);
  for (std::size_t i = 0; const int group : link.groups) {
    links_of[group].push_back(static_cast<int>(links.size()));
    weights[group] += spreads[i++] / (most - least);
  }
  size += std::ssize(link.groups);
  links.push_back(std::move(link));
}

}  // namespace amortix::detail
