#pragma once

#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "amortix/scores.h"

namespace amortix::detail {

/// The scores of a problem's entities, pairs or candidates: one row for each, stored flat.
class ScoreTable {
 public:
  /// `field` is what errors call the table; it must be a literal.
  explicit ScoreTable(std::string_view field) : field_{field} {}

  // A copy has no spare room, and a table that was moved from is empty.
  ScoreTable(const ScoreTable& other) : field_{other.field_} { *this = other; }
  ScoreTable(ScoreTable&& other) noexcept : field_{other.field_} { *this = std::move(other); }
  ScoreTable& operator=(const ScoreTable& other) {
    if (this == &other) return *this;
    values_.assign(other.values().begin(), other.values().end());
    skips_ = other.skips_;
    shape_ = other.shape_;
    return *this;
  }
  ScoreTable& operator=(ScoreTable&& other) noexcept {
    values_ = std::exchange(other.values_, {});
    skips_ = std::exchange(other.skips_, {});
    shape_ = std::exchange(other.shape_, {});
    return *this;
  }

  /// Adds `count` rows, and returns the last one's index. Throws on NaN and +Infinity, and is then unchanged.
  int add(Scores scores, int count = 1);

  /// Adds an item without a row.
  int skip() {
    skips_.push_back(shape_.rows);
    return items() - 1;
  }

  void clear();

  /// Throws unless every row has `width` scores.
  void expect_width(int width) const {
    if (shape_.rows > 0 && (shape_.width != width || shape_.odd_row >= 0)) refuse_width(width);
  }

  /// Throws unless every score is from 0 to 1, or forbidden.
  void expect_probabilities() const;

  [[nodiscard]] int rows() const { return shape_.rows; }
  [[nodiscard]] int items() const { return shape_.rows + static_cast<int>(skips_.size()); }
  [[nodiscard]] int item_of(int row) const;
  [[nodiscard]] int row_of(int item) const;  ///< −1 if it is skipped.

  /// For each skipped item, the number of rows before it.
  [[nodiscard]] std::span<const int> skips() const { return skips_; }

  [[nodiscard]] std::span<const double> values() const { return {values_.data(), shape_.size}; }

  /// Asks the processor to fetch the first scores. Its own prefetcher then follows. GCC would drop a
  /// call that it does not inline, as one without effect.
  [[gnu::always_inline]] void prefetch() const {
    constexpr std::size_t kScoresPerLine = 8, kMostScores = 192;
    for (std::size_t i = 0; i < shape_.size && i < kMostScores; i += kScoresPerLine)
      __builtin_prefetch(&values_[i]);
  }

  /// The largest finite magnitude.
  [[nodiscard]] double magnitude() const { return shape_.magnitude; }

 private:
  [[noreturn]] void refuse_score(std::size_t first, std::size_t width) const;
  [[noreturn]] void refuse_width(int width) const;

  struct Shape {
    double magnitude = 0;
    std::size_t size = 0;  // `values_` never shrinks
    int rows = 0;
    int width = 0;     // of the first row
    int odd_row = -1;  // the first row of another width
    int odd_width = 0;
  };

  std::string_view field_;
  std::vector<double> values_;
  std::vector<int> skips_;
  Shape shape_;
};

}  // namespace amortix::detail
