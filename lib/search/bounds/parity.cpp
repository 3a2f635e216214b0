#include "search/bounds/parity.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <optional>
#include <tuple>
#include <vector>

#include "model/argmax.h"

namespace amortix::detail {
namespace {

// Sums of such numbers stay exact.
constexpr double kLargestSummand = 1e6;
// An elimination may take this many operations on words.
constexpr std::int64_t kMostWordsEliminated = 30'000'000;
constexpr double kNoShare = 1e-6;
// The shares of the labels whose coefficients are rounded down may use up this much of a cut's violation
// of 1.
constexpr double kMostRoundedShare = 0.7;

bool is_small_and_whole(const Row& row, double limit) {
  const auto is_whole = [](double number) {
    return std::abs(number) <= kLargestSummand && number == std::floor(number);
  };
  return is_whole(limit) && std::ranges::all_of(row.terms, is_whole, &Term::coefficient);
}

bool is_odd(double number) { return static_cast<std::int64_t>(number) % 2 != 0; }

/// Rows modulo 2. Each group is measured from a *reference* label, which takes the share that the others
/// leave. Only the other labels with a share are columns, the largest first.
class OddRows {
 public:
  /// One side of a row, as  sign × row ≤ sign × limit.
  struct Side {
    Row row;
    int sign;
    [[nodiscard]] double limit() const { return sign > 0 ? row.upper : -row.lower; }
  };

  OddRows(const Layout& layout, std::span<const double> shares, std::vector<Side> sides)
      : layout_{layout}, shares_{shares}, sides_{std::move(sides)}, column_of_(shares.size(), -1) {
    for (int g = 0; g < layout.groups(); ++g) {
      references_.push_back(argmax(layout.of(shares, g)));
      for (int label = 0; label < layout.size(g); ++label) {
        if (label != references_[g] && shares[layout.variable(g, label)] > kNoShare)
          variables_.push_back(layout.variable(g, label));
      }
    }
    std::ranges::stable_sort(variables_, std::greater{}, [&](int j) { return shares[j]; });
    for (int column = 0; const int j : variables_) column_of_[j] = column++;
    std::erase_if(sides_, [this](const Side& side) { return !has_column(side.row); });
    std::ranges::stable_sort(sides_, {}, [](const Side& side) { return side.row.terms.size(); });
    words_ = (columns() + 1 + sides_.size()) / kBits + 1;
    if (std::cmp_greater(words_ * sides_.size() * std::min(sides_.size(), variables_.size()) / 4,
                         kMostWordsEliminated))
      sides_.clear();
    work = 10 * std::ssize(shares);
  }

  /// Calls `visit(sum)` for sums of rows with an odd limit, if their odd columns have at most that much share
  /// in all.
  template <class Visit>
  void each_odd_sum(double most_share, const Visit& visit) {
    std::vector<int> pivots(columns(), -1);
    for (int r = 0; r < std::ssize(sides_); ++r) {
      write(r);
      int column = first_column(r);
      for (; column < columns() && pivots[column] >= 0; column = first_column(r)) {
        for (std::size_t w = 0; w < words_; ++w) bits_[r * words_ + w] ^= bits_[pivots[column] * words_ + w];
        work += 5 + static_cast<std::int64_t>(words_);
      }
      if (column < columns()) pivots[column] = r;
      double share = 0;
      for (; column < columns() && share <= most_share; ++column, ++work)
        share += has(r, column) ? shares_[variables_[column]] : 0;
      if (share <= most_share && has(r, columns())) visit(r);
    }
  }

  void write_cut(int sum, Rows& cuts) {
    Rows added;
    double limit = 0;
    for (int r = 0; r <= sum; ++r) {
      if (!has(sum, columns() + 1 + r)) continue;
      for (const auto& [group, label, coefficient] : sides_[r].row.terms)
        added.add(group, label, sides_[r].sign * coefficient);
      limit += sides_[r].limit();
      work += 20 * std::ssize(sides_[r].row.terms);
    }
    added.close_at_most(limit);

    // The labels that the sum leaves out are to have the coefficient 0 in the cut too.
    double rests = 0;
    added[0].each_group([&](int group, std::span<const Term> terms) {
      const double reference = coefficient_of(terms, references_[group]);
      const auto half = [reference](double coefficient) { return std::floor((coefficient - reference) / 2); };
      for (const Term& term : terms) cuts.add(group, term.label, half(term.coefficient) - half(0));
      limit -= reference;
      rests += half(0);
    });
    cuts.close_at_most(std::floor(limit / 2) - rests);
  }

  std::int64_t work = 0;

 private:
  static constexpr int kBits = 64;

  [[nodiscard]] int columns() const { return static_cast<int>(variables_.size()); }
  [[nodiscard]] bool has(int row, int bit) const {
    return (bits_[row * words_ + bit / kBits] >> (bit % kBits) & 1U) != 0;
  }
  void flip(int row, int bit) { bits_[row * words_ + bit / kBits] ^= std::uint64_t{1} << (bit % kBits); }

