#include "model/row_pool.h"

#include <algorithm>
#include <utility>

#include "model/hash.h"

namespace amortix::detail {

void RowPool::reset(const Instance& instance) {
  instance_ = &instance;
  if (ids_.empty()) return;
  rows_.clear();
  ids_.clear();
  starts_.resize(1);
  slots_.clear();
}

void RowPool::retire(const std::vector<bool>& idle) {
  const RowPool old = *this;
  reset(*instance_);
  for (int r = 0; r < old.size(); ++r) {
    if (!idle[r]) begin_row(old.id(r))->append(old[r]);
  }
}

Rows* RowPool::begin_row(RowId row) {
  if (std::ssize(slots_) <= 2 * size()) index_rows();
  int& slot = slot_of(row);
  if (slot >= 0) return nullptr;
  slot = size();
  ids_.push_back(row.constraint);
  for (const int number : row.key) ids_.push_back(number);
  starts_.push_back(ids_.size());
  return &rows_;
}

/// The slot that holds the row, or else the free one where it belongs.
int& RowPool::slot_of(RowId row) {
  std::uint64_t hash = mixed(0, row.constraint + 1);
  for (const int number : row.key) hash = mixed(hash, number);
  for (std::size_t at = hash >> 32U;; ++at) {
    int& slot = slots_[at & (slots_.size() - 1)];
    if (slot < 0 || (id(slot).constraint == row.constraint && std::ranges::equal(id(slot).key, row.key)))
      return slot;
  }
}

void RowPool::index_rows() {
  constexpr std::size_t kFewestSlots = 32;
  slots_.assign(std::max(kFewestSlots, 4 * slots_.size()), -1);
  for (int r = 0; r < size(); ++r) slot_of(id(r)) = r;
}

}  // namespace amortix::detail
