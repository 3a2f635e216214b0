// Spans of tokens, and the sets of them that share a token. The largest such sets are the rows that
// say "no overlap": far fewer than the overlapping pairs, and tighter.
#pragma once

#include <span>
#include <vector>

#include "amortix/detail/span.h"

namespace amortix::detail {

[[nodiscard]] inline bool covers(const Span& span, int token) {
  return span.start <= token && token < span.end;
}

/// The last token before some span ends, from `token` on, which must be where a span starts. The
/// spans that cover it include those that cover `token`, and no other token has all of them and more.
[[nodiscard]] int crowded_token(std::span<const Span> spans, int token);

/// Every `crowded_token` that two spans or more cover, ascending.
[[nodiscard]] std::vector<int> crowded_tokens(std::span<const Span> spans);

/// The indices of the spans, in sets that overlap connects.
[[nodiscard]] std::vector<std::vector<int>> clusters(std::span<const Span> spans);

}  // namespace amortix::detail
