// An oracle of your own: "exactly two of these" takes only a sort. Two committees of two are drawn from
// overlapping lists, and whoever is on both lists sits on both or on neither. It prints:
//> a c d: 13
#include <amortix/amortix.h>

#include <algorithm>
#include <iostream>
#include <numeric>

namespace {

std::vector<int> best_two(std::span<const double> scores) {
  std::vector<int> order(scores.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater{}, [&](int i) { return scores[i]; });
  std::vector<int> chosen(scores.size());
  chosen[order[0]] = chosen[order[1]] = 1;
  return chosen;
}

}  // namespace

int main() {
  amortix::ModelBuilder builder;
  const auto a = builder.add_variable("a", 5);
  const auto b = builder.add_variable("b", 4);
  const auto c = builder.add_variable("c", 2);
  const auto d = builder.add_variable("d", 6);
  const auto e = builder.add_variable("e", 1);

  const amortix::Component committee{"committee", 3, best_two};  // one class, so one cache
  builder.add_component(committee, {a, b, c});
  builder.add_component(committee, {c, d, e});
  builder.at_most(1, {a, b}, "rivals");

  const amortix::Model model = builder.build();
  const auto answer = amortix::Solver{}.solve(model, {});
  for (const amortix::Variable one : answer.ones)
    std::cout << (one == answer.ones.front() ? "" : " ") << model.name(one);
  std::cout << ": " << answer.score << '\n';
}
