#include "search/bounds/linear_bound.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/parameters.h"
#include "search/bounds/cuts.h"
#include "search/bounds/parity.h"

namespace amortix::detail {
namespace {

constexpr std::int64_t kWorkPerLpSlice = 200'000;

// A node whose bound has not moved in this many slices is cycling, and is branched on as it is.
constexpr int kMostIdleSlices = 8;

constexpr double kFractional = 1e-6;

}  // namespace

LinearBound::LinearBound(const Structure& structure, Rows& cuts, std::unique_ptr<LpSolver> lp)
    : Bound{structure.layout},
      structure_{structure},
      cuts_{cuts},
      lp_{std::move(lp)},
      pseudocosts_(structure.layout.variables()) {
  lp_->add_rows(structure.rows, 0);
  for (int r = 0; r < structure.rows.size(); ++r) {
    if (structure.rows[r].is_weighted()) weighted_rows_.push_back(r);
  }
}

void LinearBound::add_rows(const Rows& rows, int first) {
  lp_->add_rows(rows, first);
  for (int r = first; r < rows.size(); ++r) found_rows_.append(rows[r]);
  bound_before_cuts_ = -kInfinity;
}

void LinearBound::start(std::span<const double> losses) {
  if (known_cuts_ < cuts_.size()) lp_->add_rows(cuts_, std::exchange(known_cuts_, cuts_.size()));
  lp_->start(losses_ = losses);
  side_ = {};
  highest_ = -kInfinity;
  cut_rounds_ = kMostCutRounds;
  bound_before_cuts_ = -kInfinity;
}

Bound::State LinearBound::raise(const Trail& trail, double cutoff) {
  const LpSolver::Result result = lp_->solve(trail, cutoff, kWorkPerLpSlice + 30 * std::ssize(excess));
  value = lp_->evaluate(trail, excess);
  work += std::exchange(lp_->work, 0);
  if (result == LpSolver::Result::abandoned) return State::abandoned;
  solved_ = result == LpSolver::Result::optimal;
  if (value >= cutoff) {
    learn(cutoff);
    return State::open;
  }
  idle_slices_ = value > highest_ ? 0 : idle_slices_ + 1;
  highest_ = std::max(highest_, value);
  if (result == LpSolver::Result::unfinished &&
      idle_slices_ < kMostIdleSlices * (1 + std::ssize(lp_->ties())))
    return State::unfinished;
  learn(value);
  if (result == LpSolver::Result::cut_off) lp_->start(losses_);  // Rounding has spoilt its proof.
  const State state = prefer_largest_shares(trail);
  return state == State::open && solved_ && add_cuts(trail) ? State::unfinished : state;
}

/// Calls `visit(variable, share)` for the ties and their keys. A key may be visited twice.
template <class Visit>
void LinearBound::each_share(const Trail& trail, const Visit& visit) const {
  for (const LpSolver::Tie& tie : lp_->ties()) {
    const int group = trail.group_of(tie.variable);
    visit(tie.variable, tie.share);
    visit(lp_->keys()[group], lp_->key_share(group));
  }
}

Bound::State LinearBound::prefer_largest_shares(const Trail& trail) {
  if (!solved_) {
    for (int g = 0; g < std::ssize(preferred); ++g)
      preferred[g] = std::ranges::min(trail.allowed(g), {}, [this](int j) { return excess[j]; });
    return State::labelled;
  }
  std::ranges::copy(lp_->keys(), preferred.begin());
  bool whole = true;
  each_share(trail, [&](int variable, double share) {
    int& own = preferred[trail.group_of(variable)];
    if (trail.is_allowed(variable) && (share > 0.5 || !trail.is_allowed(own))) own = variable;
    whole &= share < kFractional || share > 1 - kFractional;
  });
  return whole ? State::labelled : State::open;
}

std::span<const double> LinearBound::shares(const Trail& trail) {
  if (!solved_) return {};
  shares_.assign(excess.size(), 0);
  for (const int key : lp_->keys()) shares_[key] = 1;
  each_share(trail, [this](int variable, double share) { shares_[variable] = share; });
  return shares_;
}

/// Returns whether there are new cuts. They are sought at the root, for as long as they raise the bound.
/// Beside weighted rows, those from parity cost more than they gain.
bool LinearBound::add_cuts(const Trail& trail) {
  constexpr double kLeastGain = 1e-3;
  const int more = weighted_rows_.empty() ? structure_.layout.groups() / kGroupsPerMoreCut
                                          : kMoreCutsPerRow * static_cast<int>(weighted_rows_.size());
  const int room = kMostCuts + more - cuts_.size();
  if (value <= bound_before_cuts_ * (1 + kLeastGain)) cut_rounds_ = 0;
  if (room <= 0 || cut_rounds_-- <= 0) return false;
  bound_before_cuts_ = value;

  const std::span<const double> own = shares(trail);
  for (const auto& [row, side, multiplier] : lp_->active()) {
    if (std::ranges::binary_search(weighted_rows_, row))
      work += add_cut(structure_.layout, structure_.rows[row], side, own, cuts_);
  }
  if (weighted_rows_.empty()) {
    work +=
        add_parity_cuts(structure_.layout, std::array<const Rows*, 3>{&structure_.rows, &found_rows_, &cuts_},
                        own, std::min(room, kMostParityCutsOfRound), cuts_);
  }
  if (known_cuts_ == cuts_.size()) return false;
  lp_->add_rows(cuts_, std::exchange(known_cuts_, cuts_.size()));
  return true;
}

/// Ends the work on a node, and notes what its branch has gained.
void LinearBound::learn(double bound) {
  highest_ = -kInfinity;
  const Side side = std::exchange(side_, {});
  if (side.variable < 0 || side.share < kFractional) return;
  const double gain = std::max(0.0, bound - side.bound) / (side.chosen ? 1 - side.share : side.share);
  for (Pseudocost* pseudocost : {&pseudocosts_[side.variable], &mean_pseudocost_}) {
    // Old gains fade, since the scores change.
    constexpr int kMemory = 64;
    Mean& mean = pseudocost->at(side.chosen ? 1 : 0);
    if (mean.count == kMemory) mean = {mean.sum / 2, kMemory / 2};
    mean = {mean.sum + gain, mean.count + 1};
  }
}

double LinearBound::expected_gain(int variable, bool chosen, double share) const {
  const Mean& own = pseudocosts_[variable].at(chosen ? 1 : 0);
  const Mean& mean = own.count > 0 ? own : mean_pseudocost_.at(chosen ? 1 : 0);
  return (mean.count > 0 ? mean.sum / mean.count : 1) * (chosen ? 1 - share : share);
}

/// The best variable is the one whose two expected gains have the largest product (Achterberg, 2007).
std::optional<Decision> LinearBound::decide(const Trail& trail) {
  std::optional<Decision> best;
  decided_share_ = 0;
  if (!solved_) return best;
  double most = -1;
  const double least_gain = kFractional * (value > 0 ? value : 1);
  each_share(trail, [&](int variable, double share) {
    const int group = trail.group_of(variable);
    if (share < kFractional || share > 1 - kFractional || !trail.is_allowed(variable) ||
        trail.allowed(group).size() == 1)
      return;
    // The two labels of a binary variable share the pseudocosts of the second.
    if (structure_.layout.size(group) == 2 && variable == structure_.layout.variable(group, 0)) return;
    const double up = expected_gain(variable, true, share), down = expected_gain(variable, false, share);
    const double merit = (up + least_gain) * (down + least_gain);
    if (merit <= most) return;
    most = merit;
    best = {variable};
    decided_share_ = share;
  });
  work += 20 * std::ssize(lp_->ties());
  return best;
}

void LinearBound::descend(std::size_t depth, const Decision& decision) {
  lp_->save(depth);
  side_ = room_for(depth + 1, saved_sides_).back() = {decision.variable, true, decided_share_, value};
  cut_rounds_ = 0;
}

void LinearBound::take_second_side(std::size_t depth) {
  lp_->restore(depth);
  side_ = saved_sides_[depth];
  side_.chosen = false;
}

std::size_t LinearBound::bytes() const {
  return Bound::bytes() + lp_->bytes() + found_rows_.bytes() + sizeof(Pseudocost) * pseudocosts_.size() +
         sizeof(double) * shares_.size();
}

}  // namespace amortix::detail
