// Spans of tokens, and the sets of them that share a token. The largest such sets are the rows that
// say "no overlap": far fewer than the overlapping pairs, and tighter.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "amortix/detail/span.h"
#include "model/rows.h"

namespace amortix::detail {

/// The last token before some span ends, from `token` on, which must be where a span starts. The
/// spans that cover it include those that cover `token`, and no other token has all of them and more.
[[nodiscard]] int crowded_token(std::span<const Span> spans, int token);

/// Every `crowded_token` that two spans or more cover, ascending.
[[nodiscard]] std::vector<int> crowded_tokens(std::span<const Span> spans);

/// Sorts `chosen` by start, and calls `visit(token)` with a crowded token for each that begins inside
/// another.
template <class Visit>
void each_overlap(std::span<const Span> spans, std::span<int> chosen, const Visit& visit) {
  std::ranges::sort(chosen, {}, [&](int i) { return spans[i].start; });
  int end = 0;
  for (const int i : chosen) {
    if (spans[i].start < end) visit(crowded_token(spans, spans[i].start));
    end = std::max(end, spans[i].end);
  }
}

/// Sorts `chosen`, and calls `visit(i, j)` where j begins inside i and ends after it: for up to `most` spans
/// j for each i.
template <class Visit>
void each_crossing(std::span<const Span> spans, std::span<int> chosen, std::size_t most, const Visit& visit) {
  std::ranges::sort(chosen, {}, [&](int i) { return std::pair{spans[i].start, i}; });
  for (auto first = chosen.begin(); first != chosen.end(); ++first) {
    const auto [start, end] = spans[*first];
    std::size_t found = 0;
    for (auto second = first + 1; second != chosen.end() && spans[*second].start < end && found < most;
         ++second) {
      if (spans[*second].start == start || spans[*second].end <= end) continue;
      visit(*first, *second);
      ++found;
    }
  }
}

/// Of the spans that cover `token`, all but one have the label `blank`. Span i
/// is group i.
void write_overlap_row(std::span<const Span> spans, int token, int blank, Rows& rows);

/// The indices of the spans, in sets that overlap connects.
[[nodiscard]] std::vector<std::vector<int>> clusters(std::span<const Span> spans);

}  // namespace amortix::detail
