#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/tables/doubt.h"

namespace amortix::detail {

/// Which rows of a table of facts hold. A column that is named after the predicate says so with true and
/// false. Without one, all rows hold, unless some other column of true and false puts that in doubt.
class Verdicts {
 public:
  /// `is_taken` marks the columns of the arguments. The predicate's name must outlive it.
  Verdicts(std::string_view predicate, std::span<const std::string> header,
           const std::vector<bool>& is_taken);

  /// Throws if the predicate's own column has neither true nor false.
  bool holds(std::span<const std::string> cells, std::int64_t line);

  /// It is known once all rows have been seen.
  [[nodiscard]] std::optional<Doubt> doubt() const;

 private:
  struct Column {
    std::size_t index;
    std::string name;
    bool has_verdict = false;
    std::optional<std::int64_t> first_denial = std::nullopt;  // This line has false, or an empty cell.
  };

  std::string_view predicate_;
  std::optional<Column> own_;
  std::vector<Column> others_;  // These have had nothing but true, false and empty cells.
};

}  // namespace amortix::detail
