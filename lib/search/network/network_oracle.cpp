#include "search/network/network_oracle.h"

#include <algorithm>
#include <cassert>
#include <cmath>

#include "model/argmax.h"
#include "model/tables.h"

namespace amortix::detail {
namespace {

Network network_of(const Layout& layout, const Lists<int>& scopes) {
  Network network;
  for (int t = 0; t < scopes.size(); ++t) network.add_table(scopes[t], layout, 0);
  return network;
}

}  // namespace

NetworkOracle::NetworkOracle(Layout decisions, Lists<int> scopes)
    : decisions_{std::move(decisions), {}},
      scopes_{std::move(scopes)},
      layout_{decisions_.layout},
      network_{network_of(layout_, scopes_)},
      bound_{new NetworkBound{decisions_.layout, network_}},
      search_{decisions_, std::unique_ptr<Bound>{bound_}},
      losses_(layout_.variables()),
      best_(layout_.groups()) {
  for (int t = 0; t < scopes_.size(); ++t) layout_.add(1, entries_over(scopes_[t], layout_));
}

void NetworkOracle::forget() {
  bound_->forget();
  paused_scores_.clear();
}

/// Returns false if some group or table has only forbidden scores.
bool NetworkOracle::start(const Query& query) {
  const Objective tables = query.scores.subspan(losses_.size());
  if (!write_losses(decisions_.layout, query.scores.first(losses_.size()), losses_)) return false;
  network_.entries.resize(tables.size());
  double most = 0, worst = 0;
  for (int t = 0; t < scopes_.size(); ++t) {
    const Objective own = layout_.of(query.scores, decisions_.layout.groups() + t);
    const std::size_t start = network_.starts[t] = own.data() - tables.data();
    if (t == 0 || start != network_.starts[t - 1]) {
      const int best = argmax(own);
      if (own[best] == kForbidden) return false;
      const std::span<double> entries = std::span{network_.entries}.subspan(start, own.size());
      subtract_label(own, best, entries.data());
      worst = magnitude_of(entries);
      for (double& entry : entries) entry = std::abs(entry);
    }
    most += worst;
  }
  search_.start(losses_, query.resolution, most);
  best_loss_ = kInfinity;
  return true;
}

Outcome NetworkOracle::maximise(const Query& query, std::span<int> labels) {
  assert(query.excluded.empty());
  const bool goes_on = std::ranges::equal(std::exchange(paused_scores_, {}), query.scores);
  if (!goes_on && !start(query)) return {Status::infeasible, By::dual};
  bound_->watch(*query.deadline);
  Query own = query;
  own.debug_solution = {};
  Outcome outcome = search_.minimise(own, best_loss_, best_);
  if (outcome.feasible()) best_loss_ = total_score(decisions_.layout, losses_, best_) + network_.loss(best_);
  outcome = with_incumbent(outcome, best_, best_loss_, labels);
  outcome.work += std::ssize(query.scores);
  if (outcome.paused) paused_scores_.assign(query.scores.begin(), query.scores.end());
  bound_->rest(outcome.paused);
  if (!outcome.feasible()) return outcome;
  std::ranges::copy(best_, labels.begin());
  for (int t = 0; t < scopes_.size(); ++t) labels[best_.size() + t] = entry_in(scopes_[t], layout_, labels);
  return outcome;
}

}  // namespace amortix::detail
