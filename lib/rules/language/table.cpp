#include "rules/language/table.h"

#include <algorithm>

namespace amortix::detail::rules {

int Table::add_index(Columns columns) {
  const auto found = std::ranges::find(indexes_, columns, &Index::columns);
  const auto number = static_cast<int>(found - indexes_.begin());
  if (found == indexes_.end()) indexes_.push_back({columns, {}});
  return number;
}

std::span<Value> Table::refill(int items) {
  for (const Index& index : indexes_) index.chains.clear();
  rows_ = items_ = items;
  values_.resize(static_cast<std::size_t>(items) * arity_);
  return values_;
}

void Table::finish(bool symmetric) {
  if (!symmetric) return;
  mirrors_.assign(items_, -1);
  for (int item = 0; item < items_; ++item) {
    const Value first = (*this)[item][0], second = (*this)[item][1];
    if (first == second) continue;
    values_.insert(values_.end(), {second, first});
    if (arity_ > 2) values_.emplace_back((*this)[item][2]);
    mirrors_[item] = rows_++;
    mirrors_.push_back(item);
  }
}

void Table::build(const Index& index) const {
  index.chains.build(rows_, [&](int row) {
    return hash_columns(index.columns, [values = (*this)[row]](int column) { return values[column]; });
  });
}

void Table::build_indexes() const {
  for (const Index& index : indexes_) build(index);
}

int Table::repeated_row() const {
  const std::size_t keys = std::popcount(indexes_[index_of_keys_].columns);
  const auto precedes = [&](int row) {
    return std::ranges::lexicographical_compare(
        std::span{(*this)[row - 1], keys}, std::span{(*this)[row], keys}, {}, &Value::bits, &Value::bits);
  };
  // The first two keys mostly tell, and are compared as one number.
  const auto lead = [this, second = keys > 1 ? 1 : 0](int row) {
    return __uint128_t{(*this)[row][0].bits} << 64U | (*this)[row][second].bits;
  };
  int row = 1;  // Tuples are mostly listed in order, and those cannot repeat.
  while (row < rows_ && keys > 0 && (lead(row - 1) < lead(row) || precedes(row))) ++row;
  if (row >= rows_) return -1;
  const Chains& all = chains(index_of_keys_);
  for (row = 0; row < rows_; ++row) {
    for (int later = all.next(row); later >= 0; later = all.next(later)) {
      if (std::equal((*this)[row], (*this)[row] + keys, (*this)[later])) return later;
    }
  }
  return -1;
}

bool Table::is_decided_by_others(int column) const {
  Interner<Value> others;
  for (int row = 0; row < rows_; ++row) {
    for (int c = 0; c < arity_; ++c) others.push(c == column ? Value{} : (*this)[row][c]);
    if (!others.close().is_new) return false;
  }
  return true;
}

}  // namespace amortix::detail::rules
