#include "rules/written_rules.h"

#include <algorithm>
#include <cmath>

namespace amortix::detail::rules {
namespace {

// These take some seconds, and about a gigabyte to solve.
constexpr std::int64_t kMostStepsInAdvance = 500'000'000;
constexpr std::size_t kMostTermsInAdvance = 10'000'000;

constexpr std::int64_t kMostStepsIfOnlyWorth = 20'000'000;
constexpr std::size_t kMostTermsIfOnlyWorth = 2'000'000;

bool is_remainder(double number, double modulus) {
  return number >= 0 && number < modulus && number == std::floor(number);
}

}  // namespace

WrittenRules::WrittenRules(const Program& program, Grounder& grounder, Derived* derived)
    : program_{program},
      grounder_{grounder},
      derived_{derived},
      is_idle_{program.definitions.empty() && std::ranges::none_of(program.clauses, [](const Clause& own) {
                 return own.derives || own.is_worth_writing;
               })} {}

void WrittenRules::ground() {
  can_move_ = true;
  if (is_idle_) return;
  for (has_all_worth_ = true; !ground_all();) has_all_worth_ = false;
}

/// Returns false if the clauses that are only worth writing have too many rows. A soft clause's derived
/// groups must come before any penalty, and it finds them again when it is written.
bool WrittenRules::ground_all() try {
  grounder_.join.begin({}, kMostStepsInAdvance, nullptr);
  rows.clear();
  remainders_.clear();
  can_move_ = true;
  if (derived_ != nullptr) derived_->clear();
  for (const Definition& definition : program_.definitions) ground(definition);
  const auto is_done = [this](const Clause* clause) { return !has(*clause) || ground(*clause); };
  return std::ranges::all_of(program_.hard, is_done) && std::ranges::all_of(program_.soft, is_done);
} catch (const Join::Stopped&) {
  grounder_.join.fail("its groundings are too many to write them all out; narrow them with guards");
}

void WrittenRules::expect_room(std::size_t literals) const {
  if (literals + (derived_ != nullptr ? derived_->terms() : 0) > kMostTermsInAdvance)
    throw Join::Stopped{false};
}

/// Gives the predicate the tuples that some labelling could make true. If it is decided, each gets a group.
void WrittenRules::ground(const Definition& definition) {
  const bool is_decided = program_.predicates[definition.predicate].is_decided;
  Interner<Value> tuples;
  Lists<LabelLiteral> conjunctions;
  std::vector<int> tuple_of;  // It has one for each conjunction.
  for (const Clause* clause : definition.clauses) {
    grounder_.join.run(*clause, Join::Matches::possible, [&] {
      const std::vector<LabelLiteral>* const literals = grounder_.conjunction_of(*clause);
      if (literals == nullptr) return false;
      for (const Slot slot : clause->defined) tuples.push(grounder_.join.value(slot));
      const int tuple = tuples.close().number;
      if (is_decided) {
        for (const LabelLiteral literal : *literals) conjunctions.add(literal);
        conjunctions.close();
        tuple_of.push_back(tuple);
      }
      expect_room(conjunctions.items() + tuple_of.size() + tuples.size());
      return false;
    });
  }
  if (!is_decided) return grounder_.facts.define(definition.predicate, tuples, 0);
  Lists<int> alternatives;
  alternatives.assign(tuples.size(), [&](const auto& put) {
    for (int own = conjunctions.size() - 1; own >= 0; --own) put(tuple_of[own], own);
  });
  derived_->begin(program_.rules[definition.clauses[0]->rule].line);
  grounder_.facts.define(definition.predicate, tuples,
                         derived_->add_disjunctions(conjunctions, alternatives));
}

bool WrittenRules::ground(const Clause& clause) {
  const std::int64_t most_steps = grounder_.join.steps() + kMostStepsIfOnlyWorth;
  const auto write = [&] {
    const int before = rows.rows.size();
    unkept_.clear();
    grounder_.write_all(clause, clause.cost ? std::optional{-1} : std::nullopt, kMostTermsInAdvance,
                        clause.cost ? unkept_ : rows);
    if (clause.remainder_lookup >= 0) note_remainder(clause, before);
    if (clause.derives) expect_room(rows.rows.nonzeros());
    return !clause.derives &&
           (rows.rows.nonzeros() > kMostTermsIfOnlyWorth || grounder_.join.steps() > most_steps);
  };
  return !grounder_.join.run(clause, Join::Matches::possible, std::cref(write));
}

void WrittenRules::note_remainder(const Clause& clause, int rows_before) {
  const Atom& lookup = clause.body.atoms[clause.remainder_lookup];
  const double limit = grounder_.join.number(lookup.arguments.back(), "limit").real;
  const double modulus = grounder_.join.number(clause.total.value().sides[0].modulus.value(), "divisor").real;
  can_move_ &= rows.rows.size() == rows_before + 1 && is_remainder(limit, modulus);
  remainders_.push_back(
      {rows_before, derived_->congruences() - 1, lookup.predicate, grounder_.join.entry(lookup).row, limit});
}

bool WrittenRules::move_remainders() {
  return can_move_ && std::ranges::all_of(remainders_, [this](Remainder& own) {
           const Table& values = grounder_.facts.table(own.predicate);
           const double limit = values[own.tuple][values.arity() - 1].number();
           if (limit == own.limit) return true;
           const double modulus = derived_->modulus_of(own.congruence);
           if (!is_remainder(limit, modulus)) return false;
           const double remainder =
               std::fmod(rows.rows[own.row].lower + modulus + limit - own.limit, modulus);
           own.limit = limit;
           rows.rows.set_limits(own.row, remainder, remainder);
           derived_->set_remainder(own.congruence, remainder);
           return true;
         });
}

}  // namespace amortix::detail::rules
