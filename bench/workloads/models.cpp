#include "bench/workloads/models.h"

#include <cmath>
#include <numbers>
#include <numeric>

#include "amortix/model_builder.h"
#include "bench/workloads/noise.h"

namespace amortix::bench {

Workload assignments(std::size_t count) {
  constexpr int kWorkers = 12, kBudgets = 3, kHeaviest = 30;
  Noise noise;
  ModelBuilder builder{Sense::maximise};
  std::vector<ModelBuilder::Variables> lines(2 * kWorkers);
  std::vector<std::vector<Term>> budgets(kBudgets);
  for (int j = 0; const std::string& name : numbered("x", kWorkers * kWorkers)) {
    const Variable variable = builder.add_variable(name);
    for (const int line : {j / kWorkers, kWorkers + j % kWorkers}) lines[line].push_back(variable);
    for (auto& budget : budgets) budget.push_back({1.0 + noise.below(kHeaviest), variable});
    ++j;
  }
  for (const auto& line : lines) builder.one_of(line);
  for (const auto& budget : budgets) builder.add_row(budget, {.upper = kWorkers * (kHeaviest + 1) / 2.0});
  return drawn_workload(builder.build(), count, [&] {
    Model::Problem problem;
    problem.set_all(noise.scores(kWorkers * kWorkers, 0, 0));
    return problem;
  });
}

Workload schedules(std::size_t count) {
  constexpr int kTasks = 15, kMachines = 3, kSlots = 48, kLongest = 26, kCapacity = 5500, kLargestLoad = 2000;
  struct Run {
    int start;
    int length;
    int load;
  };
  Noise noise;
  ModelBuilder builder{Sense::minimise};
  std::vector<Run> runs;
  std::vector<std::vector<Term>> loads(kMachines * kSlots);
  for (int task = 0; task < kTasks; ++task) {
    const int length = 1 + noise.below(kLongest), load = 1 + noise.below(kLargestLoad);
    const int first = noise.below((kSlots - length) / 2),
              last = kSlots - length - noise.below((kSlots - length) / 2);
    ModelBuilder::Variables choices;
    for (int machine = 0; machine < kMachines; ++machine) {
      for (int start = first; start <= last; ++start) {
        choices.push_back(builder.add_variable(fmt::format("x{}", runs.size())));
        runs.push_back({start, length, load});
        for (int slot = start; slot < start + length; ++slot)
          loads[machine * kSlots + slot].push_back({1.0 * load, choices.back()});
      }
    }
    builder.one_of(choices);
  }
  for (const auto& row : loads) builder.add_row(row, {.upper = kCapacity});
  return drawn_workload(builder.build(), count, [&] {
    // Energy is cheap at night and dear in the evening.
    std::vector<double> prices = noise.scores(kSlots, 0, 0), costs;
    for (int slot = 0; slot < kSlots; ++slot)
      prices[slot] += 6 - 2 * std::sin(2 * std::numbers::pi * slot / kSlots);
    for (const auto [start, length, load] : runs)
      costs.push_back(load * std::reduce(prices.begin() + start, prices.begin() + start + length));
    Model::Problem problem;
    problem.set_all(costs);
    return problem;
  });
}

}  // namespace amortix::bench
