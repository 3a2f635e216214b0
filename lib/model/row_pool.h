#pragma once

#include <cstdint>
#include <vector>

#include "model/instance.h"

namespace amortix::detail {

/// The rows that one problem's labellings have violated so far, each once. All stages of a search share it.
class RowPool final : private RowSink {
 public:
  /// Empties the pool for another problem.
  void reset(const Instance& instance);

  /// Appends the rows that `labels` violates, unless they are here already. Returns whether it is feasible.
  bool separate(Labels labels) { return RowSink::separate(*instance_, labels); }

  /// Appends all rows of one constraint that are not here already.
  void add_all(int constraint) { list(*instance_, constraint); }

  /// Drops the rows that `idle` marks, and keeps the order of the others. A dropped row can be found again.
  void retire(const std::vector<bool>& idle);

  [[nodiscard]] int size() const { return rows_.size(); }
  [[nodiscard]] Row operator[](int row) const { return rows_[row]; }
  [[nodiscard]] const Rows& rows() const { return rows_; }
  [[nodiscard]] RowId id(int row) const {
    return {ids_[starts_[row]],
            std::span{ids_}.subspan(starts_[row] + 1, starts_[row + 1] - starts_[row] - 1)};
  }

 private:
  Rows* begin_row(RowId row) override;
  int& slot_of(RowId row);
  void index_rows();

  const Instance* instance_ = nullptr;
  Rows rows_;
  std::vector<int> ids_;                // Each row's constraint, and then its key.
  std::vector<std::size_t> starts_{0};  // Where each row begins in `ids_`.

  // A hash table of rows with linear probing, which needs no allocation from one problem to the next.
  std::vector<int> slots_;
};

}  // namespace amortix::detail
