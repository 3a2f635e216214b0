#include "bench/workloads/rules.h"

#include <fmt/format.h>

#include <set>

#include "bench/workloads/noise.h"

namespace amortix::bench {
namespace {

std::string declaration_of_labels(int count) {
  return fmt::format("any is(thing) of {:?}\n", fmt::join(numbered("L", count), ", "));
}

/// Scores for labels that are on or off, around `mean`.
std::vector<double> gains(Noise& noise, int labels, double mean) {
  std::vector<double> scores = noise.scores(labels, -1, 0);
  for (double& score : scores) score += mean;
  return scores;
}

}  // namespace

Workload event_orders(std::size_t count) {
  const Rules task{R"(
      one order(first, second) of "before", "after", "equal", "vague"
      order(a, b, r) & order(b, c, r) & r != "vague" & listed order(a, c) -> order(a, c, r)
      order(a, b, "equal") & order(b, c, r) & listed order(a, c) -> order(a, c, r)
      order(a, b, r) & order(b, c, "equal") & listed order(a, c) -> order(a, c, r))"};
  Noise noise;
  return drawn_workload(task, count, [&] {
    std::vector<int> times(3 + noise.below(6));
    for (int& time : times) time = noise.below(12);
    Rules::Problem problem;
    for (std::size_t a = 0; a < times.size(); ++a) {
      for (std::size_t b = a + 1; b < times.size(); ++b)
        problem.add("order", {a, b},
                    noise.scores(4,
                                 times[a] < times[b]   ? 0
                                 : times[a] > times[b] ? 1
                                                       : 2,
                                 2.5));
    }
    return problem;
  });
}

Workload hierarchy(double lead, std::size_t count) {
  constexpr int kLabels = 4000, kLeaves = 4;
  Noise noise;
  std::vector<std::set<int>> parents(kLabels);
  std::vector<std::string> pairs;
  for (int child = 1; child < kLabels; ++child) {
    for (int left = 1 + noise.below(3); left > 0; --left)
      parents[child].insert(child * (20 + noise.below(30)) / 100);
    for (const int parent : parents[child]) pairs.push_back(fmt::format(R"(("L{}", "L{}"))", child, parent));
  }
  const Rules task{fmt::format("{}given parent(child, parent) = {}\nis(x, c) & parent(c, p) -> is(x, p)",
                               declaration_of_labels(kLabels), fmt::join(pairs, ", "))};
  return drawn_workload(task, count, [&] {
    std::vector<double> scores = gains(noise, kLabels, 1 - lead);
    std::vector<bool> on(kLabels);
    for (int leaf = 0; leaf < kLeaves; ++leaf) on[noise.below(kLabels)] = true;
    for (int label = kLabels - 1; label >= 0; --label) {
      if (!on[label]) continue;
      scores[label] += lead;
      for (const int parent : parents[label]) on[parent] = true;
    }
    Rules::Problem problem;
    problem.add_items("is", 1, scores);
    return problem;
  });
}

Workload clauses(std::size_t count) {
  constexpr int kLabels = 40, kAgents = 10, kActions = 19, kExclusions = 180;
  Noise noise;
  const auto is = [](int label) { return fmt::format(R"(is(x, "L{}"))", label); };
  std::string text = declaration_of_labels(kLabels);
  const auto exclude = [&](int a, int b) { text += fmt::format("{} -> not {}\n", is(a), is(b)); };
  std::vector<std::string> agents;
  for (int a = 0; a < kAgents; ++a) {
    for (int b = 0; b < a; ++b) exclude(a, b);
    agents.push_back(is(a));
  }
  text += fmt::format("listed is(x) -> {}\n", fmt::join(agents, " | "));
  for (int action = kAgents; action < kAgents + kActions; ++action) {
    const auto able = std::span{agents}.subspan(noise.below(5), 2 + noise.below(4));
    text += fmt::format("{} -> {}\n", is(action), fmt::join(able, " | "));
  }
  for (int left = kExclusions; left > 0; --left) {
    const int a = noise.below(kLabels);
    exclude(a, (a + 1 + noise.below(kLabels - 1)) % kLabels);
  }
  return drawn_workload(Rules{text}, count, [&] {
    Rules::Problem problem;
    problem.add_items("is", 1, gains(noise, kLabels, -1));
    return problem;
  });
}

Workload transitive_pairs(int items, int run, std::size_t count) {
  const Rules task{"flag before(a, b)\nbefore(a, b) & before(b, c) -> before(a, c)"};
  int first = 0;  // Each problem has other items, so that none finds its indexes ready.
  return drawn_workload(task, count, [&] {
    Rules::Problem problem;
    for (int a = 0; a < items; ++a) {
      for (int b = 0; b < items; ++b) {
        if (a != b) problem.add("before", {first + a, first + b}, {a < b && a / run == b / run ? 1.0 : -1.0});
      }
    }
    ++first;
    return problem;
  });
}

}  // namespace amortix::bench
