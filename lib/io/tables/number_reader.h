#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "io/tables/doubt.h"

namespace amortix::detail {

/// Reads the numbers of one table. They have one decimal mark, a point or a comma, and no thousands marks.
/// Whether "1.800" has a decimal mark can depend on the other numbers, so that is judged afterwards.
/// If no other number shows the mark to be the decimal mark, the separator decides:
///
///     separator   1.825     1.800                         1,825     1,800
///     comma       decimals  decimals                      refused   refused
///     semicolon   refused   refused                       decimals  refused beside whole numbers
///     tab or bar  decimals  refused beside whole numbers  refused   refused
class NumberReader {
 public:
  explicit NumberReader(char separator = ',') : separator_{separator} {}

  /// Returns nothing for a cell that is no number. Throws for thousands marks, or a second decimal mark.
  std::optional<double> read(std::string_view column, std::string_view cell, std::int64_t line);

  /// Like `read`, but the cell must be a number. `hint` says what to do about an empty one.
  double expect(std::string_view column, std::string_view cell, std::int64_t line, std::string_view hint);

  /// The first number so far whose mark may as well be a thousands mark, which is then forgotten.
  [[nodiscard]] std::optional<Doubt> take_doubt();

  [[nodiscard]] char separator() const { return separator_; }

 private:
  void note_mark(std::string_view column, std::string_view cell, std::int64_t line);

  char separator_;
  char mark_ = 0;
  bool mark_is_proven_ = false;  // Some number has it where no thousands mark can stand.
  bool has_whole_numbers_ = false;
  std::optional<Doubt> doubt_;
};

}  // namespace amortix::detail
