// Two items are related one way at most, unless the relation is symmetric. With y for a pair's labels and y′
// for its reverse's:
//
//     one label a pair    Σ (y_r + y′_r) over the blank and the symmetric labels  ≥  1
//     several labels      y_r + y′_r  ≤  1
//
// An item may still be related to itself.
#pragma once

#include <fmt/core.h>

#include <string>

#include "model/constraint.h"

namespace amortix::detail {

class OneDirection final : public Constraint {
 public:
  /// `symmetric` has a flag for each label, and must outlive the constraint.
  OneDirection(const ItemList& ends, const ItemList& pairs, std::span<const char> symmetric)
      : ends_{ends}, pairs_{pairs}, symmetric_{symmetric} {}

  void separate(Labelling& labelling, RowSink& sink) override {
    const Labels labels = labelling.labels();
    for (const auto [pair, label] : labelling.choices(pairs_, pairs_.blank)) {
      const int back = pairs_.reverse(pair);
      if (back < 0) continue;
      // Both directions rarely have a label, so this test comes first.
      const bool both = pairs_.multi_label ? pairs_.has(labels, back, label)
                                           : is_directed(labels[pairs_.first_group + back]);
      if (both && back > pair && is_directed(label)) offer(pair, pairs_.multi_label ? label : 0, sink);
    }
  }

  void list(RowSink& sink) override {
    for (int pair = 0; pair < pairs_.size; ++pair) {
      if (pairs_.reverse(pair) <= pair) continue;
      if (!pairs_.multi_label) offer(pair, 0, sink);
      for (int label = 0; pairs_.multi_label && label < pairs_.width(); ++label) {
        if (is_directed(label)) offer(pair, label, sink);
      }
    }
  }

  [[nodiscard]] std::string describe(RowKey key) const override {
    const auto [head, tail] = pairs_.pair(key[0]);
    return fmt::format("one_direction: {} {} and {} may be related {}one way only", ends_.field, head, tail,
                       pairs_.multi_label ? fmt::format("by {} ", pairs_.labels[key[1]]) : "");
  }

 private:
  [[nodiscard]] bool is_directed(int label) const { return label != pairs_.blank && symmetric_[label] == 0; }

  void offer(int pair, int label, RowSink& sink) const {
    sink.offer({pair, label}, [&](Rows& row) {
      for (const int own : {pair, pairs_.reverse(pair)}) {
        if (pairs_.multi_label) pairs_.add_term(row, own, label, 1);
        for (int other = 0; !pairs_.multi_label && other < pairs_.width(); ++other) {
          if (!is_directed(other)) pairs_.add_term(row, own, other, -1);
        }
      }
      row.close_at_most(pairs_.multi_label ? 1 : -1);
    });
  }

  const ItemList& ends_;
  const ItemList& pairs_;
  std::span<const char> symmetric_;
};

}  // namespace amortix::detail
