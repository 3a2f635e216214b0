// Random problems of each task, with their constraints written again from the manual's words.
#pragma once

#include <array>
#include <span>
#include <utility>
#include <vector>

#include "amortix/amortix.h"
#include "tests/support/brute_force.h"
#include "tests/support/random.h"

namespace amortix::test {

struct EntityRelationCase {
  /// With `neural`, it also draws the keys for spans, unions, symmetry and several labels.
  EntityRelationCase(Random& random, int most_entities, int most_pairs, bool neural = false);

  [[nodiscard]] bool feasible(std::span<const int> labels) const;
  [[nodiscard]] EntityRelation::Problem problem() const;
  [[nodiscard]] EntityRelation::Answer answer(std::span<const int> labels) const;
  [[nodiscard]] std::vector<int> labels(const EntityRelation::Answer& answer) const;

  [[nodiscard]] bool has(std::span<const int> labels, std::size_t pair, int relation) const;
  [[nodiscard]] bool types_fit(int relation, int head_type, int tail_type) const;

  /// Whether these two spans may not both be entities.
  [[nodiscard]] bool clash(int a, int b) const;

  EntityRelation task;
  int entities;
  std::vector<std::pair<int, int>> spans;
  std::vector<std::pair<int, int>> pairs;
  std::vector<std::vector<double>>
      scores;  ///< By group. Under `multi_label` that is one relation, off and on.

 private:
  [[nodiscard]] bool allows(std::span<const int> labels, std::size_t pair, int relation) const;
  [[nodiscard]] bool spans_fit(std::span<const int> labels) const;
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

/// The manual's table of schemes. "" stands before the first tag and after the last.
bool may_follow(Sequence::Scheme scheme, const std::string& before, const std::string& tag);

struct SequenceCase {
  /// With `neural`, it also draws references, continuations and skipped tokens.
  SequenceCase(Random& random, int most_tokens, bool neural = false);

  [[nodiscard]] bool feasible(std::span<const int> labels) const;
  [[nodiscard]] Sequence::Problem problem() const;
  [[nodiscard]] Sequence::Answer answer(std::span<const int> labels) const;
  [[nodiscard]] std::vector<int> labels(const Sequence::Answer& answer) const;

  void set_transitions(std::vector<std::vector<double>> transitions);

  Sequence task;
  std::vector<std::vector<double>> scores;
  std::vector<bool> skipped;  ///< By token; the others have `scores`.
};

struct NeuralEntityRelationCase : EntityRelationCase {
  NeuralEntityRelationCase(Random& random, int most_entities, int most_pairs)
      : EntityRelationCase{random, most_entities, most_pairs, true} {}
};

struct NeuralSequenceCase : SequenceCase {
  NeuralSequenceCase(Random& random, int most_tokens) : SequenceCase{random, most_tokens, true} {}
};

/// It gets transitions with its scores.
struct CrfCase : NeuralSequenceCase {
  using NeuralSequenceCase::NeuralSequenceCase;
};

#define EVERY_TASK \
  EntityRelationCase, SemanticRolesCase, SequenceCase, NeuralEntityRelationCase, NeuralSequenceCase, CrfCase

/// Brute force can solve all but the large.
enum class Size { tiny, small, large };

template <class Case>
Case sized_case(Random& random, Size size) {
  const auto pick = [size](int tiny, int small, int large) {
    return std::array{tiny, small, large}.at(static_cast<int>(size));
  };
  if constexpr (std::derived_from<Case, EntityRelationCase>) return {random, pick(2, 3, 8), pick(1, 4, 50)};
  if constexpr (std::derived_from<Case, SemanticRolesCase>) return {random, pick(2, 6, 25)};
  if constexpr (std::derived_from<Case, SequenceCase>)
    return {random, pick(2, 4, std::same_as<Case, CrfCase> ? 8 : 15)};
}

/// `example` must outlive it. `also` is a further constraint.
template <class Case>
BruteForce brute_force(const Case& example, const BruteForce::Feasible& also = nullptr) {
  std::vector<std::vector<double>> steps;
  if constexpr (std::derived_from<Case, SequenceCase>) steps = example.task.schema().transitions;
  return {example.scores,
          [&example, also](auto labels) { return example.feasible(labels) && (!also || also(labels)); },
          steps};
}

/// Draws new scores of the same sizes.
void rescore(std::vector<std::vector<double>>& scores, Random& random, Style style);

/// The same for a case. A relation that is off scores 0.
template <class Case>
void rescore_case(Case& example, Random& random, Style style) {
  rescore(example.scores, random, style);
  if constexpr (std::derived_from<Case, EntityRelationCase>) {
    for (int g = example.entities; example.task.schema().multi_label && g < std::ssize(example.scores); ++g)
      example.scores[g][0] = 0;
  }
  if constexpr (std::same_as<Case, CrfCase>) {
    const std::size_t tags = example.task.schema().tags.size();
    std::vector transitions(tags, std::vector<double>(tags));
    rescore(transitions, random, style);
    example.set_transitions(transitions);
  }
}

/// These options, and then every split and oracle with the caches always on.
/// Large problems are not forced into diagrams, which they would outgrow.
std::vector<Options> every_setting(Options options = {}, Size size = Size::small);
std::vector<Solver> every_solver(const Options& options = {}, Size size = Size::small);

/// A wish to stop that depends on work and not on a clock. It says true once only, after a number of
/// questions.
struct CountedStop {
  void restart(int questions) { left = questions; }
  [[nodiscard]] Options options() {
    return {.stop = [this] { return left-- == 0; }};
  }

  int left = -1;  ///< It is below −1 if there were questions after the one that got true.
};

}  // namespace amortix::test
