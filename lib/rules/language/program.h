// A rules file, checked and compiled. Each rule becomes *clauses*, which say what must not happen. So
//
//     link(a, b, "works_for") -> type(a, "person") & type(b, "company")
//
// becomes two, of which the first says: there are no a and b such that link(a, b, "works_for") holds and
// type(a, "person") does not. The matches of such a body are the rule's violated groundings, and a join finds
// them by following a *plan*.
#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "model/layout.h"
#include "model/problem_data.h"
#include "rules/language/domains.h"
#include "rules/language/regular_expression.h"
#include "rules/language/syntax.h"
#include "rules/language/table.h"

namespace amortix::detail::rules {

/// Each variable and constant has a place in one array of values, the *frame*.
using Slot = int;

/// Where a slot's values come from. A label's column is the one after the arguments.
struct Origin {
  static constexpr int kConstant = -1, kComputed = -2;

  int predicate = kConstant;  ///< It is one of those two unless the values stand in a table.
  int column = 0;
};

struct Atom {
  /// What must be so of a listed tuple: nothing more, that it has the label, or that it has not.
  enum class Test { listed, on, off };

  int predicate;
  Test test;
  std::vector<Slot> arguments;
  int label = -1;            ///< This is its index, if it is constant. A flag has the one label 0.
  Slot label_variable = -1;  ///< Otherwise this is set, unless the test is `listed`.

  /// It looks up a label or a value for an expression. Other conditions bind its tuple, which must be listed.
  bool is_lookup = false;

  /// A guard's variables in these columns stand nowhere else, so one match is as good as any other.
  Columns free = 0;

  /// Unless this is empty, the atom holds for some values in these columns wherever the clause's count is too
  /// high. It then leads the join to the broken groundings, and is no condition in their rows.
  Columns implied = 0;
  int index_of_key = -1;  ///< This is then the table's index over the other columns.

  /// It matches no label that lacks its `label_bit` here, since the label is constant or the clause's fixed
  /// tables rule it out.
  std::uint64_t allowed_labels = ~std::uint64_t{0};

  int id = -1;  ///< It tells the atom from all others of the program.
};

struct Comparison {
  Slot left;
  Sign sign;
  Slot right;
};

/// Gives a slot its value from two others, or from a total that is known before solving.
struct Computation {
  enum class Form { arithmetic, range, total };

  Form form;
  Slot result;
  Slot left = -1;  ///< A range gives its result each whole number from the left one to the right one.
  Slot right = -1;
  Operation operation = Operation::add;
  int total = -1;  ///< This is an index into its body's `totals`.
};

struct Body;
struct Sum;

struct Step {
  enum class Action { match, look_up, compare, assign, compute, deny, end };

  Action action;
  const Body* body = nullptr;  ///< `deny` needs it to have no match. `compute` and `end` belong to it.
  Comparison comparison = {};  ///< `assign` copies its right side to its left.

  const Computation* computation = nullptr;
  bool binds_result = false;  ///< Otherwise the result has a value already, with which it is compared.

  // The rest is for `match` and `look_up`.
  const Atom* atom = nullptr;
  Columns known = 0;  ///< These columns have their values before the step.
  Columns binds = 0;  ///< These give a variable its value, and the others are compared.
  bool label_known = false;
  bool binds_label = false;
  int same_row_as = -1;    ///< This earlier atom has matched the same tuple, or it is −1.
  int index = -1;          ///< This is the table's index over the known columns.
  int index_of_used = -1;  ///< This is its index over the columns that are not free.
  int selection = -1;      ///< These two are indices into the program's lists of those names.
  int selection_index = -1;
};

/// The steps of a nested-loop join, of which the last is `end`.
using Plan = std::vector<Step>;

struct Body {
  void deny(Atom atom);

  std::vector<Atom> atoms = {};
  std::vector<Comparison> comparisons = {};
  std::vector<Body> denied;  ///< None of these may have a match. They stand for `not`, and for a head.
  std::vector<Computation> computations = {};
  std::vector<Sum> totals;
  std::vector<Slot> outer = {};  ///< It uses these variables of the body around it.
  bool decided = false;          ///< Its matches depend on the labelling.
  bool may_fail = false;         ///< One of its own computations or lookups can be an error.
  Plan plan = {};
};

/// A linear expression. It has a term for each value that the matches of its body give the named variables.
/// That term is the weight times the sum of the parts or, if it has none, times the truth of the body's
/// decided literal. So `a * p(x) - 2` is a sum of two parts, which each have one term at most.
struct Sum {
  Body body = {};
  std::vector<Slot> named = {};
  std::optional<Slot> weight = std::nullopt;
  std::vector<Sum> parts = {};
  bool is_subtracted = false;
  bool may_repeat = false;  ///< Several matches can give the named variables the same values.

