#include "model/view.h"

#include <algorithm>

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

}  // namespace amortix::detail
