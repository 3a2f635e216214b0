#pragma once

#include <vector>

#include "model/structure.h"

namespace amortix::bench {

/// A class as a general solver is given it: a column for each label, a row for each group and then the
/// other rows. A group that only says "0 or 1" is one column and no row, as a modeller would write it.
struct FlatProgram {
  struct Row {
    std::vector<int> columns;
    std::vector<double> values;
    double lower;
    double upper;
  };

  /// To be maximised. A column whose `lower` exceeds its `upper` makes the problem infeasible.
  struct Objective {
    std::vector<double> costs;
    std::vector<int> lower;
    std::vector<int> upper;
    double constant = 0;
  };

  explicit FlatProgram(const detail::Structure& structure);

  [[nodiscard]] Objective objective(detail::Objective scores) const;
  [[nodiscard]] int columns() const { return static_cast<int>(ones_.size()); }

  std::vector<Row> rows;

 private:
  std::vector<int> ones_;   // ones_[c] is the variable that is chosen when column c is 1.
  std::vector<int> zeros_;  // zeros_[c] is the one that is chosen when it is 0, or −1.
};

}  // namespace amortix::bench
