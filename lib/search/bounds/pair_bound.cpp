#include "search/bounds/pair_bound.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>

namespace amortix::detail {
namespace {

// The root's bound is worth some sweeps over the pairs. Below it, a branch gains more than a second sweep.
constexpr int kSweepsAtRoot = 10;

// Deeper down than this allows, a branch goes on from the messages that it finds, which are valid but poorer.
constexpr std::size_t kMostSavedPairMessages = 4'000'000;

// Messages that were made under a cutoff this many times larger would round the losses away.
constexpr double kStalePairScale = 1e3;

}  // namespace

PairBound::PairBound(const Layout& layout, const PairLosses& joint)
    : Bound{layout}, layout_{layout}, joint_{joint}, scratch_(layout.variables()), stakes_(layout.groups()) {
  std::vector<std::vector<int>> incident(layout.groups());
  std::ptrdiff_t messages = 0;
  for (const auto& [first, second, start] : joint.pairs) {
    for (const int group : {first, second}) incident[group].push_back(static_cast<int>(edges_.size()));
    const std::ptrdiff_t x = layout.variable(first, 0), y = layout.variable(second, 0);
    edges_.push_back({first, second, static_cast<std::ptrdiff_t>(start) - x * layout.size(second) - y,
                      layout.size(second), messages - x, messages + layout.size(first) - y});
    messages += layout.size(first) + layout.size(second);
  }
  messages_.resize(messages);
  for (const std::vector<int>& own : incident) {
    for (const int edge : own) edges_of_.add(edge);
    edges_of_.close();
  }
}

void PairBound::start(std::span<const double> losses) {
  losses_ = losses;
  first_cutoff_ = kInfinity;
  raises_ = 0;
}

Bound::State PairBound::raise(const Trail& trail, double cutoff) {
  if (cutoff * kStalePairScale < first_cutoff_) {
    std::ranges::fill(messages_, 0);
    first_cutoff_ = cutoff;
  }
  const double settled = gather_beliefs(trail);
  for (int sweep = raises_ == 0 ? kSweepsAtRoot : 1; sweep > 0; --sweep) {
    for (const Edge* edge : open_edges_) pass_messages(*edge, trail, 2 * cutoff);
  }
  double sum = settled, size = settled;
  for (int g = 0; g < layout_.groups(); ++g) {
    const double least = measure_from_least(trail.allowed(g), beliefs_, excess, preferred[g]);
    sum += least;
    size += std::abs(least);
  }
  work += 4 * layout_.variables();
  const double terms = static_cast<double>(edges_.size()) + layout_.groups() + 4;
  value =
      sum == kInfinity ? sum : sum - std::numeric_limits<double>::epsilon() * (4 * magnitude_ + terms * size);
  if (value >= cutoff) return State::open;

  // Local moves are tried ever more rarely, as they find less and less.
  constexpr int kRaisesBetweenMoves = 32;
  if (++raises_ > kRaisesBetweenMoves && raises_ % kRaisesBetweenMoves != 0) return State::open;
  improve_preferred(trail);
  return State::labelled;
}

/// A pair with a fixed group hands all its losses to the other. Returns the loss of the pairs that are all
/// fixed.
double PairBound::gather_beliefs(const Trail& trail) {
  beliefs_.assign(losses_.begin(), losses_.end());
  open_edges_.clear();
  double settled = joint_.constant, handed = 0;
  for (const Edge& edge : edges_) {
    const auto xs = trail.allowed(edge.first), ys = trail.allowed(edge.second);
    if (xs.size() > 1 && ys.size() > 1) {
      open_edges_.push_back(&edge);
      for (const auto& [own, start] : {std::pair{xs, edge.to_first}, std::pair{ys, edge.to_second}}) {
        for (const int j : own) {
          beliefs_[j] += messages_[start + j];
          handed += std::abs(messages_[start + j]);
        }
      }
    } else if (xs.size() > 1) {
      for (const int x : xs) beliefs_[x] += joint_.entries[edge.entry(x, ys[0])];
    } else if (ys.size() > 1) {
      for (const int y : ys) beliefs_[y] += joint_.entries[edge.entry(xs[0], y)];
    } else {
      settled += joint_.entries[edge.entry(xs[0], ys[0])];
    }
  }
  magnitude_ = handed * layout_.groups();
  work += 10 * std::ssize(edges_);
  return settled;
}

/// Takes the pair's messages back, and shares out the table and both groups' beliefs anew.
void PairBound::pass_messages(const Edge& edge, const Trail& trail, double ceiling) {
  const auto xs = trail.allowed(edge.first), ys = trail.allowed(edge.second);
  const double* entries = joint_.entries.data();
  double* const own = scratch_.data();  // It gets the beliefs without this pair.
  double* const beliefs = beliefs_.data();
  for (const int x : xs) own[x] = std::min(beliefs[x] - messages_[edge.to_first + x], ceiling);
  for (const int y : ys) {
    own[y] = std::min(beliefs[y] - messages_[edge.to_second + y], ceiling);
    beliefs[y] = ceiling;
  }
  for (const int x : xs) {
    double least = ceiling;
    for (const int y : ys) least = std::min(least, entries[edge.entry(x, y)] + own[y]);
    const double kept = own[x] - (own[x] + least) / 2;
    for (const int y : ys) beliefs[y] = std::min(beliefs[y], entries[edge.entry(x, y)] + kept);
  }
  double magnitude = 0;
  for (const int y : ys) {
    messages_[edge.to_second + y] = beliefs[y];
    magnitude += std::abs(own[y]) + std::abs(beliefs[y]);
    beliefs[y] += own[y];
  }
  for (const int x : xs) {
    double least = ceiling;
    for (const int y : ys) least = std::min(least, entries[edge.entry(x, y)] - messages_[edge.to_second + y]);
    beliefs[x] = own[x] + (messages_[edge.to_first + x] = least);
    magnitude += std::abs(own[x]) + std::abs(least);
  }
  magnitude_ += magnitude;
  work += 30 + 4 * std::ssize(xs) * std::ssize(ys);
}

/// Gives one group after another its best label beside the others' (iterated conditional modes).
void PairBound::improve_preferred(const Trail& trail) {
  constexpr int kMostRounds = 5;
  for (int round = 0, moved = 1; round < kMostRounds && std::exchange(moved, 0) > 0; ++round) {
    for (int g = 0; g < layout_.groups(); ++g) {
      const auto allowed = trail.allowed(g);
      if (allowed.size() == 1) continue;
      for (const int j : allowed) scratch_[j] = losses_[j];
      for (const int e : edges_of_[g]) {
        const Edge& edge = edges_[e];
        for (const int j : allowed)
          scratch_[j] += joint_.entries[edge.first == g ? edge.entry(j, preferred[edge.second])
                                                        : edge.entry(preferred[edge.first], j)];
      }
      const int best = std::ranges::min(allowed, {}, [this](int j) { return scratch_[j]; });
      if (scratch_[best] < scratch_[preferred[g]]) {
        preferred[g] = best;
        ++moved;
      }
      work += 2 * std::ssize(allowed) * std::ssize(edges_of_[g]);
    }
  }
}

/// The best group is the one whose labels differ most, by their beliefs and by what its open pairs still
/// hide.
std::optional<Decision> PairBound::decide(const Trail& trail) {
  std::ranges::fill(stakes_, 0);
  for (const Edge* edge : open_edges_) {
    const auto xs = trail.allowed(edge->first), ys = trail.allowed(edge->second);
    double hidden = 0;
    for (const int x : xs) {
      for (const int y : ys) {
        const double handed = messages_[edge->to_first + x] + messages_[edge->to_second + y];
        hidden += std::min(joint_.entries[edge->entry(x, y)] - handed, first_cutoff_);
      }
    }
    for (const int group : {edge->first, edge->second})
      stakes_[group] += hidden / static_cast<double>(xs.size() * ys.size());
    work += 15 + 2 * std::ssize(xs) * std::ssize(ys);
  }
  std::optional<Decision> best;
  double most = -kInfinity;
  for (int g = 0; g < layout_.groups(); ++g) {
    const auto allowed = trail.allowed(g);
    for (const int j : allowed) stakes_[g] += excess[j];
    const double merit = stakes_[g] / static_cast<double>(allowed.size());
    if (allowed.size() == 1 || merit <= most) continue;
    most = merit;
    best = {std::ranges::min(allowed, {}, [this](int j) { return excess[j]; })};
  }
  return best;
}

void PairBound::descend(std::size_t depth, const Decision& /*decision*/) {
  if ((depth + 1) * messages_.size() > kMostSavedPairMessages) return;
  saved_.resize(std::max(saved_.size(), depth + 1));
  saved_[depth] = std::tie(messages_, first_cutoff_);
  work += std::ssize(messages_) / 4;
}

void PairBound::take_second_side(std::size_t depth) {
  if (depth < saved_.size()) std::tie(messages_, first_cutoff_) = saved_[depth];
}

double PairBound::joint_loss(Labels labels) {
  double loss = joint_.constant;
  for (const auto& [first, second, start] : joint_.pairs)
    loss += joint_.entries[start + labels[first] * layout_.size(second) + labels[second]];
  work += 2 * std::ssize(edges_);
  return loss;
}

std::size_t PairBound::bytes() const {
  return Bound::bytes() + edges_of_.bytes() + (sizeof(Edge) + sizeof(void*)) * edges_.size() +
         sizeof(double) * ((1 + saved_.size()) * messages_.size() + 2 * scratch_.size() + stakes_.size());
}

}  // namespace amortix::detail
