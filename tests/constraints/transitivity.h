// An example of a new constraint, which needs no change anywhere else. One label of the pairs is transitive.
// With y_ab for "the pair (a, b) has that label", for all distinct a, b and c whose three pairs are listed:
//
//     y_ab + y_bc − y_ac  ≤  1
#pragma once

#include <fmt/core.h>

#include <string>

#include "model/constraint.h"

namespace amortix::detail {

class Transitivity final : public Constraint {
 public:
  Transitivity(const ItemList& items, const ItemList& pairs, int label)
      : items_{items}, pairs_{pairs}, label_{label} {}

  void separate(Labelling& labelling, RowSink& sink) override {
    const auto has = [&](int pair) { return pairs_.has(labelling.labels(), pair, label_); };
    for (const auto [ab, label] : labelling.choices(pairs_, pairs_.blank == label_ ? -1 : pairs_.blank)) {
      if (label == label_) offer_triples(ab, sink, [&](int bc, int ac) { return has(bc) && !has(ac); });
    }
  }

  void list(RowSink& sink) override {
    for (int ab = 0; ab < pairs_.size; ++ab) offer_triples(ab, sink, [](int, int) { return true; });
  }

  [[nodiscard]] std::string describe(RowKey key) const override {
    return fmt::format("transitivity: {0} from {1} to {2} and from {2} to {3} needs {0} from {1} to {3}",
                       pairs_.labels[label_], key[0], key[1], key[2]);
  }

  /// The rows are cubic in number, and follow from the pairs and their variables.
  [[nodiscard]] std::string class_key() const override {
    std::string text = "transitivity";
    for (int pair = 0; pair < pairs_.size; ++pair) {
      const auto [group, label] = pairs_.place(pair, label_);
      text += fmt::format(" {},{},{},{}", pairs_.pair(pair).head, pairs_.pair(pair).tail, group, label);
    }
    return text;
  }

 private:
  template <class Wanted>
  void offer_triples(int ab, RowSink& sink, const Wanted& wanted) const {
    const auto [a, b] = pairs_.pair(ab);
    for (int c = 0; a != b && c < items_.size; ++c) {
      const int bc = pairs_.pairs.find(b, c), ac = pairs_.pairs.find(a, c);
      if (c == a || c == b || bc < 0 || ac < 0 || !wanted(bc, ac)) continue;
      sink.offer({a, b, c}, [&](Rows& row) {
        for (const int pair : {ab, bc, ac}) pairs_.add_term(row, pair, label_, pair == ac ? -1 : 1);
        row.close_at_most(1);
      });
    }
  }

  const ItemList& items_;
  const ItemList& pairs_;
  int label_;
};

}  // namespace amortix::detail
