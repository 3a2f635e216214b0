#include "search/bounds/cuts.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace amortix::detail {
namespace {

constexpr std::size_t kMostDivisors = 12;
constexpr std::size_t kMostFlips = 8;

// A cut is kept if the solution lies this far outside it.
constexpr double kLeastDepth = 0.02;

// These keep a cut's numbers moderate, so that their rounding errors are far below `kSafety`.
constexpr double kLeastFraction = 0.01;
constexpr double kLargestQuotient = 1e4;
constexpr double kSafety = 1e-12;

constexpr double kWholeShare = 1 - 1e-6;

/// One side of a row, by groups.
class Rounding {
 public:
  Rounding(const Layout& layout, const Row& row, int sign, std::span<const double> shares)
      : limit_{sign > 0 ? row.upper : -row.lower} {
    values_.reserve(2 * row.terms.size());
    parts_.reserve(row.terms.size());
    row.each_group([&](int group, std::span<const Term> terms) {
      Part part{group, values_.size(), 0, 0, 0, std::ssize(terms) < layout.size(group)};
      double rest = 1;
      for (const Term& term : terms) {
        values_.push_back({sign * term.coefficient, shares[layout.variable(group, term.label)], term.label});
        rest -= values_.back().share;
        magnitude_ += std::abs(term.coefficient);
      }
      if (part.has_rest) values_.push_back({0, rest, -1});
      part.last = values_.size();
      choose_references(part);
      parts_.push_back(part);
    });
  }

  /// Tries the coefficients as divisors, and then the other reference of each group that is in doubt.
  void improve() {
    for (const double divisor : divisors()) consider(divisor);
    if (divisor_ == 0) return;
    for (const double divisor = divisor_; const double part : {2, 4, 8}) consider(divisor / part);
    std::size_t flips = 0;
    for (Part& part : parts_) {
      if (part.other == part.reference || ++flips > kMostFlips) continue;
      std::swap(part.reference, part.other);
      if (!consider(divisor_)) std::swap(part.reference, part.other);
    }
  }

  void write(Rows& cuts) {
    if (depth_ < kLeastDepth) return;
    const double limit = round(divisor_, [&](int group, const Value& value, double coefficient) {
      if (value.label >= 0 && coefficient != 0) cuts.add(group, value.label, coefficient);
    });
    cuts.close_at_most(limit);
  }

  std::int64_t work = 0;

 private:
  struct Value {
    double coefficient;
    double share;
    int label;  // It is −1 for all the labels that the row leaves out.
  };
  struct Part {
    int group;
    std::size_t first;
    std::size_t last;
    double reference;  // The coefficient with the largest share.
    double other;      // The one with the next largest, or else the same.
    bool has_rest;
  };

  [[nodiscard]] std::span<const Value> values_of(const Part& part) const {
    return std::span{values_}.subspan(part.first, part.last - part.first);
  }

  void choose_references(Part& part) {
    used_.clear();
    for (const Value& value : values_of(part)) {
      if (value.share < 1 - kWholeShare) continue;
      const auto same = std::ranges::find(used_, value.coefficient, &Value::coefficient);
      if (same == used_.end()) {
        used_.push_back(value);
      } else {
        same->share += value.share;
      }
    }
    const auto take_largest = [this](double otherwise) {
      const auto largest = std::ranges::max_element(used_, {}, &Value::share);
      if (largest == used_.end()) return otherwise;
      const double coefficient = largest->coefficient;
      used_.erase(largest);
      return coefficient;
    };
    part.reference = take_largest(0);
    part.other = take_largest(part.reference);
  }

  /// Those of the groups in doubt come first. Without such a group there is no cut.
  [[nodiscard]] std::vector<double> divisors() const {
    std::vector<double> all;
    const auto add = [&](double divisor) {
      if (divisor > 0 && all.size() < kMostDivisors && std::ranges::find(all, divisor) == all.end())
        all.push_back(divisor);
    };
    for (const Part& part : parts_) add(std::abs(part.other - part.reference));
    if (all.empty()) return all;
    for (const Part& part : parts_) add(std::abs(part.reference));
    for (const Value& value : values_) add(std::abs(value.coefficient));
    return all;
  }

  /// Returns whether this divisor gives the deepest cut so far.
  bool consider(double divisor) {
    double sum = 0, squares = 0;
    const double limit = round(divisor, [&](int /*group*/, const Value& value, double coefficient) {
      sum += coefficient * value.share;
      squares += coefficient * coefficient;
    });
    const double depth = squares > 0 ? (sum - limit) / std::sqrt(squares) : -kInfinity;
    if (depth <= depth_) return false;
    depth_ = depth;
    divisor_ = divisor;
    return true;
  }

  /// Calls `visit(group, value, coefficient)` for the cut's terms, and returns its limit, or else infinity.
  /// The labels that the row leaves out get the coefficient 0.
  template <class Visit>
  double round(double divisor, const Visit& visit) {
    work += 10 * std::ssize(values_);
    const double reach = (magnitude_ + std::abs(limit_)) / divisor;
    if (reach > kLargestQuotient * static_cast<double>(parts_.size())) return kInfinity;
    const double safety = kSafety * reach * std::sqrt(static_cast<double>(values_.size()));
    double room = limit_;
    for (const Part& part : parts_) room -= part.reference;
    room = room / divisor + safety;
    double limit = std::floor(room);
    const double fraction = room - limit;
    if (fraction < kLeastFraction || fraction > 1 - kLeastFraction) return kInfinity;
    for (const Part& part : parts_) {
      const auto rounded = [&](double coefficient) {
        if (coefficient == part.reference) return 0.0;
        const double quotient = (coefficient - part.reference) / divisor, whole = std::floor(quotient);
        return whole + std::max(0.0, quotient - whole - fraction) / (1 - fraction);
      };
      const double rest = part.has_rest ? rounded(0) : 0;
      for (const Value& value : values_of(part))
        visit(part.group, value, value.label < 0 ? 0 : rounded(value.coefficient) - rest);
      limit -= rest;
    }
    return limit + safety;
  }

  double limit_;
  double magnitude_ = 0;
  std::vector<Value> values_;
  std::vector<Part> parts_;
  std::vector<Value> used_;  // These are one group's coefficients that have a share.
  double divisor_ = 0;
  double depth_ = -kInfinity;
};

}  // namespace

std::int64_t add_cut(const Layout& layout, const Row& row, int sign, std::span<const double> shares,
                     Rows& cuts) {
  Rounding rounding{layout, row, sign, shares};
  rounding.improve();
  rounding.write(cuts);
  return rounding.work + 30 * std::ssize(row.terms);
}

}  // namespace amortix::detail
