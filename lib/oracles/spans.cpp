#include "oracles/spans.h"

#include <algorithm>
#include <limits>
#include <tuple>

namespace amortix::detail {
namespace {

template <class Gain>
std::pair<int, Gain> operator+(std::pair<int, Gain> a, std::pair<int, Gain> b) {
  return {a.first + b.first, a.second + b.second};
}

}  // namespace

Outcome SpanOracle::maximise(const Query& query, std::span<int> labels) {
  Outcome outcome{.status = Status::infeasible, .by = By::spans, .work = 2 * std::ssize(query.scores)};
  items_.clear();
  int forced = 0;
  for (int g = 0; g < std::ssize(spans_); ++g) {
    const auto scores = query.scores.subspan(g * width_, width_);
    int best = labels[g] = blank_;
    for (int label = 0; label < width_; ++label) best = scores[label] > scores[best] ? label : best;
    if (scores[best] == kForbidden) return outcome;
    const bool must = scores[blank_] == kForbidden;
    forced += must ? 1 : 0;
    if (best != blank_)
      items_.push_back(
          {spans_[g], g, best,
           must ? Value{1, 0} : Value{0, static_cast<long double>(scores[best]) - scores[blank_]}});
  }
  std::ranges::sort(items_, {}, [](const Item& item) {
    return std::tuple{item.span.end, -item.span.start, item.group};
  });
  const int count = static_cast<int>(items_.size());
  best_.resize(count + 1);
  for (int k = 0; k < count; ++k) {
    Item& item = items_[k];
    item.before =
        static_cast<int>(std::ranges::upper_bound(items_, item.span.start, {},
                                                  [](const Item& other) { return other.span.end; }) -
                         items_.begin());
    if (nested_) item.value = item.value + schedule(item.before, k, item.span.start);
  }

  // Reads off the schedule of all items, and then the one inside each that it takes.
  for (open_.assign(1, count); !open_.empty();) {
    const int last = open_.back();
    open_.pop_back();
    const int first = last == count ? 0 : items_[last].before;
    const Value value = schedule(first, last, last == count ? 0 : items_[last].span.start);
    if (last == count && value.first < forced) return outcome;
    if (last == count)
      outcome.gap =
          static_cast<double>(2 * count * std::numeric_limits<long double>::epsilon() * value.second);
    for (int k = last; k-- > first;) {
      if (best_[k + 1] == best_[k]) continue;
      labels[items_[k].group] = items_[k].label;
      if (nested_) open_.push_back(k);
      k = items_[k].before;
    }
  }
  outcome.status = Status::optimal;
  return outcome;
}

SpanOracle::Value SpanOracle::schedule(int first, int last, int start) {
  best_[first] = {0, 0};
  for (int k = first; k < last; ++k) {
    const Item& item = items_[k];
    best_[k + 1] = item.span.start < start ? best_[k] : std::max(best_[k], best_[item.before] + item.value);
  }
  return best_[last];
}

}  // namespace amortix::detail
