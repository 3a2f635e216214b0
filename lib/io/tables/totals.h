#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace amortix::detail {

inline constexpr std::string_view kRowOfTotals =
    "this row is the total of those above it; remove it or, if it is no total, move it to the top";

/// Whether some cell is a word such as "Total" or "Summe", or begins or ends with one.
[[nodiscard]] bool is_called_total(std::span<const std::string> cells);

/// Tells whether a row is the sum of those above it, as a spreadsheet's row of totals is.
class Totals {
 public:
  void begin_row() { row_.clear(); }

  /// Adds the row's next number, and the cell that it was read from. NaN stands for a cell without one.
  void add(double value, std::string_view cell);

  /// Counts the row. Throws if it is the sum and calls itself a total.
  void end_row(std::span<const std::string> cells);

  /// Whether the last row is the sum of two or more others. It may be so by chance, as a 3 after 1 and 2 is.
  [[nodiscard]] bool last_is_sum() const { return last_is_sum_; }

  /// Whether it is the sum of so many, and so much larger than each, that chance hardly explains that. A
  /// total of other rows than those that were saved counts too, if it is named so and is the largest.
  [[nodiscard]] bool last_is_total() const { return last_is_total_; }

 private:
  struct Number {
    double value = 0;
    double error = 0;
  };

  std::vector<Number> row_;
  std::vector<Number> sums_;
  std::vector<double> largest_;  // It has the largest size in each column.
  std::int64_t rows_ = 0;
  bool last_is_sum_ = false;
  bool last_is_total_ = false;
};

}  // namespace amortix::detail
