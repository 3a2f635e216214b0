// Reads sentences whose argmax is inconsistent, and shows what the constraints make of them.
#include <amortix/amortix.h>

#include <iostream>
#include <string>

namespace {

using amortix::EntityRelation;

void show(const char* title, const EntityRelation& task, const EntityRelation::Problem& sentence,
          const EntityRelation::Answer& answer) {
  std::cout << "  " << title;
  for (int e = 0; e < sentence.entities(); ++e)
    std::cout << ' ' << e << ':' << task.schema().entity_labels[answer.entities[e]];
  for (int r = 0; r < sentence.relations(); ++r) {
    const std::string& relation = task.schema().relation_labels[answer.relations[r]];
    if (relation == task.schema().no_relation) continue;
    std::cout << "  " << relation << '(' << sentence.head(r) << ", " << sentence.tail(r) << ')';
  }
  std::cout << "  score " << answer.score << '\n';
  for (const std::string& broken : amortix::check(task, sentence, answer))
    std::cout << "    breaks " << broken << '\n';
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) throw amortix::Error{"usage: demo SCHEMA STREAM"};
  const EntityRelation task{amortix::read_entity_relation_schema(argv[1])};
  const EntityRelation unconstrained{{task.schema().entity_labels, task.schema().relation_labels}};
  amortix::Solver solver;
  amortix::ProblemReader reader{task, argv[2]};
  for (EntityRelation::Problem sentence; reader.next(sentence);) {
    std::cout << reader.id() << '\n';
    show("argmax ", task, sentence, solver.solve(unconstrained, sentence));
    show("amortix", task, sentence, solver.solve(task, sentence));
  }
} catch (const amortix::Error& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
