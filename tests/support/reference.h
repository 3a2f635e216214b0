#pragma once

#include <vector>

#include "model/structure.h"
#include "tests/support/cases.h"

namespace amortix::test {

/// A case as a 0-1 program for a plain GLPK solve, where it is too large for brute force. Its rows are
/// written from the manual's words, mostly for two parts at a time, and owe nothing to the library's
/// constraints.
class Reference {
 public:
  explicit Reference(const EntityRelationCase& example);
  explicit Reference(const SemanticRolesCase& example);
  explicit Reference(const SequenceCase& example);

  void at_most(double limit, const std::vector<detail::Term>& terms);

  /// NaN if the program is infeasible.
  [[nodiscard]] double optimum() const;

 private:
  void add_groups(const std::vector<std::vector<double>>& scores);
  void add_types(const EntityRelationCase& example, int pair, int relation);
  void add_reverse(const EntityRelationCase& example, int pair, int relation);
  void add_steps(int tokens, const std::vector<std::vector<double>>& transitions);

  /// At least one of the two groups has the label `blank`.
  void either_is(int blank, int a, int b) { at_most(-1, {{a, blank, -1}, {b, blank, -1}}); }

  /// The `count` groups, with these labels, keep a schema's `references` and `continuations`.
  template <class Schema, class Before>
  void add_needs(const Schema& schema, const std::vector<std::string>& labels, int count,
                 const Before& before);

  detail::Structure structure_;
  std::vector<double> scores_;
};

}  // namespace amortix::test
