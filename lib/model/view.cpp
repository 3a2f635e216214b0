#include "model/view.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "amortix/error.h"
#include "model/argmax.h"
#include "model/kernels.h"
#include "model/linear_program.h"

namespace amortix::detail {

namespace {

// Far above any real problem, and low enough that a variable's index always fits an int.
constexpr std::int64_t kMostRepeated = 1'000'000'000;

/// A sigmoid that has rounded to 1 counts as the nearest double below, so that it cannot rule out every
/// answer.
double log_odds(double p) {
  if (p <= 0) return kForbidden;
  p = std::min(p, std::nextafter(1.0, 0.0));
  return std::log(p / (1 - p));
}

}  // namespace

std::vector<ScoreRow> View::score_rows() const {
  std::vector<ScoreRow> rows;
  int first = 0;
  for (int list = 0; list < std::ssize(lists_); ++list) {
    const auto [table, width, stride, first_group] = lists_[list];
    const std::size_t start = rows.size();
    rows.resize(start + table->items(), {list, 0, 0});
    for (int row = 0; row < table->rows(); ++row, first += width * stride)
      rows[start + table->item_of(row)] = {list, first + stride - 1, width, stride};
  }
  for (int g = decisions(); g < layout_.groups(); ++g)
    rows.push_back({static_cast<int>(lists_.size()), layout_.variable(g, 0), layout_.size(g), 1, false});
  return rows;
}

std::optional<bool> View::looks_like_probabilities() const {
  constexpr double kRounding = 0.02;  // of probabilities that were printed with two digits
  if (kind_ == ScoreKind::probabilities || lists_.empty()) return false;
  std::optional<bool> verdict;
  for (const auto [table, width, stride, first_group] : lists_) {
    for (int row = 0; row < table->rows() && width > 1; ++row) {
      double sum = 0;
      for (const double p : table->values().subspan(row * width, width)) {
        if (p > 1 || (p < 0 && p != kForbidden)) return false;
        sum += std::max(p, 0.0);
        if (p > 0 && p < 1) verdict = true;  // zeros and ones alone may as well be votes
      }
      if (stride == 1 && sum > 0 && std::abs(sum - 1) > kRounding) return false;
    }
  }
  return verdict;
}

std::optional<std::vector<int>> View::unconstrained_best() const {
  std::vector<int> best(layout_.groups());
  if (argmax(layout_, scores(), best) && reconcile(scores(), best)) return best;
  return std::nullopt;
}

void View::list_rows(std::vector<RowKey>& keys) const {
  list_task_rows(keys);
  for (int r = 0; r < own_rows_.size(); ++r) keys.push_back({kOwnRow, r});
}

void View::write_row(RowKey key, Rows& rows) const {
  if (key.rule == kOwnRow) return rows.append(own_rows_[key.first]);
  write_task_row(key, rows);
}

std::string View::describe(RowKey key) const {
  if (key.rule != kOwnRow) return describe_task_row(key);
  const std::string& name = given_rows_->rows_[key.first].name;
  return name.empty() ? fmt::format("row {}", key.first + 1) : name;
}

std::span<double> View::extend(std::size_t count) const {
  const std::size_t size = scores_.size();
  const bool own = scores_.data() == copied_.data();
  if (copied_.size() < size + count) copied_.resize(size + count);
  if (!own) std::ranges::copy(scores_, copied_.begin());
  scores_ = std::span{copied_}.first(size + count);
  return std::span{copied_}.subspan(size, count);
}

void View::add_groups(const ScoreTable& table, int width) {
  table.expect_width(width);
  lists_.push_back({&table, width, 1, layout_.groups()});
  layout_.add(table.rows(), width);
  magnitude_ = std::max(magnitude_, table.magnitude());
  if (kind_ == ScoreKind::probabilities) {
    table.expect_probabilities();
    std::ranges::transform(table.values(), extend(table.values().size()).begin(),
                           [](double p) { return p > 0 ? std::log(p) : kForbidden; });
  } else if (scores_.empty()) {
    scores_ = table.values();
  } else if (table.rows() > 0) {
    std::ranges::copy(table.values(), extend(table.values().size()).begin());
  }
}

void View::add_binaries(const ScoreTable& table, int width, double threshold) {
  table.expect_width(width);
  if (kind_ == ScoreKind::probabilities) table.expect_probabilities();
  lists_.push_back({&table, width, 2, layout_.groups()});
  layout_.add(table.rows() * width, 2);
  magnitude_ = std::max({magnitude_, table.magnitude(), std::abs(threshold)});
  auto next = extend(2 * table.values().size()).begin();
  for (const double score : table.values()) {
    *next++ = 0;
    *next++ = (kind_ == ScoreKind::probabilities ? log_odds(score) : score) - threshold;
  }
}

void View::add_to_group(int group, Objective gains) {
  if (gains.empty()) return;
  extend(0);
  for (int label = 0; label < std::ssize(gains); ++label) {
    double& score = copied_[layout_.variable(group, label)];
    const bool allowed = score != kForbidden && gains[label] != kForbidden;
    if (std::isinf(score += gains[label]) && allowed)
      throw Error{fmt::format("{}: its score overflows a double", group_name(group))};
    if (score != kForbidden) magnitude_ = std::max(magnitude_, std::abs(score));
  }
}

void View::add_repeated(int count, Objective scores, double magnitude) {
  if (count * std::ssize(scores) > kMostRepeated)
    throw Error{fmt::format("the transitions between all tokens are more than {} scores", kMostRepeated)};
  layout_.add(count, static_cast<int>(scores.size()));
  magnitude_ = std::max(magnitude_, magnitude);
  repeated_ = scores;
}

void View::write_repeated() const {
  const std::span<double> room = extend(layout_.variables() - scores_.size());
  for (auto next = room.begin(); next != room.end();)
    next = std::copy(repeated_.begin(), repeated_.end(), next);
  repeated_ = {};
}

void View::write_own_rows(const OwnRows& rows) {
  given_rows_ = &rows;
  try {
    for (const auto& [terms, limits, name] : rows.rows_) {
      validate_limits(limits);
      for (const OwnRows::Term& term : terms) add_own_term(term);
      own_rows_.close_rounded(limits.lower, limits.upper);
    }
  } catch (const Error& error) {
    throw Error{fmt::format("{}: {}", describe({kOwnRow, own_rows_.size()}), error.what())};
  }
}

void View::add_own_term(const OwnRows::Term& term) {
  validate_coefficient(term.coefficient);
  const auto [list, item, label] = term.choice;
  if (list < 0 || list >= std::ssize(lists_) || item < 0 || item >= lists_[list].table->items())
    throw Error{fmt::format("the index {} is out of range, or the choice is another task's", item)};
  const auto [table, width, stride, first_group] = lists_[list];
  const int row = table->row_of(item);
  if (row < 0) throw Error{fmt::format("token {} is skipped", item)};
  const bool binaries = stride == 2;
  const int group = first_group + (binaries ? row * width : row);
  if (label < 0 || label >= width) throw Error{fmt::format("{} has no label {}", group_name(group), label)};
  own_rows_.add(binaries ? group + label : group, binaries ? 1 : label, term.coefficient);
}

std::span<double> View::start_over(const Layout& layout, const Plan& plan) {
  layout_ = layout;
  plan_ = plan;
  scores_ = {};
  const std::span<double> scores = extend(layout.variables());
  std::ranges::fill(scores, 0);
  return scores;
}

void View::measure_scores() { magnitude_ = magnitude_of(scores_); }

}  // namespace amortix::detail