  [[nodiscard]] bool has_column(const Row& row) const {
    return std::ranges::any_of(row.terms, [this](const Term& term) {
      return layout_.of(shares_, term.group)[references_[term.group]] < 1 - kNoShare;
    });
  }

  /// The row's own bit comes after its columns, so there always is a first.
  [[nodiscard]] int first_column(int row) const {
    int word = 0;
    while (bits_[row * words_ + word] == 0) ++word;
    return word * kBits + std::countr_zero(bits_[row * words_ + word]);
  }

  /// A row has a bit for each column, one for its limit, and one for each row that has been added to it.
  void write(int r) {
    bits_.resize((r + 1) * words_);
    flip(r, columns() + 1 + r);
    if (is_odd(sides_[r].limit())) flip(r, columns());
    for (const auto& [group, label, coefficient] : sides_[r].row.terms) {
      if (!is_odd(coefficient)) continue;
      const bool is_reference = label == references_[group];
      if (is_reference) flip(r, columns());
      for (const int column :
           layout_.of(column_of_, group)
               .subspan(is_reference ? 0 : label, is_reference ? std::dynamic_extent : 1)) {
        if (column >= 0) flip(r, column);
      }
    }
    work += 5 * std::ssize(sides_[r].row.terms) + static_cast<std::int64_t>(words_);
  }

  const Layout& layout_;
  std::span<const double> shares_;
  std::vector<Side> sides_;
  std::vector<int> references_;
  std::vector<int> variables_;
  std::vector<int> column_of_;
  std::size_t words_ = 0;
  std::vector<std::uint64_t> bits_;
};

}  // namespace

std::int64_t add_parity_cuts(const Layout& layout, std::span<const Rows* const> lists,
                             std::span<const double> shares, int most, Rows& cuts) {
  std::int64_t work = 0;
  std::vector<OddRows::Side> tight;
  for (const Rows* rows : lists) {
    for (int r = 0; r < rows->size(); ++r) {
      const Row row = (*rows)[r];
      const double sum = row.activity(layout, shares);
      const OddRows::Side side{row, row.upper - sum <= sum - row.lower ? 1 : -1};
      if (side.limit() - side.sign * sum < kNoShare && is_small_and_whole(row, side.limit()))
        tight.push_back(side);
    }
    work += 3 * static_cast<std::int64_t>(rows->nonzeros());
  }

  OddRows odd{layout, shares, std::move(tight)};
  Rows found;
  odd.each_odd_sum(kMostRoundedShare, [&](int sum) {
    if (found.size() < 8 * most) odd.write_cut(sum, found);
  });

  // The deepest cuts come first, and none is taken twice.
  std::vector<std::tuple<double, std::uint64_t, int>> ranked;
  for (int r = 0; r < found.size(); ++r) {
    double squares = 1;
    for (const Term& term : found[r].terms) squares += term.coefficient * term.coefficient;
    ranked.emplace_back((found[r].upper - found[r].activity(layout, shares)) / std::sqrt(squares),
                        found[r].hash(), r);
  }
  std::ranges::sort(ranked);
  for (std::optional<std::uint64_t> last; const auto& [depth, hash, r] : ranked) {
    if (std::exchange(last, hash) != hash && most-- > 0) cuts.append(found[r]);
  }
  return work + odd.work;
}

Rows parity_clauses(const Rows& rows) {
  constexpr std::size_t kMostOddTerms = 4;
  Rows clauses;
  std::vector<Term> odd;
  for (int r = 0; r < rows.size(); ++r) {
    const Row row = rows[r];
    if (row.lower != row.upper || !row.is_weighted() || !is_small_and_whole(row, row.upper)) continue;
    odd.clear();
    std::ranges::copy_if(row.terms, std::back_inserter(odd), is_odd, &Term::coefficient);
    for (unsigned chosen = 0; odd.size() <= kMostOddTerms && chosen < 1U << odd.size(); ++chosen) {
      if (is_odd(std::popcount(chosen)) == is_odd(row.upper)) continue;
      for (std::size_t i = 0; i < odd.size(); ++i)
        clauses.add(odd[i].group, odd[i].label, (chosen >> i & 1U) != 0 ? 1 : -1);
      clauses.close_at_most(std::popcount(chosen) - 1);
    }
  }
  return clauses;
}

bool has_odd_equations(const Structure& structure) {
  const auto& [layout, rows, class_key] = structure;
  std::vector<OddRows::Side> equations;
  for (int r = 0; r < rows.size(); ++r) {
    if (rows[r].lower == rows[r].upper && is_small_and_whole(rows[r], rows[r].upper))
      equations.push_back({rows[r], 1});
  }
  if (equations.empty()) return false;
  const std::vector<double> shares(layout.variables(), 0.5);
  bool is_odd = false;
  OddRows{layout, shares, std::move(equations)}.each_odd_sum(0, [&](int /*sum*/) { is_odd = true; });
  return is_odd;
}

}  // namespace amortix::detail
