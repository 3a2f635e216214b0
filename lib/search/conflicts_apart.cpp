#include "search/conflicts_apart.h"

#include <algorithm>
#include <optional>

#include "model/argmax.h"

namespace amortix::detail {
namespace {

// A conflict is large if it has more than one in so many of the problem's groups.
constexpr int kLargeShare = 3;

// A chain of consequences takes a round for each link, and the whole problem's rows are then the quicker way.
constexpr int kMostRoundsApart = 64;

}  // namespace

bool ConflictsApart::find(const Layout& layout, int fewest) {
  layout_ = &layout;
  known_rows_ = 0;
  sets_.reset(layout.groups());
  conflicts_.assign(layout.groups(), {});
  next_rows_.clear();
  if (!take_new_rows() || stale_.empty()) return false;
  return std::ssize(stale_) >= fewest ||
         std::ranges::all_of(stale_, [this](int root) { return conflicts_[root].is_closure; });
}

/// Joins the conflicts that the pool's new rows connect, and makes those the stale ones. Returns false if
/// that leaves a large one without a quick oracle.
bool ConflictsApart::take_new_rows() {
  stale_.clear();
  for (; known_rows_ < pool_.size(); ++known_rows_) {
    const Row row = pool_[known_rows_];
    if (row.terms.empty()) return false;
    Conflict joined{known_rows_, ClosureOracle::is_implication(*layout_, row)};
    next_rows_.push_back(known_rows_);
    int root = row.terms[0].group;
    for (const Term& term : row.terms) {
      const Conflict other = std::exchange(conflicts_[sets_.root(term.group)], {});
      if (other.last_row >= 0) std::swap(next_rows_[other.last_row], next_rows_[known_rows_]);
      joined.is_closure &= other.is_closure;
      root = sets_.join(root, term.group);
    }
    conflicts_[root] = joined;
    stale_.push_back(root);
  }
  for (int& root : stale_) root = sets_.root(root);
  std::ranges::sort(stale_);
  stale_.erase(std::unique(stale_.begin(), stale_.end()), stale_.end());
  return std::ranges::all_of(stale_, [this](int root) {
    return conflicts_[root].is_closure || kLargeShare * sets_.size(root) <= layout_->groups();
  });
}

Outcome ConflictsApart::maximise(const Query& query, const Solve& solve, std::span<int> labels) {
  std::ranges::copy(query.argmax, labels.begin());
  Outcome all{Status::unknown, By::dual};
  std::optional<By> by;
  for (int round = 0; round < kMostRoundsApart; ++round) {
    for (const int root : stale_) {
      const Outcome own = maximise(root, query, solve, labels);
      all.work += own.work;
      all.by = *(by = by.value_or(own.by) == own.by ? own.by : By::dual);
      if (own.status == Status::infeasible) all.status = Status::infeasible;
      if (own.status != Status::optimal) return all;
      // The labels of each conflict are optimal for some of its rows, so all of them bound the optimum.
      if (query.deadline->passed()) break;
    }
    all.bound = -(1 - kTolerance) * loss_of(*layout_, query.scores, query.argmax, labels);
    query.show(all.bound, query.incumbent.empty()
                              ? -kInfinity
                              : -loss_of(*layout_, query.scores, query.argmax, query.incumbent));
    if (query.deadline->passed()) break;
    if (pool_.separate(labels)) all.status = Status::optimal;
    if (all.status == Status::optimal || !take_new_rows() || stale_.empty()) break;
  }
  return all;
}

/// Changes the conflict's labels only if it finds their optimum.
Outcome ConflictsApart::maximise(int root, const Query& query, const Solve& solve, std::span<int> labels) {
  excerpt_.reset(*layout_);
  const int last = conflicts_[root].last_row;
  for (int r = next_rows_[last];; r = next_rows_[r]) {
    excerpt_.add_row(pool_[r]);
    if (r == last) break;
  }
  Instance& conflict = excerpt_.instance;
  conflict.room.clear();
  for (const int g : excerpt_.groups) {
    const Objective scores = layout_->of(query.scores, g);
    conflict.room.insert(conflict.room.end(), scores.begin(), scores.end());
  }
  conflict.scores = conflict.room;
  const std::span<int> found = room_for(excerpt_.groups.size(), found_);
  if (conflicts_[root].is_closure) closure_.bind(conflict.layout.groups(), excerpt_.rows);
  const Outcome outcome =
      conflicts_[root].is_closure
          ? closure_.maximise({.scores = conflict.scores, .deadline = query.deadline}, found)
          : solve(conflict, found);
  for (std::size_t g = 0; outcome.status == Status::optimal && g < found.size(); ++g)
    labels[excerpt_.groups[g]] = found[g];
  return outcome;
}

}  // namespace amortix::detail