  std::vector<Slot> inputs = {};  ///< Its term depends on these slots, so those matches must agree in them.
  std::vector<Slot> outer = {};   ///< It uses these slots of the bodies around it.

  /// Those matches have the same weight if the other columns of this table decide this one.
  std::optional<Origin> weight_table = std::nullopt;
};

inline void Body::deny(Atom atom) { denied.emplace_back().atoms.push_back(std::move(atom)); }

/// A comparison of a linear expression with a limit.
struct Total {
  struct Side {
    Sum sum;
    std::optional<Slot> modulus = std::nullopt;
  };

  /// Whether it is one `count`, which is compared as it is.
  [[nodiscard]] bool is_plain_count() const {
    const Sum& sum = sides[0].sum;
    return sides.size() == 1 && !sides[0].modulus && !needs_wholes && !sum.weight && sum.parts.empty() &&
           !sum.is_subtracted;
  }

  std::vector<Side> sides;  ///< A second one is subtracted from the first.
  Sign sign;
  Slot limit;
  bool needs_wholes;
};

struct Clause {
  struct Variable {
    std::string_view name;
    Slot slot;
  };

  int number;
  int rule;
  Body body = {};

  /// A match is a violation only where this fails, and all premises hold. Its sign is never `unequal`.
  std::optional<Total> total = std::nullopt;
  std::vector<Total> premises = {};
  std::vector<Slot> defined = {};  ///< A definition's clause has the arguments that its matches make true.
  std::optional<Slot> cost = std::nullopt;
  std::vector<Variable> variables = {};  ///< The named ones come first.
  std::string_view head = {};            ///< This is its part of the head, if the rule has several clauses.

  /// No atom has these variables, so a row's key holds their values.
  std::vector<Slot> keyed = {};

  /// Its rows need derived groups (constraints/derived.h), and so are all written before solving.
  bool derives = false;

  /// It requires a total with weights or parts, whatever is decided. Checking a labelling would write all its
  /// rows, so they are written once instead, unless they are too many.
  bool is_worth_writing = false;
  int remainder_lookup =
      -1;                 ///< If it only requires a remainder that a value gives, this atom looks that up.
  bool may_fail = false;  ///< It has a fault in some problems, which the kinds of their values do not tell.

  /// These plans each begin at another atom. The join takes the one whose atom has the fewest matches.
  std::vector<Plan> starts = {};

  /// A labelling has no match unless the selection of this step has a label that its atom allows.
  const Step* gate = nullptr;

  /// Both slots of each pair must hold numbers, or both strings.
  std::vector<std::pair<Slot, Slot>> alike = {};
};

struct Rule {
  int line;
  std::optional<std::string> name;
  std::string_view text;
};

/// A plan that begins at a label which has just been turned on or off, and so may have broken the clause.
struct Trigger {
  const Clause* clause;
  bool when_on;
  bool when_off;
  Plan plan;
};

/// The tuples of a predicate that pass a test under the present labelling: those with a label on, together
/// with that label, or those that lack one certain label.
struct Selection {
  int predicate;
  int lacking;               ///< It is −1 for the first kind.
  std::uint64_t labels = 0;  ///< The first kind keeps only these `label_bit`s, since no atom matches another.
};

struct SelectionIndex {
  int selection;
  Columns columns;
  bool by_label;

  auto operator<=>(const SelectionIndex&) const = default;
};

struct Predicate {
  struct Column {
    int domain;

    /// If the rules take the values of a given column only as labels, these predicates have those labels.
    std::vector<int> labels_of;
  };

  [[nodiscard]] int arity() const { return static_cast<int>(arguments.size()); }

  /// The number of columns that tell its tuples apart.
  [[nodiscard]] int keys() const { return arity() - (kind == Kind::value ? 1 : 0); }

