#include "tasks/spans.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

namespace amortix::detail {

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
