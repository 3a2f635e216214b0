// What all tables share, as spreadsheets and data frames save them: a header that may have a title above it,
// and one of several separators.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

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

  /// The same, but a cell in quotes may go on in later lines, and an error names the line.
  void split(std::string_view line, LineReader& lines);

  [[nodiscard]] bool is_blank() const;

  [[nodiscard]] char separator() const { return separator_; }

  std::vector<std::string> cells;

 private:
  char separator_ = ',';
};

}  // namespace amortix::detail
