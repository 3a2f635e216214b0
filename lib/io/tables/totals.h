#pragma once

#include <cmath>
#include <cstdint>
#include <string_view>
#include <vector>

namespace amortix::detail {

inline constexpr std::string_view kLastRowIsTotal =
    "the last row is the sum of the others, and was solved like them; remove it if it is a total";

/// Tells whether a table's last row is the sum of the others, as a spreadsheet's "Total" row is.
class Totals {
 public:
  /// Adds the next cell of the row that is being read. `text` has a point as its decimal mark.
  void add(double value, std::string_view text) {
    // A spreadsheet saves numbers as it shows them, so each may be off by half a unit of its last decimal.
    const std::size_t point = text.find('.');
    const bool rounded =
        point != std::string_view::npos && text.find_first_of("eE") == std::string_view::npos;
    double unit = rounded ? 1 : 0;
    for (std::size_t decimal = point + 1; rounded && decimal < text.size(); ++decimal) unit *= 0.1;
    row_.push_back({value, unit / 2 + kRounding * std::abs(value)});
  }

  void begin_row() { row_.clear(); }

  /// Without this call, a row does not count. A row that calls itself a total needs only one row above it.
  void end_row(bool called_total) {
    sums_.resize(row_.size());
    bool is_sum = ++rows_ > (called_total ? 1 : 2), has_weight = false;
    for (std::size_t i = 0; i < row_.size(); ++i) {
      const double error = sums_[i].error += row_[i].error;
      is_sum &= row_[i].value == sums_[i].value ||
                (std::isfinite(error) && std::abs(row_[i].value - sums_[i].value) <= error);
      has_weight |= std::abs(row_[i].value) > (called_total ? 0 : 2 * error);
      sums_[i].value += row_[i].value;
    }
    last_is_total_ = is_sum && has_weight;
  }

  [[nodiscard]] bool last_is_total() const { return last_is_total_; }

 private:
  static constexpr double kRounding = 1e-9;

  struct Number {
    double value = 0;
    double error = 0;
  };

  std::vector<Number> row_;
  std::vector<Number> sums_;
  std::int64_t rows_ = 0;
  bool last_is_total_ = false;
};

}  // namespace amortix::detail
