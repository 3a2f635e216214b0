// Limits on how many items have a label. With y_iX for "item i has the label X":
//
//     lower  ≤  Σ y_iX over all items  ≤  upper
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "model/constraint.h"
#include "model/outline.h"
#include "model/row_rule.h"

namespace amortix::detail {

class Counts final : public Constraint {
 public:
  struct Count {
    int label;
    Limits limits;
    std::string description;
    int fewest_items = 0;  ///< A shorter list cannot break the row, and leaves it out of its class.
  };

  /// `counts` must outlive it. With `coupling`, no component keeps the rows to itself.
  Counts(const ItemList& list, std::span<const Count> counts, bool coupling)
      : list_{list}, counts_{counts}, coupling_{coupling}, uses_(list.width()) {
    if (std::ranges::count(counts, list.blank, &Count::label) == 0) ignored_ = list.blank;
    for (const Count& count : counts) {
      if (count.limits.upper < kInfinity) capped_ |= label_bit(count.label);
      needs_count_ |= count.limits.lower > 0 || count.limits.upper < 1;
    }
  }

  void separate(Labelling& labelling, RowSink& sink) override {
    const auto choices = labelling.choices(list_, ignored_);
    if (!may_be_broken(choices)) return;
    std::ranges::fill(uses_, 0);
    for (const auto [item, label] : choices) ++uses_[label];
    for (int c = 0; c < std::ssize(counts_); ++c) {
      const double uses = uses_[counts_[c].label];
      if (uses < counts_[c].limits.lower || uses > counts_[c].limits.upper) offer(c, sink);
    }
  }

  void list(RowSink& sink) override {
    for (int c = 0; c < std::ssize(counts_); ++c) {
      if (list_.size >= counts_[c].fewest_items) offer(c, sink);
    }
  }

  [[nodiscard]] std::string describe(RowKey key) const override { return counts_[key[0]].description; }
  [[nodiscard]] bool is_coupling(RowKey /*key*/) const override { return coupling_; }

  void append_slacks(Labels labels, std::vector<Slack>& slacks) override {
    for (const Count& count : counts_) {
      double uses = 0;
      for (int item = 0; item < list_.size; ++item) uses += list_.has(labels, item, count.label) ? 1 : 0;
      slacks.push_back({count.description, slack_of(uses, count.limits)});
    }
  }

  bool add_to(Outline& outline) const override {
    if (outline.list != &list_) return false;
    for (const Count& count : counts_) {
      const auto own =
          Outline::Count::within(count.label, count.limits.lower, count.limits.upper, list_.size);
      if (own.least > 0 || own.most >= 0) outline.counts.push_back(own);
    }
    return true;
  }

 private:
  /// Most limits are upper ones, which only a label that occurs twice can pass.
  [[nodiscard]] bool may_be_broken(std::span<const ItemLabel> choices) const {
    std::uint64_t once = 0, twice = 0;
    for (const auto [item, label] : choices) {
      twice |= once & label_bit(label);
      once |= label_bit(label);
    }
    return needs_count_ || (twice & capped_) != 0;
  }

  void offer(int c, RowSink& sink) const {
    sink.offer({c}, [&](Rows& row) {
      for (int item = 0; item < list_.size; ++item) list_.add_term(row, item, counts_[c].label, 1);
      row.close(counts_[c].limits.lower, counts_[c].limits.upper);
    });
  }

  const ItemList& list_;
  std::span<const Count> counts_;
  bool coupling_;
  int ignored_ = -1;
  bool needs_count_ = false;  // Some limit can be passed where no label occurs twice.
  std::uint64_t capped_ = 0;  // It has the `label_bit` of each label with an upper limit.
  std::vector<int> uses_;     // It counts the items that have each label.
};

}  // namespace amortix::detail
