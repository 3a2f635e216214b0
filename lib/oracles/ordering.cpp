#include "oracles/ordering.h"

#include <algorithm>
#include <numeric>
#include <random>
#include <tuple>

#include "base/lists.h"

namespace amortix::detail {
namespace {

constexpr std::size_t kMostPassesOfDescent = 20;
constexpr int kThrownItems = 4;
// All descents together make about this many passes, or fewer if they would look at too many preferences.
constexpr std::size_t kMostOrderingPasses = 200, kMostPreferencesSeen = 2'000'000;

class Orderer {
 public:
  Orderer(int items, std::span<const Preference> preferences) : places(items) {
    neighbours_.assign(items, [&](const auto& put) {
      for (const auto [first, second, gain] : preferences) {
        put(first, {second, -gain});
        put(second, {first, gain});
      }
    });
    for (const auto [first, second, gain] : preferences) {
      places[first] -= gain;
      places[second] += gain;
    }
  }

  /// Returns how many passes it has made.
  std::size_t descend(std::size_t most) {
    std::size_t passes = 0;
    for (bool has_moved = true; has_moved && passes < std::min(most, kMostPassesOfDescent); ++passes) {
      renumber();
      has_moved = false;
      for (int item = 0; item < neighbours_.size(); ++item) has_moved |= move(item);
    }
    return passes;
  }

  std::vector<double> places;

 private:
  void renumber() {
    std::vector<int> order(places.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [this](int item) { return std::pair{places[item], item}; });
    for (double place = 0; const int item : order) places[item] = place++;
  }

  bool move(int item) {
    passed_.clear();
    for (const auto& [other, gain] : neighbours_[item]) passed_.emplace_back(places[other], gain);
    std::ranges::sort(passed_);
    double sum = 0, present = 0, best = 0, place = passed_.empty() ? 0 : passed_[0].first - 1;
    for (auto own = passed_.begin(); own != passed_.end(); ++own) {
      sum += own->second;
      const double next = own + 1 != passed_.end() ? own[1].first : own->first + 2;
      if (own->first < places[item]) present = sum;
      if (next > own->first && sum > best) std::tie(best, place) = std::pair{sum, (own->first + next) / 2};
    }
    if (best > present) places[item] = place;
    return best > present;
  }

  Lists<std::pair<int, double>> neighbours_;  // Each has what the item gains by coming after that neighbour.
  std::vector<std::pair<double, double>> passed_;
};

}  // namespace

std::vector<double> good_order(int items, std::span<const Preference> preferences) {
  Orderer orderer{items, preferences};
  std::minstd_rand random;  // NOLINT(cert-msc51-cpp): runs are to repeat.
  std::vector<double> best;
  double best_gain = -1;
  const std::size_t most =
      std::min({kMostOrderingPasses, preferences.size(), kMostPreferencesSeen / (1 + preferences.size())});
  for (std::size_t passes = 0;;) {
    passes += orderer.descend(std::max<std::size_t>(most, 1));
    double gain = 0;
    for (const Preference& own : preferences)
      gain += orderer.places[own.first] < orderer.places[own.second] ? own.gain : 0;
    if (gain >= best_gain) std::tie(best, best_gain) = std::pair{orderer.places, gain};
    if (passes >= most) return best;
    orderer.places = best;
    for (int thrown = 0; thrown < kThrownItems; ++thrown)
      orderer.places[random() % items] = static_cast<double>(random() % items) + 0.5;
  }
}

}  // namespace amortix::detail
