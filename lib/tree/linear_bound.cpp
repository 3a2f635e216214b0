#include "tree/linear_bound.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "tree/cuts.h"

namespace amortix::detail {
namespace {

constexpr std::int64_t kWorkPerSlice = 200'000;

// Beyond these, the dense inverse and its copies cost more than GLPK's sparse factors.
constexpr std::size_t kLargestKernel = 400;
constexpr std::size_t kMostSavedBytes = std::size_t{64} << 20U;

// A node whose bound has not moved in this many slices is cycling, and is branched on as it is.
constexpr int kMostIdleSlices = 8;

constexpr double kFractional = 1e-6;

// More cuts than these make every pivot slower than they make the tree smaller.
constexpr int kMostCutRounds = 20;
constexpr int kMostCuts = 30;
constexpr int kMoreCutsPerRow = 3;

}  // namespace

LinearBound::LinearBound(const Structure& structure, Rows& cuts)
    : Bound{structure.layout},
      structure_{structure},
      cuts_{cuts},
      simplex_{structure.layout},
      pseudocosts_(structure.layout.variables()) {
  simplex_.add_rows(structure.rows, 0);
  for (int r = 0; r < structure.rows.size(); ++r) {
    if (structure.rows[r].is_weighted()) weighted_rows_.push_back(r);
  }
}

void LinearBound::start(std::span<const double> losses) {
  if (known_cuts_ < cuts_.size()) simplex_.add_rows(cuts_, std::exchange(known_cuts_, cuts_.size()));
  simplex_.start(losses_ = losses);
  side_ = {};
  highest_ = -kInfinity;
  cut_rounds_ = kMostCutRounds;
  bound_before_cuts_ = -kInfinity;
}

Bound::State LinearBound::raise(const Propagation& domains, double cutoff) {
  const Simplex::Result result = simplex_.solve(domains, cutoff, kWorkPerSlice + 30 * std::ssize(excess));
  value = simplex_.evaluate(domains, excess);
  work += std::exchange(simplex_.work, 0);
  if (simplex_.ties().size() > kLargestKernel || saved_bytes_ > kMostSavedBytes) {
    saved_ = std::vector<Saved>{};
    saved_bytes_ = 0;
    return State::abandoned;
  }
  solved_ = result == Simplex::Result::optimal;
  if (value >= cutoff) {
    learn(cutoff);
    return State::open;
  }
  idle_slices_ = value > highest_ ? 0 : idle_slices_ + 1;
  highest_ = std::max(highest_, value);
  if (result == Simplex::Result::unfinished &&
      idle_slices_ < kMostIdleSlices * (1 + std::ssize(simplex_.ties())))
    return State::unfinished;
  learn(value);
  if (result == Simplex::Result::cut_off) simplex_.start(losses_);  // Rounding has spoilt its proof.
  const State state = prefer_largest_shares(domains);
  return state == State::open && solved_ && add_cuts(domains) ? State::unfinished : state;
}

/// Calls `visit(variable, share)` for the ties and their keys. A key may be visited twice.
template <class Visit>
void LinearBound::each_share(const Propagation& domains, const Visit& visit) const {
  for (const Simplex::Tie& tie : simplex_.ties()) {
    const int group = domains.group_of(tie.variable);
    visit(tie.variable, tie.share);
    visit(simplex_.keys()[group], simplex_.key_share(group));
  }
}

Bound::State LinearBound::prefer_largest_shares(const Propagation& domains) {
  if (!solved_) {
    for (int g = 0; g < std::ssize(preferred); ++g)
      preferred[g] = std::ranges::min(domains.allowed(g), {}, [this](int j) { return excess[j]; });
    return State::labelled;
  }
  std::ranges::copy(simplex_.keys(), preferred.begin());
  bool whole = true;
  each_share(domains, [&](int variable, double share) {
    int& own = preferred[domains.group_of(variable)];
    if (domains.is_allowed(variable) && (share > 0.5 || !domains.is_allowed(own))) own = variable;
    whole &= share < kFractional || share > 1 - kFractional;
  });
  return whole ? State::labelled : State::open;
}

/// Returns whether there are new cuts. They are sought at the root, for as long as they raise the bound.
bool LinearBound::add_cuts(const Propagation& domains) {
  constexpr double kLeastGain = 1e-3;
  const int most = kMostCuts + kMoreCutsPerRow * static_cast<int>(weighted_rows_.size());
  if (value <= bound_before_cuts_ * (1 + kLeastGain)) cut_rounds_ = 0;
  if (weighted_rows_.empty() || cuts_.size() >= most || cut_rounds_-- <= 0) return false;
  bound_before_cuts_ = value;
  shares_.assign(excess.size(), 0);
  for (const int key : simplex_.keys()) shares_[key] = 1;
  each_share(domains, [this](int variable, double share) { shares_[variable] = share; });
  for (const auto& [row, side, multiplier] : simplex_.active()) {
    if (std::ranges::binary_search(weighted_rows_, row))
      work += add_cut(structure_.layout, structure_.rows[row], side, shares_, cuts_);
  }
  if (known_cuts_ == cuts_.size()) return false;
  simplex_.add_rows(cuts_, std::exchange(known_cuts_, cuts_.size()));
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
std::optional<Decision> LinearBound::decide(const Propagation& domains) {
  std::optional<Decision> best;
  decided_share_ = 0;
  if (!solved_) return best;
  double most = -1;
  const double least_gain = kFractional * (value > 0 ? value : 1);
  each_share(domains, [&](int variable, double share) {
    const int group = domains.group_of(variable);
    if (share < kFractional || share > 1 - kFractional || !domains.is_allowed(variable) ||
        domains.allowed(group).size() == 1)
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
  work += 20 * std::ssize(simplex_.ties());
  return best;
}

void LinearBound::descend(std::size_t depth, const Decision& decision) {
  if (saved_.size() <= depth) saved_.resize(depth + 1);
  Saved& saved = saved_[depth];
  saved_bytes_ -= saved.basis.inverse.capacity() * sizeof(double);
  simplex_.save(saved.basis);
  saved_bytes_ += saved.basis.inverse.capacity() * sizeof(double);
  side_ = saved.side = {decision.variable, true, decided_share_, value};
  cut_rounds_ = 0;
}

void LinearBound::turn(std::size_t depth) {
  simplex_.restore(saved_[depth].basis);
  side_ = saved_[depth].side;
  side_.chosen = false;
}

std::size_t LinearBound::bytes() const {
  return Bound::bytes() + simplex_.bytes() + saved_bytes_ + sizeof(Pseudocost) * pseudocosts_.size() +
         sizeof(double) * shares_.size();
}

}  // namespace amortix::detail
