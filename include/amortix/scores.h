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

/// What the numbers in a task's problems mean.
enum class ScoreKind {
  /// They are summed as they are, which suits logits and log-probabilities.
  additive,
  /// They lie from 0 to 1, and 0 forbids a label. amortix sums their logarithms, or the log-odds of a label
  /// that is on or off by itself.
  probabilities,
  /// They are taken as `additive`, but a solver refuses its first batch if that looks like probabilities.
  undeclared
};

/// A parameter that takes floats or doubles: a braced list, or any contiguous range such as a
/// vector or a span. Like `std::string_view`, it does not own them.
class Scores {
 public:
  /// Refers to a braced list, such as `{0.5, 2}`.
  Scores(std::initializer_list<double> values) : values_{std::span{values.begin(), values.size()}} {}

  /// Refers to a contiguous range of floats or doubles, which must outlive this object.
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
