#pragma once

#include "model/constraint.h"

namespace amortix::detail {

/// The base of a constraint whose rows are all written already. A row's key is its index.
class WrittenRows : public Constraint {
 public:
  void separate(Labelling& labelling, RowSink& sink) override {
    const Rows& all = rows();
    for (int r = 0; r < all.size(); ++r) {
      if (!all[r].holds(labelling.labels())) sink.offer({r}, [&](Rows& row) { row.append(all[r]); });
    }
  }

  void list(RowSink& sink) override {
    const Rows& all = rows();
    for (int r = 0; r < all.size(); ++r) sink.offer({r}, [&](Rows& row) { row.append(all[r]); });
  }

 private:
  [[nodiscard]] virtual const Rows& rows() const = 0;
};

}  // namespace amortix::detail
