#include "oracle/closure.h"

#include <algorithm>

namespace amortix::detail {

bool ClosureOracle::is_implication(const Layout& layout, const Row& row) {
  const auto is_on = [&](const Term& term) { return term.label == 1 && layout.size(term.group) == 2; };
  return row.terms.size() == 2 && row.upper == 0 && row.lower == -kInfinity &&
         row.terms[0].coefficient == -row.terms[1].coefficient && is_on(row.terms[0]) && is_on(row.terms[1]);
}

void ClosureOracle::bind(int groups, const Rows& rows) {
  first_arcs_.assign(groups, -1);
  arcs_.clear();
  const auto add_arc = [this](int tail, int head) {
    arcs_.push_back({head, first_arcs_[tail]});
    first_arcs_[tail] = static_cast<int>(arcs_.size()) - 1;
  };
  for (int r = 0; r < rows.size(); ++r) {
    const auto terms = rows[r].terms;
    const int premise = terms[0].coefficient > 0 ? 0 : 1;
    add_arc(terms[premise].group, terms[1 - premise].group);
    add_arc(terms[1 - premise].group, terms[premise].group);
  }
}

Outcome ClosureOracle::maximise(const Query& query, std::span<int> labels) {
  constexpr std::int64_t kWorkPerArc = 4, kArcsBetweenLooks = 100'000;
  const int groups = static_cast<int>(first_arcs_.size());
  excess_.resize(groups);
  for (int g = 0; g < groups; ++g) {
    if (query.scores[2 * g] == kForbidden && query.scores[2 * g + 1] == kForbidden)
      return {Status::infeasible, By::dual};
    excess_[g] = query.scores[2 * g + 1] - query.scores[2 * g];
  }
  flows_.assign(arcs_.size() / 2, 0);
  reached_by_.assign(groups, -1);
  std::ranges::fill(labels, 0);
  endless_ = false;
  work_ = groups;
  for (std::int64_t source = 0, next_look = kArcsBetweenLooks; source < groups; ++source) {
    while (excess_[source] > 0 && labels[source] == 0 && drain(source, labels)) {
      if (endless_) return {Status::infeasible, By::dual};
      if (work_ < next_look) continue;
      if (query.deadline->passed()) return {Status::unknown, By::dual};
      next_look = work_ + kArcsBetweenLooks;
    }
  }
  return {.status = Status::optimal, .by = By::dual, .work = kWorkPerArc * work_};
}

/// Sends the source's excess to the nearest losses. Returns true if the search has to begin again, since a
/// path has closed. If some excess can go nowhere, all that it reaches is turned on, and is never searched
/// again.
bool ClosureOracle::drain(int source, std::span<int> labels) {
  queue_.assign(1, source);
  bool open = true;
  for (std::size_t i = 0; open && i < queue_.size(); ++i) {
    for (int arc = first_arcs_[queue_[i]]; open && arc >= 0; arc = arcs_[arc].next, ++work_) {
      const int head = arcs_[arc].head;
      if (head == source || reached_by_[head] >= 0 || labels[head] == 1 ||
          (arc % 2 == 1 && flows_[arc / 2] == 0))
        continue;
      reached_by_[head] = arc;
      queue_.push_back(head);
      if (excess_[head] < 0) open = push(source, head);
    }
  }
  for (const int group : queue_) {
    reached_by_[group] = -1;
    labels[group] = open ? 1 : 0;
  }
  return !open;
}

/// Returns whether the source has some excess left, and the path is still open.
bool ClosureOracle::push(int source, int sink) {
  const auto tail_of = [this](int group) { return arcs_[reached_by_[group] ^ 1].head; };
  double amount = std::min(excess_[source], -excess_[sink]);
  for (int group = sink; group != source; group = tail_of(group), ++work_) {
    if (reached_by_[group] % 2 == 1) amount = std::min(amount, flows_[reached_by_[group] / 2]);
  }
  endless_ = amount == kInfinity;
  if (endless_) return false;
  excess_[source] -= amount;
  excess_[sink] += amount;
  bool open = excess_[source] > 0;
  for (int group = sink; group != source; group = tail_of(group)) {
    const bool back = reached_by_[group] % 2 == 1;
    double& flow = flows_[reached_by_[group] / 2];
    flow += back ? -amount : amount;
    open &= !back || flow > 0;
  }
  return open;
}

}  // namespace amortix::detail
