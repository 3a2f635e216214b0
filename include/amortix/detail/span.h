#pragma once

#include <string_view>

namespace amortix::detail {

/// The tokens [start, end).
struct Span {
  int start;
  int end;
};

/// Throws unless the span has tokens. The message calls it `field`[`index`].
void validate_span(std::string_view field, int index, Span span);

}  // namespace amortix::detail
