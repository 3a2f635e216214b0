#include "model/score_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "amortix/error.h"
#include "model/kernels.h"
#include "model/layout.h"

namespace amortix::detail {
namespace {

// Far above any real problem, and low enough that a variable's index always fits an int.
constexpr std::size_t kMostScores = 100'000'000;

}  // namespace

ScoreTable& ScoreTable::operator=(const ScoreTable& other) {
  if (this == &other) return *this;
  values_.assign(other.values().begin(), other.values().end());
  skips_ = other.skips_;
  shape_ = other.shape_;
  return *this;
}

int ScoreTable::add(std::string_view field, Scores scores, int count) {
  const std::size_t first = shape_.size;
  const std::size_t size = scores.visit([](auto values) { return values.size(); });
  if (count == 0 && size == 0) return items() - 1;
  if (count < 1 || (count > 1 && size % count != 0))
    throw Error{fmt::format("{}: {} scores do not make {} rows", field, size, count)};
  if (first + size > kMostScores) throw Error{fmt::format("{}: more than {} scores", field, kMostScores)};
  const int width = static_cast<int>(count == 1 ? size : size / count);

  if (values_.size() < first + size) values_.resize(first + size);
  const double magnitude =
      scores.visit([&](auto values) { return copy_scores(values, values_.data() + first); });
  if (magnitude == kInfinity) refuse_score(field, first, width);
  shape_.magnitude = std::max(shape_.magnitude, magnitude);
  if (shape_.rows == 0) shape_.width = width;
  if (width != shape_.width && shape_.odd_row < 0) {
    shape_.odd_row = shape_.rows;
    shape_.odd_width = width;
  }
  shape_.rows += count;
  shape_.size += size;
  return items() - 1;
}

void ScoreTable::refuse_score(std::string_view field, std::size_t first, std::size_t width) const {
  std::size_t bad = 0;
  while (values_[first + bad] < kInfinity) ++bad;
  const bool nan = std::isnan(values_[first + bad]);
  throw Error{fmt::format("{}[{}].scores[{}]: {} is not a score; -Infinity forbids a label", field,
                          items() + bad / width, bad % width, nan ? "NaN" : "Infinity")};
}

int ScoreTable::item_of(int row) const {
  return row + static_cast<int>(std::ranges::upper_bound(skips_, row) - skips_.begin());
}

int ScoreTable::row_of(int item) const {
  const auto as_item = [this](const int& rows_before) {
    return rows_before + (&rows_before - skips_.data());
  };
  const auto next = std::ranges::lower_bound(skips_, item, {}, as_item);
  return next != skips_.end() && as_item(*next) == item ? -1 : item - static_cast<int>(next - skips_.begin());
}

void ScoreTable::expect_probabilities(std::string_view field) const {
  const auto bad =
      std::ranges::find_if(values(), [](double p) { return p > 1 || (p < 0 && p != kForbidden); });
  if (bad == values().end()) return;
  const int index = static_cast<int>(bad - values().begin());
  throw Error{fmt::format(
      "{}[{}].scores[{}]: {} is not from 0 to 1, but the schema says that scores are probabilities", field,
      item_of(index / shape_.width), index % shape_.width, *bad)};
}

void ScoreTable::refuse_width(std::string_view field, int width) const {
  const bool first = shape_.width != width;
  throw Error{fmt::format("{}[{}].scores: expected {} scores, one for each label, but found {}", field,
                          item_of(first ? 0 : shape_.odd_row), width,
                          first ? shape_.width : shape_.odd_width)};
}

}  // namespace amortix::detail
