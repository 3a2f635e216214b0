// What is grounded in full before solving. A problem's groups must be known by then, so that is the
// definitions, and the clauses that need derived groups. Totals that every labelling must keep are written
// here too, since that is quicker.
#pragma once

#include <vector>

#include "rules/grounder.h"

namespace amortix::detail::rules {

class WrittenRules {
 public:
  /// The arguments must outlive it. `derived` is null unless the program derives groups.
  WrittenRules(const Program& program, Grounder& grounder, Derived* derived);

  /// Whether the program has nothing to ground before solving, in any problem.
  [[nodiscard]] bool is_idle() const { return is_idle_; }

  void ground();

  /// For a problem that differs from the last only in values that set nothing here but remainders, as the
  /// syndromes of one code do. Returns false if it has to be grounded all the same.
  [[nodiscard]] bool move_remainders();

  /// Whether `rows` has all of a hard clause's.
  [[nodiscard]] bool has(const Clause& clause) const {
    return clause.derives || (clause.is_worth_writing && has_all_worth_);
  }

  KeyedRows rows;  ///< These are the hard clauses'.

 private:
  /// A row whose remainder is looked up in a table of values.
  struct Remainder {
    int row;
    int congruence;
    int predicate;
    int tuple;
    double limit;
  };

  bool ground_all();
  void ground(const Definition& definition);
  bool ground(const Clause& clause);
  void note_remainder(const Clause& clause, int rows_before);
  void expect_room(std::size_t literals) const;

  const Program& program_;
  Grounder& grounder_;
  Derived* derived_;
  bool is_idle_;
  KeyedRows unkept_;
  std::vector<Remainder> remainders_;
  bool can_move_ = false;
  bool has_all_worth_ = true;
};

}  // namespace amortix::detail::rules
