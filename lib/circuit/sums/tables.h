// Variable elimination (Dechter, 1999). Each row is a *table* with an entry for every choice of its groups'
// labels. A *step* sums one group out of all the tables that have it, which leaves one table over that
// group's neighbours. That suits a part which is narrow, however many labellings it has: ten entities with
// all their pairs need a million entries. search/buckets.h eliminates only as far as a search can use it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "base/deadline.h"
#include "circuit/sums/weight.h"
#include "model/structure.h"

namespace amortix::detail::sum {

class Tables {
 public:
  /// The structure's rows must connect all its groups. There is no plan if a pass would take more than
  /// `most_work`, or too much memory, or if the deadline passes first.
  [[nodiscard]] static std::optional<Tables> plan(const Structure& structure, std::int64_t most_work,
                                                  const Deadline& deadline);

  [[nodiscard]] std::int64_t work() const { return work_; }
  [[nodiscard]] std::size_t bytes() const;

  /// Sets `inside` to the entries of all tables. The last step leaves one entry, which is the total.
  template <class Weight>
  Weight total(Pass<Weight>& pass) const {
    pass.inside.assign(entries_, Weight{});
    std::ranges::transform(holds_, pass.inside.begin(),
                           [](char holds) { return Weight{holds != 0 ? 1.0 : 0.0}; });
    std::vector<int> room;
    for (const Step& step : steps_) {
      each_entry(step, room, [&](int entry, const int* places) {
        Weight sum{};
        for (int label = 0; label < step.labels; ++label) sum += product(step, places, label, pass);
        pass.inside[entry] = sum;
      });
    }
    return pass.inside.back();
  }

  /// Follows `total`. It sets `outside` to the weight of the labellings that agree with each entry.
  template <class Weight>
  void share(Pass<Weight>& pass) const {
    pass.outside.assign(entries_, Weight{});
    pass.outside.back() = pass.inside.back();
    std::vector<int> room;
    for (auto step = steps_.rbegin(); step != steps_.rend(); ++step) {
      each_entry(*step, room, [&](int entry, const int* places) {
        if (pass.outside[entry] == Weight{}) return;
        const Weight rest = pass.outside[entry] / pass.inside[entry];
        for (int label = 0; label < step->labels; ++label) {
          const Weight weight = rest * product(*step, places, label, pass);
          pass.shares[step->weights + label] += weight;
          for (std::size_t i = step->rows; i < step->inputs.size(); ++i)
            pass.outside[places[i] + label * step->inputs[i].stride] += weight;
        }
      });
    }
  }

  template <class Weight>
  Weight total_after_change(std::span<const int> /*groups*/, Pass<Weight>& pass) const {
    Pass<Weight> other{pass.weights, {}, {}, {}};
    return total(other);
  }

  /// Follows `total`, and picks a labelling with the probability of its weight.
  template <class Weight>
  void draw(const Pass<Weight>& pass, Random& random, std::span<int> labels) const {
    std::vector<int> places;
    for (auto step = steps_.rbegin(); step != steps_.rend(); ++step) {
      const int entry = locate(*step, labels, places);
      Sampler sampler{random};
      for (int label = 0; label < step->labels; ++label) {
        if (sampler.takes(
                static_cast<double>(product(*step, places.data(), label, pass) / pass.inside[entry])))
          labels[step->group] = label;
      }
    }
  }

 private:
  class Planner;

  /// A table that a step uses up. `stride` is the distance between its entries for two labels of the step's
  /// group.
  struct Input {
    int start;
    int stride;
  };
  struct Neighbour {
    int group;
    int labels;
    std::vector<int> strides;  // It has this group's stride in each input.
  };
  struct Step {
    int group;
    int labels;
    int weights;
    int start = 0;  // The table that it writes starts here. Its last neighbour's label varies fastest.
    std::vector<Input> inputs = {};
    std::size_t rows = 0;  // This many of the inputs, which come first, are the tables of rows.
    std::vector<Neighbour> neighbours = {};
  };

  /// Returns the step's entry for these labels, and sets the place of its first label in each input.
  static int locate(const Step& step, Labels labels, std::vector<int>& places);

  /// Calls `visit(entry, places)` for each entry that the step writes.
  template <class Visit>
  static void each_entry(const Step& step, std::vector<int>& room, const Visit& visit) {
    const std::size_t inputs = step.inputs.size();
    room.assign(inputs + step.neighbours.size(), 0);
    int *const places = room.data(), *const labels = places + inputs;
    std::ranges::transform(step.inputs, places, &Input::start);
    for (int entry = step.start;; ++entry) {
      visit(entry, places);
      // The neighbours' labels count up, as an odometer does.
      auto k = std::ssize(step.neighbours) - 1;
      for (; k >= 0; --k) {
        const Neighbour& own = step.neighbours[k];
        const int change = labels[k] + 1 < own.labels ? 1 : -labels[k];
        labels[k] += change;
        for (std::size_t i = 0; i < inputs; ++i) places[i] += change * own.strides[i];
        if (change == 1) break;
      }
      if (k < 0) return;
    }
  }

  template <class Weight>
  static Weight product(const Step& step, const int* places, int label, const Pass<Weight>& pass) {
    Weight weight = pass.weights[step.weights + label];
    for (const Input input : step.inputs) weight = weight * pass.inside[*places++ + label * input.stride];
    return weight;
  }

  std::vector<char> holds_;  // These are the entries of the rows' tables, which come first.
  std::vector<Step> steps_;
  int entries_ = 0;
  std::int64_t work_ = 0;
};

}  // namespace amortix::detail::sum
