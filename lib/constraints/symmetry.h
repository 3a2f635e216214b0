// Relations that hold in both directions or in neither. With y for a pair's labels and y′ for its reverse's:
//
//     y_r = y′_r
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <string>

#include "model/constraint.h"

namespace amortix::detail {

class Symmetry final : public Constraint {
 public:
  /// `symmetric` has a flag for each label, which is 0 for the blank one. It must outlive the constraint.
  Symmetry(const ItemList& ends, const ItemList& pairs, std::span<const char> symmetric)
      : ends_{ends}, pairs_{pairs}, symmetric_{symmetric} {}

  void separate(Labelling& labelling, RowSink& sink) override {
    for (const auto [pair, label] : labelling.choices(pairs_, pairs_.blank)) {
      const int back = symmetric_[label] != 0 ? pairs_.reverse(pair) : -1;
      if (back >= 0 && !pairs_.has(labelling.labels(), back, label)) offer(std::min(pair, back), label, sink);
    }
  }

  void list(RowSink& sink) override {
    for (int pair = 0; pair < pairs_.size; ++pair) {
      for (int label = 0; label < pairs_.width(); ++label) {
        if (symmetric_[label] != 0 && pairs_.reverse(pair) > pair) offer(pair, label, sink);
      }
    }
  }

  [[nodiscard]] std::string describe(RowKey key) const override {
    const auto [head, tail] = pairs_.pair(key[0]);
    return fmt::format("symmetric: {} between {} {} and {} holds both ways or not at all",
                       pairs_.labels[key[1]], ends_.field, head, tail);
  }

  /// Corpora list such a relation in one direction. A reverse pair that has another relation keeps it.
  void complete_gold(std::span<int> labels) const override {
    for (int pair = 0; pair < pairs_.size; ++pair) {
      for (int label = 0, back = pairs_.reverse(pair); back >= 0 && label < pairs_.width(); ++label) {
        if (symmetric_[label] == 0 || !pairs_.has(labels, pair, label)) continue;
        const Place mirror = pairs_.place(back, label);
        if (pairs_.multi_label || labels[mirror.group] == pairs_.blank) labels[mirror.group] = mirror.label;
      }
    }
  }

 private:
  void offer(int pair, int label, RowSink& sink) const {
    sink.offer({pair, label}, [&](Rows& row) {
      pairs_.add_term(row, pair, label, 1);
      pairs_.add_term(row, pairs_.reverse(pair), label, -1);
      row.close(0, 0);
    });
  }

  const ItemList& ends_;
  const ItemList& pairs_;
  std::span<const char> symmetric_;
};

}  // namespace amortix::detail
