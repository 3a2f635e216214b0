// Random problems of each task, with their constraints written again from the manual's words.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "amortix/amortix.h"
#include "tests/support/random.h"

namespace amortix::test {

struct EntityRelationCase {
  EntityRelationCase(Random& random, int most_entities, int most_pairs);

  [[nodiscard]] bool feasible(std::span<const int> labels) const;
  [[nodiscard]] EntityRelation::Problem problem() const;
  [[nodiscard]] EntityRelation::Answer answer(std::span<const int> labels) const;
  static std::vector<int> labels(const EntityRelation::Answer& answer);

  EntityRelation task;
  int entities;
  std::vector<std::pair<int, int>> pairs;
  std::vector<std::vector<double>> scores;
};

struct SemanticRolesCase {
  SemanticRolesCase(Random& random, int most_candidates);

  [[nodiscard]] bool feasible(std::span<const int> labels) const;
  [[nodiscard]] SemanticRoles::Problem problem() const;
  static SemanticRoles::Answer answer(std::span<const int> labels) {
    return {{}, {labels.begin(), labels.end()}};
  }
  static std::vector<int> labels(const SemanticRoles::Answer& answer) { return answer.roles; }

  SemanticRoles task;
  std::vector<std::pair<int, int>> spans;
  std::vector<std::vector<double>> scores;
};

struct SequenceCase {
  SequenceCase(Random& random, int most_tokens);

  [[nodiscard]] bool feasible(std::span<const int> labels) const;
  [[nodiscard]] Sequence::Problem problem() const;
  static Sequence::Answer answer(std::span<const int> labels) { return {{}, {labels.begin(), labels.end()}}; }
  static std::vector<int> labels(const Sequence::Answer& answer) { return answer.tags; }

  Sequence task;
  std::vector<std::vector<double>> scores;
};

/// Draws new scores of the same sizes.
void rescore(std::vector<std::vector<double>>& scores, Random& random, Style style);

/// A solver for every split and oracle, with the caches always on.
std::vector<Solver> every_solver(Options options = {});

}  // namespace amortix::test
