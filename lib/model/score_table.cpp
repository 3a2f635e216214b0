#include "amortix/detail/score_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "amortix/error.h"
#include "model/layout.h"

namespace amortix::detail {
namespace {

// Far above any real problem, and low enough that a variable's index always fits an int.
constexpr std::size_t kMostScores = 100'000'000;

}  // namespace

int ScoreTable::add(Scores scores) {
  const int width = scores.visit([this](auto row) {
    if (values_.size() + row.size() > kMostScores) {
      throw Error{fmt::format("{}: more than {} scores", field_, kMostScores)};
    }
    double magnitude = shape_.magnitude;
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (!(row[i] < kInfinity)) {
        throw Error{fmt::format("{}[{}].scores[{}]: {} is not a score; -Infinity forbids a label", field_,
                                items(), i, std::isnan(row[i]) ? "NaN" : "Infinity")};
      }
      if (row[i] != kForbidden) magnitude = std::max<double>(magnitude, std::abs(row[i]));
    }
    values_.insert(values_.end(), row.begin(), row.end());
    shape_.magnitude = magnitude;
    return static_cast<int>(row.size());
  });
  if (shape_.rows == 0) shape_.width = width;
  if (width != shape_.width && shape_.odd_row < 0) {
    shape_.odd_row = shape_.rows;
    shape_.odd_width = width;
  }
  ++shape_.rows;
  return items() - 1;
}

void ScoreTable::clear() {
  values_.clear();
  skips_.clear();
  shape_ = {};
}

int ScoreTable::item_of(int row) const {
  return row + static_cast<int>(std::ranges::upper_bound(skips_, row) - skips_.begin());
}

void ScoreTable::expect_probabilities() const {
  const auto bad =
      std::ranges::find_if(values_, [](double p) { return p > 1 || (p < 0 && p != kForbidden); });
  if (bad == values_.end()) return;
  const int index = static_cast<int>(bad - values_.begin());
  throw Error{fmt::format(
      "{}[{}].scores[{}]: {} is not from 0 to 1, but the schema says that scores are probabilities", field_,
      item_of(index / shape_.width), index % shape_.width, *bad)};
}

void ScoreTable::refuse_width(int width) const {
  const bool first = shape_.width != width;
  throw Error{fmt::format("{}[{}].scores: expected {} scores, one for each label, but found {}", field_,
                          item_of(first ? 0 : shape_.odd_row), width,
                          first ? shape_.width : shape_.odd_width)};
}

}  // namespace amortix::detail
