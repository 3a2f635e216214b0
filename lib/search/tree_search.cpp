#include "search/tree_search.h"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/meter.h"
#include "model/argmax.h"
#include "model/row_pool.h"
#include "model/unit.h"
#include "search/debug_solution.h"

namespace amortix::detail {
namespace {

constexpr std::int64_t kWorkPerVisit = 30;
constexpr std::int64_t kWorkPerSeparatedGroup = 30;

}  // namespace

TreeSearch::TreeSearch(const Structure& structure, std::unique_ptr<Bound> bound, bool deepens)
    : structure_{structure},
      bound_{std::move(bound)},
      domains_{structure.layout, structure.rows},
      deepens_{deepens},
      rows_can_hold_{domains_.propagate()},
      root_{domains_.mark()},
      candidate_(structure.layout.groups()) {}

Outcome TreeSearch::maximise(const Query& query, std::span<int> labels) {
  const Layout& layout = structure_.layout;
  if (!query.resumes) {
    own_losses_.resize(layout.variables());
    if (!write_losses(layout, query.scores, own_losses_)) return {Status::infeasible, By::dual};
    start(own_losses_);
  }
  const double given = query.incumbent.empty() ? kInfinity : total_score(layout, losses_, query.incumbent);
  return with_incumbent(minimise(query, given, labels), query.incumbent, given, labels);
}

void TreeSearch::start(std::span<const double> losses, double most_joint_loss) {
  assert(std::ssize(losses) == structure_.layout.variables());
  losses_ = losses;
  unit_ = most_joint_loss == 0 ? unit_of(losses, std::identity{}) : 0;
  best_.clear();
  own_loss_ = best_loss_ = kInfinity;
  double worst = most_joint_loss;
  for (int g = 0; g < structure_.layout.groups(); ++g) {
    double own = 0;
    for (const double loss : structure_.layout.of(losses, g))
      own = std::max(own, loss < kInfinity ? loss : 0);
    worst += own;
  }
  cutoff_ = worst > 0 ? 2 * worst : 1;
  branched_ = false;
  work_ = 8 * std::ssize(losses);
  band_ = {};
  forks_.clear();
  node_bound_ = 0;
  open_ = rows_can_hold_;
  if (!open_) return;
  domains_.undo(root_);
  for (int j = 0; j < std::ssize(losses_); ++j) {
    if (losses_[j] == kInfinity) domains_.strike(j);
  }
  bound_->start(losses_);
}

Outcome TreeSearch::minimise(const Query& query, double loss, std::span<int> labels) {
  resolution_ = query.resolution;
  if (loss < best_loss_) set_best_loss(loss);
  Verdict verdict = Verdict::undecided;
  Meter meter{*query.deadline, query.work, 0};
  const auto show = [&] { query.show(-least_open_loss(), -best_loss_); };
  while (open_ && verdict != Verdict::abandoned && !meter.is_spent(work_, show)) {
    verdict = visit(query);
    // A search for rows that is cut short calls a labelling infeasible.
    if (!structure_.class_key.empty() && query.deadline->passed()) break;
    if (verdict == Verdict::closed) open_ = backtrack();
    work_ += kWorkPerVisit + domains_.take_work() + std::exchange(bound_->work, 0);
  }

  const bool found = own_loss_ < loss;
  if (found) std::ranges::copy(best_, labels.begin());
  const double least = open_ ? least_open_loss() : best_loss_;
  return {.status = open_ ? (found ? Status::bounded : Status::unknown)
                          : (found ? Status::optimal : Status::infeasible),
          .by = branched_ ? By::branching : By::dual,
          .gap = found ? own_loss_ - least : 0,
          .bound = -least,
          .paused = open_ && verdict != Verdict::abandoned,
          .work = std::exchange(work_, 0)};
}

/// Works on the present node. If that leads to a branch, the first side becomes the present node.
TreeSearch::Verdict TreeSearch::visit(const Query& query) {
  const auto has_label = [this](int group, int label) {
    return domains_.is_allowed(structure_.layout.variable(group, label));
  };
  const DebugSolution debug{structure_.layout, query, has_label};
  const auto propagate = [&](double cutoff, std::string_view step) {
    const bool can_hold = domains_.propagate();
    debug.expect_allowed([&](int group, int label) { return can_hold && has_label(group, label); }, cutoff,
                         step);
    return can_hold;
  };
  if (node_bound_ >= cutoff() || !propagate(kInfinity, "propagation")) return Verdict::closed;
  const Bound::State state = bound_->raise(domains_, cutoff());
  if (state == Bound::State::abandoned) return Verdict::abandoned;
  debug.expect_loss_from(bound_->value, "the bound of a node");
  node_bound_ = std::max(node_bound_, bound_->value);
  if (node_bound_ >= cutoff()) return Verdict::closed;
  if (state == Bound::State::unfinished || find_rows(query)) return Verdict::undecided;
  if (state == Bound::State::labelled) try_preferred(query);
  if (node_bound_ >= cutoff()) return Verdict::closed;

  if (deepens_ && forks_.empty() && band_.width < kInfinity) open_band();
  ++band_.nodes;
  const bool struck = strike_by_excess();
  if (!propagate(cutoff(), "a strike by excess")) return Verdict::closed;
  const auto is_allowed = [this](int variable) { return domains_.is_allowed(variable); };
  if (struck && !std::ranges::all_of(bound_->preferred, is_allowed)) return Verdict::undecided;

  std::optional<Decision> decision = bound_->decide(domains_);
  for (int g = 0; !decision && g < structure_.layout.groups(); ++g) {
    if (domains_.allowed(g).size() > 1) decision = {bound_->preferred[g]};
  }
  if (!decision) {
    try_preferred(query);
    return Verdict::closed;
  }
  assert(domains_.is_allowed(decision->variable) &&
         domains_.allowed(domains_.group_of(decision->variable)).size() > 1);
  fork(*decision, node_bound_);
  domains_.choose(decision->variable);
  branched_ = true;
  return Verdict::undecided;
}

/// Splits the root by the loss. The band widens fast while it costs little more than the one before.
void TreeSearch::open_band() {
  constexpr double kFirstShareOfGap = 0.7, kFirstShareOfBound = 1e-3;
  constexpr double kFastGrowth = 1.7, kSlowGrowth = 1.25;
  constexpr std::int64_t kFewNodes = 20;
  if (band_.width == 0) {
    band_.root_bound = node_bound_;
    band_.width =
        std::max(kFirstShareOfGap * usual_gap_,
                 kFirstShareOfBound * (node_bound_ > 0 ? node_bound_ : cutoff_ * kFirstShareOfBound));
    band_.width = std::min(band_.width, (cutoff_ - node_bound_) / 2);
  } else {
    band_.width *= band_.nodes < 2 * band_.nodes_before + kFewNodes ? kFastGrowth : kSlowGrowth;
  }
  band_.nodes_before = std::exchange(band_.nodes, 0);
  const double end = std::max(band_.root_bound + band_.width, node_bound_ + unit_);
  if (end <= node_bound_ || end >= cutoff_) {
    band_.width = kInfinity;
    return;
  }
  band_.end = end;
  band_.width = end - band_.root_bound;
  fork({}, end);
}

/// `bound` is that of the decision's second side.
void TreeSearch::fork(const Decision& decision, double bound) {
  bound_->descend(forks_.size(), decision);
  forks_.push_back({decision, domains_.mark(), bound});
}

/// Returns whether any label was struck out.
bool TreeSearch::strike_by_excess() {
  constexpr double kRoundingOfExcess = 1e-12;
  const double room = (cutoff() - bound_->value) * (1 + kRoundingOfExcess);
  bool struck = false;
  for (int g = 0; g < structure_.layout.groups(); ++g) {
    const auto allowed = domains_.allowed(g);
    work_ += 2 * std::ssize(allowed);
    for (auto i = allowed.size(); allowed.size() > 1 && i-- > 0;) {
      if (bound_->excess[allowed[i]] < room) continue;
      domains_.strike(allowed[i]);
      struck = true;
    }
  }
  return struck;
}

/// Makes the preferred labels the candidate, and returns their own losses.
double TreeSearch::take_preferred() {
  double loss = 0;
  for (int g = 0; const int variable : bound_->preferred) {
    loss += losses_[variable];
    candidate_[g] = variable - structure_.layout.variable(g, 0);
    ++g;
  }
  return loss;
}

/// Gives the bound the rows of the class key that the preferred labels violate. Returns whether any was new.
bool TreeSearch::find_rows(const Query& query) {
  if (structure_.class_key.empty()) return false;
  take_preferred();
  assert(query.pool != nullptr);
  RowPool& pool = *query.pool;
  const bool feasible = pool.separate(candidate_);
  work_ += pool.take_work() + kWorkPerSeparatedGroup * std::ssize(candidate_) +
           static_cast<std::int64_t>(pool.rows().nonzeros());
  if (feasible) return false;
  Rows found;
  for (int r = 0; r < pool.size(); ++r) {
    const Row row = pool[r];
    if (!row.holds(candidate_) && found_rows_.insert(row.hash()).second) found.append(row);
  }
  if (found.size() > 0) bound_->add_rows(found, 0);
  return found.size() > 0;
}

void TreeSearch::try_preferred(const Query& query) {
  double loss = take_preferred();
  loss += bound_->joint_loss(candidate_);
  if (loss >= best_loss_ || (!query.excluded.empty() && std::ranges::equal(candidate_, query.excluded)))
    return;
  work_ += static_cast<std::int64_t>(structure_.rows.nonzeros());
  if (!structure_.allows(candidate_) || (!structure_.class_key.empty() && !query.pool->separate(candidate_)))
    return;
  best_ = candidate_;
  set_best_loss(own_loss_ = loss);
}

/// A loss that comes from outside need not be a multiple of the unit.
void TreeSearch::set_best_loss(double loss) {
  constexpr double kShareOfUnit = 0.001;
  best_loss_ = loss;
  cutoff_ = loss - std::min(kTolerance * loss, resolution_);
  if (unit_ > 0 && loss < kLargestWholeLoss)
    cutoff_ = std::min(cutoff_, unit_ * (std::ceil(loss / unit_) - 1 + kShareOfUnit));
}

/// Moves to the next node that could hold a better answer. Returns false if there is none.
bool TreeSearch::backtrack() {
  for (; !forks_.empty(); forks_.pop_back()) {
    const auto [decision, mark, bound] = forks_.back();
    if (decision.variable < 0) band_.end = kInfinity;
    if (bound >= cutoff()) continue;
    forks_.pop_back();
    domains_.undo(mark);
    bound_->turn(forks_.size());
    if (decision.variable >= 0) domains_.strike(decision.variable);
    node_bound_ = bound;
    return true;
  }
  constexpr double kWeightOfLatest = 0.125;
  if (band_.width > 0 && best_loss_ < kInfinity)
    usual_gap_ += kWeightOfLatest * (std::max(0.0, best_loss_ - band_.root_bound) - usual_gap_);
  return false;
}

double TreeSearch::least_open_loss() const {
  double least = std::min(node_bound_, best_loss_);
  for (const Fork& fork : forks_) least = std::min(least, fork.bound);
  return least;
}

std::size_t TreeSearch::bytes() const {
  return domains_.bytes() + bound_->bytes() + sizeof(double) * own_losses_.size() +
         sizeof(Fork) * forks_.capacity() + 4 * sizeof(std::uint64_t) * found_rows_.size();
}

}  // namespace amortix::detail
