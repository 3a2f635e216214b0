// What the search for an order knows of a structure: which groups share a row, and how much of each row's sum
// a node would have to remember.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "model/structure.h"

namespace amortix::detail {

struct Incidence {
  /// A row of two groups or more.
  struct Link {
    /// An estimate of the bits that the row adds to a cut with `above` of its groups above it.
    [[nodiscard]] double bits(int above) const {
      constexpr double kBitsPerGroup = 0.7;  // It is below 1, since different choices often have one sum.
      const int fewer = std::min(above, static_cast<int>(groups.size()) - above);
      return fewer == 0 ? 0 : std::min(most_bits, 1 + kBitsPerGroup * (fewer - 1));
    }

    /// What one more group above the cut adds to those bits.
    [[nodiscard]] double next_bits(int above) const { return bits(above + 1) - bits(above); }

    std::vector<int> groups;
    double most_bits = 0;
  };

  explicit Incidence(const Structure& structure);

  [[nodiscard]] int groups() const { return static_cast<int>(weights.size()); }

  std::vector<Link> links;
  std::vector<std::vector<int>> links_of;  ///< It is indexed by group.
  std::vector<double>
      weights;            ///< A group's weight is the sum of its shares in the ranges of its rows' sums.
  std::int64_t size = 0;  ///< This is the number of pairs of a link and one of its groups.

 private:
  void add(const Layout& layout, const Row& row);
};

}  // namespace amortix::detail
