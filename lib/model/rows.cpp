#include "model/rows.h"

#include <algorithm>
#include <array>
#include <cassert>
#include <cmath>
#include <limits>
#include <utility>

#include "base/hash.h"

namespace amortix::detail {
namespace {

constexpr auto order_of = [](const Term& term) { return (std::int64_t{term.group} << 32U) + term.label; };

}  // namespace

std::uint64_t Row::hash() const { return hash_of(terms, hash_of(std::array{lower, upper})); }

bool Row::always_holds() const {
  double least = 0;
  double most = 0;
  for (const Term& term : terms) (term.coefficient < 0 ? least : most) += term.coefficient;
  return lower <= least && most <= upper;
}

bool Row::says_one_of() const {
  const auto like_limit = [this](const Term& term) { return term.coefficient == lower; };
  return lower == upper && !terms.empty() && std::ranges::all_of(terms, like_limit);
}

void Rows::close(double lower, double upper) {
  assert(!std::isnan(lower) && !std::isnan(upper));
  bool is_tidy = true;
  for (std::int64_t last = -1; const Term& term : std::span{terms_}.subspan(starts_.back())) {
    is_tidy &= std::exchange(last, order_of(term)) < order_of(term);
    is_tidy &= term.coefficient != 0;
  }
  if (!is_tidy) tidy_open_row();
  starts_.push_back(terms_.size());
  bounds_.push_back({lower, upper});
}

/// Sorts its terms, adds up those of one variable, and drops the zeros.
void Rows::tidy_open_row() {
  const auto first = terms_.begin() + static_cast<std::ptrdiff_t>(starts_.back());
  if (!std::ranges::is_sorted(first, terms_.end(), {}, order_of))
    std::ranges::sort(first, terms_.end(), {}, order_of);
  auto kept = first;
  for (auto next = first; next != terms_.end();) {
    Term sum = *next++;
    // With more digits, whole coefficients are rounded only if their total is too large to be checked.
    for (long double total = sum.coefficient; next != terms_.end() && order_of(*next) == order_of(sum);)
      sum.coefficient = static_cast<double>(total += next++->coefficient);
    if (sum.coefficient != 0) *kept++ = sum;
  }
  terms_.erase(kept, terms_.end());
}

void Rows::append(const Row& row) {
  terms_.insert(terms_.end(), row.terms.begin(), row.terms.end());
  starts_.push_back(terms_.size());
  bounds_.push_back({row.lower, row.upper});
}

void Rows::clear() {
  terms_.clear();
  starts_.resize(1);
  bounds_.clear();
}

bool Rows::hold(Labels labels) const {
  for (int r = 0; r < size(); ++r) {
    if (!(*this)[r].holds(labels)) return false;
  }
  return true;
}

std::size_t Rows::bytes() const {
  return terms_.capacity() * sizeof(Term) + starts_.capacity() * sizeof(std::size_t) +
         bounds_.capacity() * sizeof(Bounds);
}

std::uint64_t Rows::hash(std::uint64_t seed) const {
  return hash_of(terms_, hash_of(starts_, hash_of(bounds_, seed)));
}

Lists<int> rows_by_group(const Layout& layout, const Rows& rows) {
  Lists<int> lists;
  lists.assign(layout.groups(), [&](const auto& put) {
    for (int r = rows.size(); r-- > 0;) rows[r].each_group([&](int group, auto /*terms*/) { put(group, r); });
  });
  return lists;
}

}  // namespace amortix::detail
