#include "model/view.h"

#include <algorithm>
#include <cmath>

namespace amortix::detail {

void View::clear_groups() {
  layout_.clear();
  scores_.clear();
  magnitude_ = 0;
}

void View::add_groups(const ScoreTable& table, int width) {
  table.expect_width(width);
  layout_.add(table.rows(), width);
  scores_.insert(scores_.end(), table.values().begin(), table.values().end());
  magnitude_ = std::max(magnitude_, table.magnitude());
}

std::span<double> View::start_over(const Layout& layout) {
  layout_ = layout;
  scores_.assign(layout.variables(), 0);
  return scores_;
}

void View::measure_scores() {
  magnitude_ = 0;
  for (const double score : scores_)
    magnitude_ = std::max(magnitude_, score == kForbidden ? 0 : std::abs(score));
}

}  // namespace amortix::detail
