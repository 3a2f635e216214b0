// Writes the rows of a clause's groundings. With P the labels that a grounding needs on in order to be
// broken, and N those that it needs off, its row is
//
//     Σ y_p − Σ y_n  ≤  |P| − 1.
//
// A total's row is lifted by those literals, as model/conditional_row.h says. A soft rule's penalty is one
// more member of N.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/interner.h"
#include "rules/join.h"

namespace amortix::detail::rules {

/// Rows, each with its key.
struct KeyedRows {
  void clear() {
    keys.clear();
    rows.clear();
  }

  void offer_to(RowSink& sink) const {
    for (int r = 0; r < rows.size(); ++r) sink.offer(keys[r], [&](Rows& out) { out.append(rows[r]); });
  }

  /// A key has its clause, the entry of each of the clause's atoms, and what tells a grounding's rows apart.
  Interner<int> keys;
  Rows rows;
};

class Grounder {
 public:
  /// The arguments must outlive it.
  Grounder(const Program& program, const Instance& instance)
      : facts{program, instance}, join{program, facts}, program_{program} {}
  Grounder(const Grounder&) = delete;
  Grounder& operator=(const Grounder&) = delete;

  // These two are for the join's present match of the clause. They add no row that `out` has already.

  /// Adds the rows that `labels` violates. The match must be an actual one.
  void write_violated(const Clause& clause, Labels labels, KeyedRows& out);

  /// Adds all rows, but none that always holds. It stops once `out` has more than `most_terms`.
  void write_all(const Clause& clause, std::optional<int> penalty, std::size_t most_terms, KeyedRows& out);

  /// The rule's name with the values of its variables. No join may be running.
  [[nodiscard]] std::string describe(RowKey key);

  /// The value of a slot, which the rule needs to be a number.
  [[nodiscard]] double number(Slot slot, std::string_view role) const;

  Facts facts;
  Join join;

 private:
  struct Literal {
    int group;
    bool off;
    int label;

    auto operator<=>(const Literal&) const = default;
  };

  void add_atoms(const Body& body, std::vector<Literal>& literals) const;
  void add_match(const Body& inner, std::vector<Literal>& literals);
  bool gather(const Clause& clause);
  bool next_choices();
  void expect_room(std::size_t literals) const;
  [[nodiscard]] int key_row(const Atom& atom) const;
  [[nodiscard]] static bool simplify(std::vector<Literal>& literals);
  [[nodiscard]] static int add_literals(std::span<const Literal> literals, double factor, Rows& rows);
  bool add_key(const Clause& clause, std::span<const int> tail, KeyedRows& out) const;
  void write_chosen(const Clause& clause, KeyedRows& out);

  [[nodiscard]] bool count_holds(const Total& total);
  void add_to_total(const Total& total);
  void write_total(const Clause& clause, const Labels* labels, KeyedRows& out);
  void write_side(const Row& sum, double sign);

  const Program& program_;
  std::vector<Literal> literals_;  // All of these hold where the grounding is broken.

  // An `exists` with `_` under `not` has matches of several literals, one of which must fail in each. There
  // is a row for each choice of those.
  std::vector<Literal> options_;
  std::vector<int> option_starts_;
  std::vector<int> choices_;
  std::vector<Literal> chosen_;

  // These hold a total while it is written.
  Interner<Value> counted_;
  std::vector<double> weights_;
  std::vector<double> constants_;
  Rows sum_;
  Rows judged_;
  Rows sides_;
};

}  // namespace amortix::detail::rules
