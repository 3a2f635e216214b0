// Spans of tokens, and the sets of them that share a token. The largest such sets are the rows that
// say "no overlap": far fewer than the overlapping pairs, and tighter.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "model/problem_data.h"

namespace amortix::detail {

/// The spans of one problem.
class SpanIndex {
 public:
  void bind(std::span<const Span> spans) {
    spans_ = spans;
    by_start_.clear();
  }

  /// The last token before some span ends, from `token` on, which must be where a span starts. The
  /// spans that cover it include those that cover `token`, and no other token has all of them and more.
  [[nodiscard]] int crowded_token(int token) const;

  /// Every `crowded_token` that two spans or more cover, ascending.
  [[nodiscard]] std::vector<int> crowded_tokens() const;

  /// Sorts `chosen` by start, and calls `visit(token)` with a crowded token for each that begins inside
  /// another.
  template <class Visit>
  void each_overlap(std::span<int> chosen, const Visit& visit) const {
    sort(chosen);
    int end = 0;
    for (const int i : chosen) {
      if (spans_[i].start < end) visit(crowded_token(spans_[i].start));
      end = std::max(end, spans_[i].end);
    }
  }

  /// Sorts `chosen`, and calls `visit(i, j)` where j begins inside i and ends after it: for up to `most`
  /// spans j for each i.
  template <class Visit>
  void each_crossing(std::span<int> chosen, std::size_t most, const Visit& visit) const {
    sort(chosen);
    for (auto first = chosen.begin(); first != chosen.end(); ++first) {
      const auto [start, end] = spans_[*first];
      std::size_t found = 0;
      for (auto second = first + 1; second != chosen.end() && spans_[*second].start < end && found < most;
           ++second) {
        if (spans_[*second].start == start || spans_[*second].end <= end) continue;
        visit(*first, *second);
        ++found;
      }
    }
  }

  /// Calls `visit(i)` for each span that covers `token`.
  template <class Visit>
  void each_covering(int token, const Visit& visit) const {
    for (const int i : near(token)) {
      if (spans_[i].start <= token && token < spans_[i].end) visit(i);
    }
  }

  /// The indices of the spans, in sets that overlap connects.
  [[nodiscard]] std::vector<std::vector<int>> clusters() const;

 private:
  void sort(std::span<int> indices) const {
    std::ranges::sort(indices, {}, [this](int i) { return std::pair{spans_[i].start, i}; });
  }

  /// All indices. They are sorted only once a conflict needs them.
  [[nodiscard]] std::span<const int> by_start() const;

  /// Those that start no further from `token` than the widest span is wide, or all of a few.
  [[nodiscard]] std::span<const int> near(int token) const;

  std::span<const Span> spans_;
  mutable std::vector<int> by_start_;
  mutable int widest_ = 0;
};

}  // namespace amortix::detail
