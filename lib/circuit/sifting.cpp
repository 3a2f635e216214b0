#include "circuit/sifting.h"

#include <algorithm>
#include <numeric>

namespace amortix::detail {
namespace {

// More rounds, or moves over more layers, cost more than the nodes that they save.
constexpr int kSiftingRounds = 2;
constexpr int kLongestMove = 32;

constexpr std::int64_t kWorkPerMove = 8;

/// A cut's width is about 2 to the power of its bits. But the bits are overestimated wherever rows restrict
/// each other, and a lower power keeps one such cut from deciding everything.
double cost_of_cut(double bits) { return bits * bits * bits; }

class Sifting {
 public:
  Sifting(std::vector<int>& order, const Incidence& incidence, Budget& budget)
      : order_{order},
        incidence_{incidence},
        budget_{budget},
        layer_of_(order.size()),
        above_(incidence.links.size()),
        cuts_(order.size() + 1),
        moved_cuts_(cuts_.size()) {
    for (int layer = 0; const int g : order) {
      layer_of_[g] = layer++;
      cuts_[layer] = cuts_[layer - 1];
      for (const int k : incidence.links_of[g]) cuts_[layer] += incidence.links[k].next_bits(above_[k]++);
    }
    std::ranges::fill(above_, kUnrelated);
  }

  /// Returns whether the group moved.
  bool move_to_best_layer(int group) {
    const int from = layer_of_[group];
    Move best{from, -kLeastGain};
    try_moves(group, -1, best);
    try_moves(group, 1, best);
    for (int at = from; at != best.to; at = layer_of_[group]) {
      const int next = at + (best.to > from ? 1 : -1);
      cuts_[std::max(at, next)] = moved_cuts_[std::max(at, next)];
      std::swap(layer_of_[group], layer_of_[order_[next]]);
      std::swap(order_[at], order_[next]);
    }
    return best.to != from;
  }

  [[nodiscard]] double cost() const {
    return std::transform_reduce(cuts_.begin(), cuts_.end(), 0.0, std::plus{}, cost_of_cut);
  }

 private:
  static constexpr int kUnrelated = -1;
  static constexpr double kLeastGain = 1e-3;  // A smaller gain may be rounding.

  struct Move {
    int to;
    double change;
  };

  /// Lets the group pass one layer after another, up for a step of −1 and down for 1.
  void try_moves(int group, int step, Move& best) {
    const int from = layer_of_[group];
    double own_bits = 0;  // This is what the group adds to a cut beside it by being above rather than below.
    for (const int k : incidence_.links_of[group]) {
      const Incidence::Link& link = incidence_.links[k];
      above_[k] =
          static_cast<int>(std::ranges::count_if(link.groups, [&](int g) { return layer_of_[g] < from; }));
      own_bits += link.next_bits(above_[k]);
      budget_.spend(std::ssize(link.groups));
    }
    const int last = std::clamp<int>(from + step * kLongestMove, 0, incidence_.groups() - 1);
    double change = 0;
    for (int to = from + step; to != last + step; to += step) {
      for (const int k : incidence_.links_of[order_[to]]) {
        if (above_[k] == kUnrelated) continue;
        own_bits -= incidence_.links[k].next_bits(above_[k]);
        own_bits += incidence_.links[k].next_bits(above_[k] += step);
      }
      const int cut = step > 0 ? to : to + 1;
      moved_cuts_[cut] = cuts_[cut + step] - step * own_bits;
      change += cost_of_cut(moved_cuts_[cut]) - cost_of_cut(cuts_[cut]);
      if (change < best.change) best = {to, change};
      budget_.spend(kWorkPerMove + 2 * std::ssize(incidence_.links_of[order_[to]]));
    }
    for (const int k : incidence_.links_of[group]) above_[k] = kUnrelated;
  }

  std::vector<int>& order_;
  const Incidence& incidence_;
  Budget& budget_;
  std::vector<int> layer_of_;
  std::vector<int> above_;          // For each link of the moving group, it counts the groups above that one.
  std::vector<double> cuts_;        // cuts_[i] has the bits of the cut above layer i.
  std::vector<double> moved_cuts_;  // It has those bits once the moving group has passed that cut.
};

}  // namespace

double sift(std::vector<int>& order, const Incidence& incidence, Budget& budget) {
  Sifting sifting{order, incidence, budget};
  for (int round = 0, moves = 1; round < kSiftingRounds && moves > 0; ++round) {
    moves = 0;
    for (const int group : std::vector<int>{order}) moves += sifting.move_to_best_layer(group) ? 1 : 0;
  }
  return sifting.cost();
}

}  // namespace amortix::detail
