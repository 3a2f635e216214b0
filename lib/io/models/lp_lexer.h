#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "io/models/model_draft.h"

namespace amortix::detail {

struct LpToken {
  enum class Kind { name, number, sign, comparison, colon, other, end_of_file };

  Kind kind;
  std::string_view text;
  std::int64_t line;
  double value = 0;  ///< A number; ±1 for a sign; for a comparison −1 (≤), 0 (=) or +1 (≥).
  bool starts_line = false;
  bool indented = false;
};

/// Cuts the lines of an LP file into tokens, without its comments. It is cheap to copy, to look ahead.
class LpLexer {
 public:
  explicit LpLexer(std::span<const SourceLine> lines) : lines_{lines} {}

  LpToken next();

 private:
  [[nodiscard]] LpToken cut() const;

  std::span<const SourceLine> lines_;  // These lines have not been begun.
  std::string_view rest_;
  std::int64_t line_ = 0;
};

}  // namespace amortix::detail
