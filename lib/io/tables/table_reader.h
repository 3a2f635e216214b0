// What all tables share, as spreadsheets and data frames save them: a header that may have a title above it,
// one of several separators, and a point or a comma as the decimal mark.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "io/tables/totals.h"
#include "io/text/line_reader.h"

namespace amortix::detail {

class TableReader {
 public:
  using IsName = std::function<bool(const std::string& name)>;

  struct Header {
    std::vector<std::string> names;  ///< It is empty if the file is.
    std::int64_t line = 0;
    std::ptrdiff_t known = 0;
  };

  /// The header is the first line with `enough` names that `is_known` accepts, or else the one with the most.
  /// A name with an open bracket goes on after a separator, unless `is_whole` accepts it.
  Header read_header(LineReader& lines, const IsName& is_known, std::ptrdiff_t enough,
                     const IsName& is_whole);

  /// Makes one line the `cells`. Throws if a quote is not closed on it.
  void split(std::string_view line);

  /// The same, but a cell in quotes may go on in later lines.
  void split(std::string_view line, LineReader& lines);

  [[nodiscard]] bool is_blank() const;

  /// A cell's number, which also counts toward `totals`. `hint` says what to do about an empty cell.
  double number(std::string_view column, const std::string& cell, std::string_view hint);

  /// Whether the numbers so far, or else the separator, make a comma the decimal mark.
  [[nodiscard]] bool has_decimal_comma() const {
    return decimal_mark_ == 0 ? separator_ == ';' : decimal_mark_ == ',';
  }

  /// Counts the present row toward `totals`.
  void end_row();

  std::vector<std::string> cells;
  Totals totals;

 private:
  char separator_ = ',';
  char decimal_mark_ = 0;
};

}  // namespace amortix::detail
