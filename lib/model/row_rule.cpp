#include "model/row_rule.h"

#include <bit>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include "model/unit.h"

namespace amortix::detail {
namespace {

// A decimal fraction that a double cannot hold has about 53 bits, and this few only once in two million
// times.
constexpr int kMostExactBits = 32;

// A row whose coefficients are all below this power of two is scaled up, or its multiplier could overflow.
constexpr int kTinyExponent = -30;

constexpr double kRounding = 4 * std::numeric_limits<double>::epsilon();

/// What the rule needs to know about some numbers. Zeros do not count.
struct Magnitudes {
  void add(double number) {
    if (number == 0) return;
    constexpr int kDigits = std::numeric_limits<double>::digits;
    int exponent = 0;
    const auto digits =
        static_cast<std::uint64_t>(std::ldexp(std::frexp(std::abs(number), &exponent), kDigits));
    lowest_bit = std::min(lowest_bit, exponent - kDigits + std::countr_zero(digits));
    smallest = std::min(smallest, std::abs(number));
    largest = std::max(largest, std::abs(number));
    sum += std::abs(number);
    are_cents =
        are_cents && std::abs(100 * number - std::round(100 * number)) <= kRounding * std::abs(100 * number);
  }

  [[nodiscard]] bool exact() const {
    return lowest_bit >= 0 || std::ilogb(largest) - lowest_bit < kMostExactBits;
  }

  /// How far a row of these coefficients may miss its limits.
  [[nodiscard]] double slack() const {
    constexpr double kMostRounding = 1e-3;  // The cap keeps the rounding of a big M from hiding a whole term.
    constexpr double kTenthOfCent = 1e-3;
    const double tolerance =
        are_cents ? std::min(kTolerance * smallest, kTenthOfCent) : kTolerance * smallest;
    return exact() ? 0 : tolerance + std::min(kRounding * sum, kMostRounding * smallest);
  }

  int lowest_bit = std::numeric_limits<int>::max();  // Every number is a multiple of 2 to this power.
  double smallest = kInfinity;
  double largest = 0;
  double sum = 0;
  bool are_cents = true;  // No number has more than two decimals.
};

/// The limits in units of 2^exponent. One that no sum can reach moves to just beyond `reach`, so that it
/// stays finite.
Limits in_units(const Limits& limits, int exponent, double reach) {
  const double beyond = 2 * std::ldexp(reach, -exponent) + 1;
  const auto scaled = [&](double limit) {
    const double result = std::ldexp(limit, -exponent);
    if (result == 0 && limit != 0) return std::copysign(std::numeric_limits<double>::min(), limit);
    return exponent == 0 || std::isinf(limit) ? limit : std::clamp(result, -beyond, beyond);
  };
  return {scaled(limits.lower), scaled(limits.upper)};
}

/// The same set of whole numbers, between whole limits. If it is empty, both limits lie between two numbers.
Limits whole_limits(const Limits& limits) {
  const double lower = std::ceil(limits.lower) + 0.0, upper = std::floor(limits.upper) + 0.0;
  return lower <= upper ? Limits{lower, upper} : Limits{upper + 0.5, upper + 0.5};
}

/// Whether a double holds every sum of these whole numbers, and held the limits that such a sum can reach.
bool sums_exactly(const Magnitudes& numbers, const Row& row) {
  const auto was_held = [&](double limit) {
    return std::abs(limit) < kLargestWhole || std::abs(limit) > numbers.sum;
  };
  return numbers.largest < kLargestWhole && std::ldexp(numbers.sum, -numbers.lowest_bit) < kLargestWhole &&
         was_held(row.lower) && was_held(row.upper);
}

/// A coefficient that alone takes the sum past all limits, whatever else is on, does so at a smaller size
/// too.
std::vector<Term> cut_down(const Row& row, std::span<const double> constants) {
  double above = 1, below = 1;
  for (const double limit : {row.lower, row.upper})
    above = below += std::isinf(limit) ? 0 : std::ceil(std::abs(limit));
  for (const double constant : constants) above = below += std::abs(constant);
  for (const Term& term : row.terms) (term.coefficient < 0 ? above : below) += std::abs(term.coefficient);
  std::vector<Term> terms(row.terms.begin(), row.terms.end());
  for (Term& term : terms) term.coefficient = std::clamp(term.coefficient, -below, above);
  return terms;
}

}  // namespace

/// In telling whether a row is too large, a common power of two does not count, and nor does the excess of a
/// coefficient that breaks the row alone.
bool append_judged(const Row& given, Rows& rows, std::span<const double> constants) {
  Magnitudes own;
  for (double last = 0; const Term& term : given.terms) {
    const double size = std::abs(term.coefficient);
    std::exchange(last, size) == size ? void(own.sum += size) : own.add(size);  // Most rows are counts.
  }
  Magnitudes all = own, fixed;
  for (const double constant : constants) {
    all.add(constant);
    fixed.add(constant);
  }
  const bool is_checkable = all.sum < kLargestWhole || all.lowest_bit < 0 || sums_exactly(all, given);
  if (!is_checkable) {
    if (const std::vector<Term> terms = cut_down(given, constants); !std::ranges::equal(terms, given.terms))
      return append_judged({terms, given.lower, given.upper}, rows, constants);
  }
  Limits limits = without_constant({given.lower, given.upper},
                                   std::accumulate(constants.begin(), constants.end(), 0.0), fixed.largest);

  // x/3 + y/3 = 1/3 says "one of" exactly, and must still be recognised as that.
  if (!Row{given.terms, limits.lower, limits.upper}.says_one_of()) {
    const double slack = (fixed.exact() ? own : all).slack();
    limits = {limits.lower - slack, limits.upper + slack};
  }

  int exponent = given.terms.empty() ? 0 : own.exact() ? own.lowest_bit : std::ilogb(own.largest);
  if (!own.exact() && exponent >= kTinyExponent) exponent = 0;
  limits = in_units(limits, exponent, own.sum);
  if (own.exact()) limits = whole_limits(limits);
  for (const Term& term : given.terms)
    rows.add(term.group, term.label,
             exponent == 0 ? term.coefficient : std::ldexp(term.coefficient, -exponent));
  rows.close(limits.lower, limits.upper);
  return is_checkable;
}

Limits without_constant(const Limits& limits, double constant, double magnitude) {
  constexpr int kDigits = 14;
  const auto moved = [&](double limit) {
    const double difference = limit - constant;
    if (std::isinf(limit) || magnitude == 0) return difference;
    Magnitudes numbers;
    numbers.add(constant);
    const bool exact_constant = constant != 0 && numbers.exact();
    numbers.add(limit);
    if (numbers.exact()) return difference;
    const long double size = std::max(magnitude, numbers.largest);
    const long double scale = std::pow(10.0L, std::max(0.0L, kDigits - std::floor(std::log10(size))));
    const auto rounded = static_cast<double>(std::round(difference * scale) / scale);
    // An exact constant has no error to round away, so the limit must not change by more than its own.
    return exact_constant && rounded + constant != limit ? difference : rounded;
  };
  return {moved(limits.lower), moved(limits.upper)};
}

}  // namespace amortix::detail
