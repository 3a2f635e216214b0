#include "io/tables/totals.h"

#include <algorithm>
#include <cmath>

#include "amortix/error.h"
#include "base/text.h"
#include "base/typed_text.h"

namespace amortix::detail {
namespace {

constexpr double kRoundingOfSum = 1e-9;
constexpr std::int64_t kFewestRowsOfUnnamedTotal = 5;

bool means_total(std::string_view word) {
  return is_among(
      word, {"total",     "totals", "subtotal", "sum",    "summe", "gesamt", "gesamtsumme", "gesamtergebnis",
             "insgesamt", "totale", "totaal",   "totalt", "somme", "suma",   "soma",        "summa",
             "razem",     "итого",  "всего",    "合计",   "总计",  "合計"});
}

}  // namespace

bool is_called_total(std::span<const std::string> cells) {
  return std::ranges::any_of(cells, [](const std::string& cell) {
    std::string words = folded(cell);
    if (words.ends_with(':')) words.pop_back();
    return means_total(words.substr(0, words.find(' '))) || means_total(words.substr(words.rfind(' ') + 1));
  });
}

/// A spreadsheet saves numbers as it shows them, so each may be off by half a unit of its last decimal.
void Totals::add(double value, std::string_view cell) {
  double unit = 1;
  for (; !cell.empty() && cell.back() >= '0' && cell.back() <= '9'; cell.remove_suffix(1)) unit *= 0.1;
  const bool is_rounded = cell.ends_with('.') || cell.ends_with(',');
  row_.push_back({value, (is_rounded ? unit / 2 : 0) + kRoundingOfSum * std::abs(value)});
}

void Totals::end_row(std::span<const std::string> cells) {
  sums_.resize(std::max(sums_.size(), row_.size()));
  largest_.resize(sums_.size());
  bool is_sum = true, has_weight = false, beats_rounding = false, stands_out = false, is_largest = false;
  for (std::size_t i = 0; i < row_.size(); ++i) {
    const double value = row_[i].value, size = std::abs(value);
    if (!std::isfinite(value)) continue;  // A spreadsheet takes -inf for a word, and leaves it out of a sum.
    const double error = sums_[i].error += row_[i].error;
    is_sum &= std::abs(value - sums_[i].value) <= error;
    has_weight |= size > 0 && largest_[i] > 0;
    beats_rounding |= size > 2 * error;
    stands_out |= size > 2 * largest_[i];
    is_largest |= size > largest_[i];
    sums_[i].value += value;
    largest_[i] = std::max(largest_[i], size);
  }
  const auto is_named = [&] {
    return std::ranges::any_of(cells, [](const std::string& cell) { return means_total(folded(cell)); });
  };
  if (is_sum && has_weight && (rows_ >= 2 ? is_called_total(cells) : is_named()))
    throw Error{std::string{kRowOfTotals}};
  last_is_sum_ = rows_ >= 2 && is_sum && beats_rounding;
  last_is_total_ = (rows_ >= kFewestRowsOfUnnamedTotal && last_is_sum_ && stands_out) ||
                   (rows_ >= 2 && is_largest && is_named());
  ++rows_;
}

}  // namespace amortix::detail