  std::string name;
  Kind kind;
  std::vector<std::string> arguments;         ///< A `value` is a table with one more column, named as it is.
  std::vector<std::string> label_names = {};  ///< A flag has one.
  bool has_open_labels = false;  ///< Each problem says how many labels it has, and `labels` is empty.
  bool is_decided = false;
  bool is_built_in = false;
  bool is_built_upon = false;  ///< What is grounded before solving depends on its values, beyond a remainder.
  bool symmetric = false;
  bool fixed = false;  ///< The file gives its tuples.
  bool used = false;   ///< Some rule speaks of it.
  Table labels = Table{};

  /// It has the indexes that the plans need and, if the predicate is fixed, its tuples.
  Table table = Table{};

  std::vector<Column> columns = {};  ///< It has one for each argument, and a last one for the label.

  /// These are for hard rules. The first list is for every label, and the one at 1 + l for the label l.
  std::vector<std::vector<Trigger>> triggers = {};
};

/// A `partition`, a `tree` or an `acyclic`. Several lines about one predicate are one structure.
struct Structure {
  Shape shape;
  int predicate;
  std::vector<int> apart_by = {};
  int most_items = 0;
  bool is_projective = false;
};

struct Pattern {
  int line;
  int predicate;
  std::string_view text;
  bool is_collapsed;
  TextAutomaton automaton;
};

/// All clauses that define one predicate.
struct Definition {
  int predicate;
  std::vector<const Clause*> clauses = {};
};

/// A `score` predicate. Its clause matches each tuple, and has the arguments of all parts as its `defined`.
struct Score {
  int predicate;
  std::vector<int> parts;  ///< These are their predicates.
  const Clause* clause;
};

/// Immutable, so threads share it.
struct Program {
  /// `built_in` has the predicates of a built-in task, with their names, kinds, arguments and label names.
  /// The text may then declare nothing to decide. Throws a `Fault`.
  Program(std::string_view source, std::vector<Predicate> built_in);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;

  /// −1 if there is none of that name.
  [[nodiscard]] int find(std::string_view name) const;

  /// The message for a name that no predicate has, which suggests the nearest.
  [[nodiscard]] std::string unknown(std::string_view name) const;

  /// Why no problem can list a predicate's tuples. It is empty if one can.
  [[nodiscard]] std::string_view why_unlisted(int predicate) const;

  /// Whether one of these predicates has the label.
  [[nodiscard]] bool has_label(std::span<const int> owners, Value label) const;

  /// The message for a label that none of these predicates has, which suggests the nearest.
  [[nodiscard]] std::string unknown_label(std::span<const int> owners, const PlainValue& label) const;

  /// The number of labels of each part of a `score`, in one problem.
  [[nodiscard]] std::vector<int> shape_of(const Score& score, const ProblemData& problem) const;

  [[nodiscard]] bool is_partition(int predicate) const;

  [[nodiscard]] bool is_constant(Slot slot) const { return origins[slot].predicate == Origin::kConstant; }

  /// The index of the domain that a slot takes its values from, or −1 if they stand in no table.
  [[nodiscard]] int domain_of(Slot slot) const;

  /// How an error speaks of a clause's rule.
  [[nodiscard]] std::string title(const Clause& clause) const;

  std::string text;
  Symbols symbols;
  ScoreKind scores = ScoreKind::undeclared;

  /// The decided predicates come first, in the order of the text, and their indices are those of their item
  /// lists. Then come the `score` ones, the others that a problem lists, the fixed ones and the defined ones.
  std::vector<Predicate> predicates;
  int decided = 0;
  int listed = 0;
  std::unordered_map<std::string_view, int> by_name;

  std::vector<Domain> domains;
  std::vector<Structure> structures;
  std::vector<Pattern> patterns;
  std::vector<Score> tables;            ///< They are in the order of their predicates.
  std::vector<Definition> definitions;  ///< Each comes after those that it uses.
  std::vector<Rule> rules;
  std::deque<Clause> clauses;  ///< Plans point into them.
  std::vector<const Clause*> hard;
  std::vector<const Clause*> soft;

  std::vector<Value> frame;     ///< It has the constants.
  std::vector<Origin> origins;  ///< It has one for each slot.
  int atoms = 0;
  std::vector<Selection> selections;
  std::vector<SelectionIndex> selection_indexes;
};

}  // namespace amortix::detail::rules
