#include "search/debug_solution.h"

#include <fmt/core.h>

#include <algorithm>

namespace amortix::detail {

CutOff::CutOff(std::string_view step)
    : std::logic_error{fmt::format("the debug solution is cut off by {}", step)} {}

void DebugSolution::take(const Query& query) {
  scores_ = query.scores;
  labels_ = query.debug_solution;
  if (!std::ranges::equal(labels_, query.excluded)) loss_ = loss_of(labels_);
}

double DebugSolution::loss_of(Labels labels) const {
  double loss = 0;
  for (int g = 0; g < layout_.groups(); ++g) {
    const Objective own = layout_.of(scores_, g);
    loss += own[labels[g]] == kForbidden ? kInfinity : std::ranges::max(own) - own[labels[g]];
  }
  return loss;
}

void DebugSolution::expect_true(const Outcome& outcome, Labels labels, std::string_view step) const {
  if (!is_active()) return;
  if (outcome.status == Status::infeasible) throw CutOff{step};
  expect_loss_from(outcome.status == Status::optimal ? loss_of(labels) : -outcome.bound, step);
}

}  // namespace amortix::detail
