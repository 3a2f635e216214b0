#include "model/view.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "amortix/error.h"
#include "model/linear_program.h"

namespace amortix::detail {

std::vector<ScoreRow> View::score_rows() const {
  std::vector<ScoreRow> rows;
  for (int g = 0, list = 0; g < layout_.groups(); ++g) {
    while (g == list_starts_[list + 1]) ++list;
    rows.push_back({list, layout_.variable(g, 0), layout_.size(g), 1, g < decisions()});
  }
  return rows;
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
  return key.rule == kOwnRow ? own_names_[key.first] : describe_task_row(key);
}

void View::clear_groups() {
  layout_.clear();
  scores_ = {};
  magnitude_ = 0;
  list_starts_.resize(1);
  own_rows_.clear();
}

void View::add_groups(const ScoreTable& table, int width) {
  table.expect_width(width);
  layout_.add(table.rows(), width);
  if (scores_.empty()) {
    scores_ = table.values();
  } else {
    if (scores_.data() != copied_.data()) copied_.assign(scores_.begin(), scores_.end());
    copied_.insert(copied_.end(), table.values().begin(), table.values().end());
    scores_ = copied_;
  }
  magnitude_ = std::max(magnitude_, table.magnitude());
  list_starts_.push_back(layout_.groups());
}

void View::write_own_rows(const OwnRows& rows) {
  own_names_.clear();
  for (const auto& [terms, limits, given_name] : rows.rows_) {
    const std::string& name = own_names_.emplace_back(
        given_name.empty() ? fmt::format("row {}", own_names_.size() + 1) : given_name);
    validate_limits(name, limits);
    for (const auto& [coefficient, choice] : terms) {
      validate_coefficient(name, coefficient);
      const auto [list, item, label] = choice;
      const bool known = list >= 0 && list + 1 < std::ssize(list_starts_) && item >= 0 &&
                         item < list_starts_[list + 1] - list_starts_[list];
      if (!known)
        throw Error{
            fmt::format("{}: the index {} is out of range, or the choice is another task's", name, item)};
      const int group = list_starts_[list] + item;
      if (label < 0 || label >= layout_.size(group))
        throw Error{fmt::format("{}: {} has no label {}", name, group_name(group), label)};
      own_rows_.add(group, label, coefficient);
    }
    own_rows_.close_rounded(limits.lower, limits.upper);
  }
}

std::span<double> View::start_over(const Layout& layout, const Plan& plan) {
  layout_ = layout;
  plan_ = plan;
  copied_.assign(layout.variables(), 0);
  scores_ = copied_;
  return copied_;
}

void View::measure_scores() {
  magnitude_ = 0;
  for (const double score : scores_)
    magnitude_ = std::max(magnitude_, score == kForbidden ? 0 : std::abs(score));
}

}  // namespace amortix::detail
