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

std::span<const int> Spans::by_start() const {
  if (by_start_.size() == spans_.size()) return by_start_;
  by_start_.resize(spans_.size());
  std::iota(by_start_.begin(), by_start_.end(), 0);
  sort(by_start_);
  widest_ = 0;
  for (const auto [start, end] : spans_) widest_ = std::max(widest_, end - start);
  return by_start_;
}

std::span<const int> Spans::near(int token) const {
  const std::span<const int> order = by_start();
  const auto offset = [&](int i) { return spans_[i].start - token; };
  return {std::ranges::upper_bound(order, -widest_, {}, offset),
          std::ranges::lower_bound(order, widest_, {}, offset)};
}

void Spans::write_overlap_row(int token, int blank, Rows& rows) const {
  double limit = 1;
  for (const int i : near(token)) {
    if (token < spans_[i].start || token >= spans_[i].end) continue;
    rows.add(i, blank, -1);
    limit -= 1;
  }
  rows.close_at_most(limit);
}

int Spans::crowded_token(int token) const {
  // Moving right only gathers spans, until the first one ends.
  int end = std::numeric_limits<int>::max();
  for (const int i : near(token)) end = spans_[i].end > token ? std::min(end, spans_[i].end) : end;
  return end - 1;
}

std::vector<int> Spans::crowded_tokens() const {
  std::vector<std::pair<int, int>> events;  // where the count of open spans changes; ends come first
  for (const Span& span : spans_) {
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

std::vector<std::vector<int>> Spans::clusters() const {
  std::vector<std::vector<int>> clusters;
  int end = 0;
  for (const int i : by_start()) {
    if (spans_[i].start >= end) clusters.emplace_back();
    clusters.back().push_back(i);
    end = std::max(end, spans_[i].end);
  }
  for (auto& cluster : clusters) std::ranges::sort(cluster);
  return clusters;
}

}  // namespace amortix::detail
