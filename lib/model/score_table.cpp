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
    double magnitude = magnitude_;
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (!(row[i] < kInfinity)) {
        throw Error{fmt::format("{}[{}].scores[{}]: {} is not a score; -Infinity forbids a label", field_,
                                rows_, i, std::isnan(row[i]) ? "NaN" : "Infinity")};
      }
      if (row[i] != kForbidden) magnitude = std::max<double>(magnitude, std::abs(row[i]));
    }
    values_.insert(values_.end(), row.begin(), row.end());
    magnitude_ = magnitude;
    return static_cast<int>(row.size());
  });
  if (rows_ == 0) width_ = width;
  if (width != width_ && odd_row_ < 0) {
    odd_row_ = rows_;
    odd_width_ = width;
  }
  return rows_++;
}

void ScoreTable::clear() {
  values_.clear();
  magnitude_ = 0;
  rows_ = 0;
  odd_row_ = -1;
}

void ScoreTable::refuse_width(int width) const {
  const bool first = width_ != width;
  throw Error{fmt::format("{}[{}].scores: expected {} scores, one for each label, but found {}", field_,
                          first ? 0 : odd_row_, width, first ? width_ : odd_width_)};
}

}  // namespace amortix::detail
