#include "tasks/spans.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

#include "amortix/error.h"

namespace amortix::detail {

void validate_span(std::string_view field, int index, Span span) {
  const auto [start, end] = span;
  if (start < 0) throw Error{fmt::format("{}[{}].start: {} is negative", field, index, start)};
  if (start < end) return;
  throw Error{fmt::format(
      "{}[{}].end: the span from {} to {} is {}; end is exclusive, so one token has end = start + 1", field,
      index, start, end, end == start ? "empty" : "reversed")};
}

void write_overlap_row(std::span<const Span> spans, int token, int blank, Rows& rows) {
  double limit = 1;
  for (int i = 0; i < std::ssize(spans); ++i) {
    if (token < spans[i].start || token >= spans[i].end) continue;
    rows.add(i, blank, -1);
    limit -= 1;
  }
  rows.close_at_most(limit);
}

int crowded_token(std::span<const Span> spans, int token) {
  // Moving right only gathers spans, until the first one ends.
  int end = std::numeric_limits<int>::max();
  for (const Span& span : spans) end = span.end > token ? std::min(end, span.end) : end;
  return end - 1;
}

std::vector<int> crowded_tokens(std::span<const Span> spans) {
  std::vector<std::pair<int, int>> events;  // where the count of open spans changes; ends come first
  for (const Span& span : spans) {
    events.emplace_back(span.start, +1);
    events.emplace_back(span.end, -1);
  }
  std::ranges::sort(events);
  std::vector<int> tokens;
  int open = 0;
  int last_change = 0;
  for (const auto& [position, change] : events) {
    if (change < 0 && last_change > 0 && open > 1) tokens.push_back(position - 1);
    open += change;
    last_change = change;
  }
  return tokens;
}

std::vector<std::vector<int>> clusters(std::span<const Span> spans) {
  std::vector<int> order(spans.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](int i) { return spans[i].start; });
  std::vector<std::vector<int>> clusters;
  int end = 0;
  for (const int i : order) {
    if (spans[i].start >= end) clusters.emplace_back();
    clusters.back().push_back(i);
    end = std::max(end, spans[i].end);
  }
  for (auto& cluster : clusters) std::ranges::sort(cluster);
  return clusters;
}

}  // namespace amortix::detail
