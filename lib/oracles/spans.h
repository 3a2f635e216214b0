#pragma once

#include <span>
#include <utility>
#include <vector>

#include "model/oracle.h"
#include "model/problem_data.h"

namespace amortix::detail {

/// The best labels for spans of which those that are not blank must be disjoint, or must not cross. That is
/// weighted interval scheduling; under nesting, a span also earns the best schedule inside it.
class SpanOracle final : public Oracle {
 public:
  /// Each span is a group of `width` labels. `spans` must outlive the calls.
  void bind(std::span<const Span> spans, int width, int blank, bool nested) {
    spans_ = spans;
    width_ = width;
    blank_ = blank;
    nested_ = nested;
  }

  /// It cannot exclude a labelling. Its gap is what its sums may have rounded, which matters only where
  /// a mask on the blank label makes a gain vast.
  Outcome maximise(const Query& query, std::span<int> labels) override;

 private:
  /// First the number of spans that may not be blank, and then the gain over blank.
  using Value = std::pair<int, long double>;

  /// A span that would rather not be blank.
  struct Item {
    Span span;
    int group;
    int label;
    Value value;
    int before = 0;  // This many items end before this one starts.
  };

  /// Fills `best_` for the items below `last` that lie from `start` on, which are those from `first`.
  Value schedule(int first, int last, int start);

  std::span<const Span> spans_;
  int width_ = 0;
  int blank_ = 0;
  bool nested_ = false;
  std::vector<Item> items_;  // They are sorted by their ends, and inner ones come before outer ones.
  std::vector<Value> best_;  // best_[k] is the value of the best schedule of the items below k.
  std::vector<int> open_;
};

}  // namespace amortix::detail
