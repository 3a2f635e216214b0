#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "amortix/scores.h"

namespace amortix::detail {

/// The scores of a problem's entities, pairs or candidates: one row for each, stored flat.
class ScoreTable {
 public:
  /// `field` is what errors call the table; it must be a literal.
  explicit ScoreTable(std::string_view field) : field_{field} {}

  /// Returns the new row's index. Throws on NaN and +Infinity, and is then unchanged.
  int add(Scores scores);
  void clear();

  /// Throws unless every row has `width` scores.
  void expect_width(int width) const {
    if (rows_ > 0 && (width_ != width || odd_row_ >= 0)) refuse_width(width);
  }

  [[nodiscard]] int rows() const { return rows_; }
  [[nodiscard]] std::span<const double> values() const { return values_; }

  /// The largest finite magnitude.
  [[nodiscard]] double magnitude() const { return magnitude_; }

 private:
  [[noreturn]] void refuse_width(int width) const;

  std::string_view field_;
  std::vector<double> values_;
  double magnitude_ = 0;
  int rows_ = 0;
  int width_ = 0;     // of the first row
  int odd_row_ = -1;  // the first row of another width
  int odd_width_ = 0;
};

}  // namespace amortix::detail
