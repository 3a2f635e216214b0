#pragma once

#include <random>
#include <vector>

#include "model/structure.h"

namespace amortix::test {

/// The kinds of scores that break careless solvers. Priorities are whole numbers up to 1e12 that differ by
/// little. Only a whole solver tells them apart, so they are not among the `kStyles` that any oracle takes.
enum class Style { plain, ties, near_ties, forbidden, masked, tiny, huge, shifted, priorities };
inline constexpr int kStyles = 8;

class Random {
 public:
  explicit Random(unsigned seed) : engine_{seed} {}

  /// From `low` to `high`, both included.
  int between(int low, int high) { return low + static_cast<int>(engine_() % (high - low + 1)); }
  bool chance(double probability) { return uniform() < probability; }
  double uniform() { return static_cast<double>(engine_()) / 0x1p32; }
  Style style() { return static_cast<Style>(between(0, kStyles - 1)); }

  std::vector<double> scores(int count, Style style);
  std::vector<int> permutation(int count);

  /// A few groups of one to four labels, under rows of every sense with small whole coefficients.
  detail::Structure structure(int most_groups = 5);

 private:
  double score(Style style);

  std::mt19937 engine_;
  int priority_ = 0;  // The present list of scores has priorities of this power of ten.
};

}  // namespace amortix::test
