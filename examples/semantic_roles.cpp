// "The dog chased the red ball": why the argmax will not do, and the three best labellings. It prints:
//> overlap: only one span that covers token 5 may have a role
//> -1.3: ARG0 ARG1 O
//> -2.4: O ARG1 O
//> -2.8: ARG0 O ARG1
#include <amortix/amortix.h>

#include <iostream>

int main() {
  const amortix::SemanticRoles task{{.labels = {"O", "ARG0", "ARG1"}, .no_role = "O", .unique = {"ARG0"}}};
  amortix::SemanticRoles::Problem chased;
  chased.add_candidate(0, 2, {-1.2, -0.1, -3.1});  // The dog
  chased.add_candidate(3, 6, {-2.2, -3.3, -0.2});  // the red ball
  chased.add_candidate(4, 6, {-1.0, -3.6, -0.5});  // red ball

  const auto best = amortix::Solver{}.solve_best(task, chased, 3);
  for (const auto& constraint : amortix::explain(task, chased, best[0]).broken)
    std::cout << constraint << '\n';
  for (const auto& answer : best) {
    std::cout << answer.score << ':';
    for (const int role : answer.roles) std::cout << ' ' << task.schema().labels[role];
    std::cout << '\n';
  }
}
