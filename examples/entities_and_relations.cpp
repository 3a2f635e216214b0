// "Dole's wife, Elizabeth": two entities, and a relation that needs both to be people. It prints:
//> spouse, 1.8
#include <amortix/amortix.h>

#include <iostream>

int main() {
  const amortix::EntityRelation task{{.entity_labels = {"person", "place", "organisation"},
                                      .relation_labels = {"spouse", "born_in", "located_at", "none"},
                                      .signatures = {{"spouse", {"person"}, {"person"}}},
                                      .scores = amortix::ScoreKind::additive}};
  amortix::EntityRelation::Problem sentence;
  const int dole = sentence.add_entity({0.5, 0.3, 0.2});
  const int elizabeth = sentence.add_entity({0.6, 0.1, 0.3});
  sentence.add_relation(dole, elizabeth, {0.7, 0.1, 0.1, 0.1});

  const auto answer = amortix::Solver{}.solve(task, sentence);
  std::cout << task.schema().relation_labels[answer.relations[0]] << ", " << answer.score << '\n';
}
