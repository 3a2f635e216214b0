#include "model/span_index.h"

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>
#include <utility>

namespace amortix::detail {

std::span<const int> SpanIndex::by_start() const {
  if (by_start_.size() == spans_.size()) return by_start_;
  by_start_.resize(spans_.size());
  std::iota(by_start_.begin(), by_start_.end(), 0);
  sort(by_start_);
  widest_ = 0;
  for (const auto [start, end] : spans_) widest_ = std::max(widest_, end - start);
  return by_start_;
}

std::span<const int> SpanIndex::near(int token) const {
  // Looking at so many spans is quicker than sorting them.
  static constexpr std::array kFewIndices{0,  1,  2,  3,  4,  5,  6,  7,  8,  9,
                                          10, 11, 12, 13, 14, 15, 16, 17, 18, 19};
  if (spans_.size() <= kFewIndices.size()) return std::span{kFewIndices}.first(spans_.size());
  const std::span<const int> order = by_start();
  const auto offset = [&](int i) { return spans_[i].start - token; };
  return {std::ranges::upper_bound(order, -widest_, {}, offset),
          std::ranges::lower_bound(order, widest_, {}, offset)};
}

int SpanIndex::crowded_token(int token) const {
  // Moving right only gathers spans, until the first one ends.
  int end = std::numeric_limits<int>::max();
  for (const int i : near(token)) end = spans_[i].end > token ? std::min(end, spans_[i].end) : end;
  return end - 1;
}

std::vector<int> SpanIndex::crowded_tokens() const {
  // An event is a position and the change in the number of open spans there. Ends sort before starts.
  std::vector<std::pair<int, int>> events;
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

std::vector<std::vector<int>> SpanIndex::clusters() const {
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
