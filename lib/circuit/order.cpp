#include "circuit/order.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>
#include <utility>

#include "circuit/incidence.h"
#include "circuit/sifting.h"

namespace amortix::detail {
namespace {

// A grid has four corners, and a flow through it is narrow only from two of them.
constexpr int kStarts = 4;

constexpr std::int64_t kWorkPerIncidence = 40;
constexpr std::int64_t kWorkPerRanking = 3;

/// Lowers each group's distance, counted in shared rows, to that from `start`.
void measure_from(int start, const Incidence& incidence, std::vector<int>& distances) {
  std::vector<bool> crossed(incidence.links.size());
  std::vector<int> reached{start};
  distances[start] = 0;
  for (std::size_t next = 0; next < reached.size(); ++next) {
    const int distance = distances[reached[next]] + 1;
    for (const int k : incidence.links_of[reached[next]]) {
      if (crossed[k]) continue;
      crossed[k] = true;
      for (const int g : incidence.links[k].groups) {
        if (distance < distances[g]) reached.push_back(g);
        distances[g] = std::min(distances[g], distance);
      }
    }
  }
}

/// Groups that lie far from each other, and so at the rim. Where all are neighbours, there is only one.
std::vector<int> far_apart(const Incidence& incidence, std::span<const int> heaviest_first) {
  std::vector<int> starts, distances(incidence.groups(), incidence.groups());
  for (int start = heaviest_first[0];
       std::ssize(starts) < kStarts && (starts.empty() || distances[start] > 1);) {
    starts.push_back(start);
    measure_from(start, incidence, distances);
    start = std::ranges::max(heaviest_first, {}, [&](int g) { return distances[g]; });
  }
  return starts;
}

/// A sweep finishes the rows that it opened first, as suits a grid. A descent finishes those that it opened
/// last, as suits a tree.
enum class Growth { sweep, descent };

/// Grows an order from one group. The next is always a group of an open row, if there is one.
class GrowingOrder {
 public:
  GrowingOrder(const Incidence& incidence, Growth growth, Budget& budget)
      : incidence_{incidence}, growth_{growth}, budget_{budget}, groups_(incidence.groups()) {
    for (const Incidence::Link& link : incidence.links) {
      left_.push_back(static_cast<int>(link.groups.size()));
      for (const int g : link.groups) groups_[g].gain += kGainOfOpening;
    }
  }

  std::vector<int> from(int start, std::span<const int> heaviest_first) && {
    place(start);
    for (const int next : heaviest_first) {
      while (!frontier_.empty()) place(take_best());
      if (!groups_[next].met) place(next);
    }
    while (!frontier_.empty()) place(take_best());
    return std::move(order_);
  }

 private:
  static constexpr double kGainOfOpening = -1;

  struct Group {
    double gain = 0;  // It is higher the more the group helps to close rows, and the fewer it opens.
    int since = 0;  // The order had this length when the group's first row, or in a descent its last, opened.
    bool met = false;
  };

  [[nodiscard]] double gain(int k) const {
    const Incidence::Link& link = incidence_.links[k];
    return left_[k] == std::ssize(link.groups) ? kGainOfOpening : link.most_bits / left_[k];
  }

  void place(int group) {
    order_.push_back(group);
    groups_[group].met = true;
    for (const int k : incidence_.links_of[group]) {
      const double before = gain(k);
      if (--left_[k] == 0) continue;
      const double change = gain(k) - before;
      for (const int g : incidence_.links[k].groups) {
        Group& other = groups_[g];
        other.gain += change;
        if (!other.met || growth_ == Growth::descent) other.since = static_cast<int>(order_.size());
        if (!std::exchange(other.met, true)) frontier_.push_back(g);
      }
      budget_.spend(2 * std::ssize(incidence_.links[k].groups));
    }
  }

  int take_best() {
    budget_.spend(kWorkPerRanking * std::ssize(frontier_));
    const auto best = std::ranges::max_element(frontier_, {}, [this](int g) {
      const auto [gain, since, met] = groups_[g];
      // As a float, a gain has lost the digits that rounding has touched.
      return std::tuple{growth_ == Growth::descent ? since : 0, static_cast<float>(gain),
                        incidence_.weights[g], -since};
    });
    const int group = std::exchange(*best, frontier_.back());
    frontier_.pop_back();
    return group;
  }

  const Incidence& incidence_;
  Growth growth_;
  Budget& budget_;
  std::vector<Group> groups_;
  std::vector<int> left_;      // For each link, it counts the groups that are not placed yet.
  std::vector<int> frontier_;  // These groups have been met, and are not placed yet.
  std::vector<int> order_;
};

}  // namespace

double count_labellings(const Layout& layout) {
  double labellings = 1;
  for (int g = 0; g < layout.groups(); ++g) labellings *= layout.size(g);
  return labellings;
}

bool is_tiny(const Layout& layout) {
  constexpr double kMostLabellings = 1024;
  return count_labellings(layout) <= kMostLabellings;
}

std::vector<std::vector<int>> promising_orders(const Structure& structure, std::span<const int> written,
                                               Budget& budget) {
  std::vector<int> heaviest_first(structure.layout.groups());
  std::iota(heaviest_first.begin(), heaviest_first.end(), 0);
  if (is_tiny(structure.layout)) return {heaviest_first};
  budget.spend(kWorkPerIncidence * static_cast<std::int64_t>(structure.rows.nonzeros()));
  const Incidence incidence{structure};
  std::ranges::stable_sort(heaviest_first, std::greater{}, [&](int g) { return incidence.weights[g]; });
  if (incidence.links.size() < 2) return {heaviest_first};

  std::multimap<float, std::vector<int>> by_cost;
  const auto consider = [&](std::vector<int> order) {
    const auto cost = static_cast<float>(sift(order, incidence, budget));
    if (std::ranges::none_of(by_cost, [&](const auto& known) { return known.second == order; }))
      by_cost.emplace(cost, std::move(order));
  };
  const std::vector<int> starts = far_apart(incidence, heaviest_first);
  for (const int start : starts)
    consider(GrowingOrder{incidence, Growth::sweep, budget}.from(start, heaviest_first));
  if (starts.size() > 1) {
    consider(GrowingOrder{incidence, Growth::descent, budget}.from(starts[1], heaviest_first));
    if (!written.empty()) consider({written.begin(), written.end()});
  }
  std::vector<std::vector<int>> orders;
  for (auto& [cost, order] : by_cost) orders.push_back(std::move(order));
  return orders;
}

}  // namespace amortix::detail
