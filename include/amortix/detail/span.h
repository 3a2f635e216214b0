#pragma once

namespace amortix::detail {

/// The tokens [start, end).
struct Span {
  int start;
  int end;
};

}  // namespace amortix::detail
