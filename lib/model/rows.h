// Sparse linear rows over the variables of one-of groups:  lower <= sum a_(g,l) y_(g,l) <= upper.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/lists.h"
#include "model/layout.h"

namespace amortix::detail {

struct Term {
  int group;
  int label;
  double coefficient;

  /// The term's value where its group has the label `chosen`. It masks the coefficient, since a product with
  /// 0 or 1 would be compiled as a branch, which the processor often mispredicts.
  [[nodiscard]] double value_at(int chosen) const {
    const std::uint64_t mask = -static_cast<std::uint64_t>(chosen == label);
    return std::bit_cast<double>(std::bit_cast<std::uint64_t>(coefficient) & mask);
  }

  bool operator==(const Term&) const = default;
};

struct Row {
  std::span<const Term> terms;  ///< They are sorted by group and label, distinct, and not zero.
  double lower;
  double upper;

  [[nodiscard]] double activity(Labels labels) const {
    double sum = 0;
    for (const Term& term : terms) sum += term.value_at(labels[term.group]);
    return sum;
  }

  /// The sum where each variable has a share from 0 to 1.
  [[nodiscard]] double activity(const Layout& layout, std::span<const double> shares) const {
    double sum = 0;
    for (const Term& term : terms) sum += term.coefficient * shares[layout.variable(term.group, term.label)];
    return sum;
  }

  [[nodiscard]] bool holds(Labels labels) const {
    const double sum = activity(labels);
    return lower <= sum && sum <= upper;
  }

  [[nodiscard]] std::uint64_t hash() const;

  /// Whether the row holds even if its variables are free of their groups.
  [[nodiscard]] bool always_holds() const;

  /// Whether the row says that exactly one of its variables is 1.
  [[nodiscard]] bool says_one_of() const;

  /// Whether some coefficient is not ±1.
  [[nodiscard]] bool is_weighted() const {
    return std::ranges::any_of(
        terms, [](const Term& term) { return term.coefficient != 1 && term.coefficient != -1; });
  }

  [[nodiscard]] std::span<const Term> terms_of(int group) const {
    return {std::ranges::lower_bound(terms, group, {}, &Term::group),
            std::ranges::upper_bound(terms, group, {}, &Term::group)};
  }

  /// Calls `visit(group, terms)` for each group that the row touches.
  template <class Visit>
  void each_group(const Visit& visit) const {
    for (std::size_t first = 0, last = 0; first < terms.size(); first = last) {
      while (last < terms.size() && terms[last].group == terms[first].group) ++last;
      visit(terms[first].group, terms.subspan(first, last - first));
    }
  }
};

/// A label's coefficient among the terms of its group.
[[nodiscard]] inline double coefficient_of(std::span<const Term> terms, int label) {
  double coefficient = 0;
  for (const Term& term : terms) coefficient += term.value_at(label);
  return coefficient;
}

/// A list of rows. Write one by adding its terms, in any order, and then closing it.
class Rows {
 public:
  void add(int group, int label, double coefficient) { terms_.push_back({group, label, coefficient}); }
  void close(double lower, double upper);
  void close_at_most(double upper) { close(-kInfinity, upper); }

  /// Copies a row of another list.
  void append(const Row& row);
  void set_limits(int row, double lower, double upper) { bounds_[row] = {lower, upper}; }
  void clear();

  [[nodiscard]] int size() const { return static_cast<int>(bounds_.size()); }
  [[nodiscard]] std::size_t nonzeros() const { return terms_.size(); }
  [[nodiscard]] std::size_t bytes() const;
  [[nodiscard]] std::uint64_t hash(std::uint64_t seed) const;

  [[nodiscard]] Row operator[](int row) const {
    const auto terms = std::span{terms_}.subspan(starts_[row], starts_[row + 1] - starts_[row]);
    return {terms, bounds_[row].lower, bounds_[row].upper};
  }

  [[nodiscard]] bool hold(Labels labels) const;
  [[nodiscard]] bool any_weighted() const { return Row{terms_, 0, 0}.is_weighted(); }

  bool operator==(const Rows&) const = default;

 private:
  void tidy_open_row();

  struct Bounds {
    double lower;
    double upper;
    bool operator==(const Bounds&) const = default;
  };

  std::vector<Term> terms_;
  std::vector<std::size_t> starts_{0};
  std::vector<Bounds> bounds_;
};

/// The rows that each group is in, ascending.
[[nodiscard]] Lists<int> rows_by_group(const Layout& layout, const Rows& rows);

}  // namespace amortix::detail
