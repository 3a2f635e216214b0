#pragma once

#include <cstddef>
#include <initializer_list>
#include <limits>
#include <span>
#include <type_traits>
#include <variant>

namespace amortix {

/// The score of a label that must not be chosen.
inline constexpr double kForbidden = -std::numeric_limits<double>::infinity();

/// What a problem's numbers are. Probabilities become logarithms, or log-odds for a label that is on or
/// off, and 0 forbids.
enum class ScoreKind { additive, probabilities };

/// A parameter that takes floats or doubles: a braced list, or any contiguous range such as a
/// vector or a span. Like `std::string_view`, it does not own them.
class Scores {
 public:
  Scores(std::initializer_list<double> values) : values_{std::span{values.begin(), values.size()}} {}

  template <class Range, class Number = std::remove_cvref_t<decltype(*std::data(std::declval<Range&>()))>>
  Scores(const Range& values) : values_{std::span<const Number>{std::data(values), std::size(values)}} {}

  /// Calls `visitor` with a span of floats or of doubles.
  template <class Visitor>
  decltype(auto) visit(const Visitor& visitor) const {
    return std::visit(visitor, values_);
  }

 private:
  std::variant<std::span<const float>, std::span<const double>> values_;
};

}  // namespace amortix
