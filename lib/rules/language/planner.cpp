#include "rules/language/planner.h"

#include <algorithm>
#include <bit>

namespace amortix::detail::rules {
namespace {

using Action = Step::Action;

// These keep the plans within about 600 MiB and a few seconds.
constexpr std::int64_t kMostPlannedSteps = 8'000'000;
constexpr std::int64_t kMostPlanningWork = 300'000'000;

// A clause with more atoms than this starts from the first few, since choosing would cost more than it saves.
constexpr std::size_t kMostStarts = 8;

// An atom whose tuple is known is a mere test, and comes before anything else.
constexpr int kPromiseOfTest = 1000;

// A scan for what can be computed comes after all else, and some atoms cannot come at all yet.
constexpr int kPromiseOfLastResort = -1, kPromiseOfNone = -2;

/// The number that a key has among `numbers`. A new key gets the next one, and its item joins `items`.
template <class Key, class Item>
int number_of(const Key& key, std::map<Key, int>& numbers, const Item& item, std::vector<Item>& items) {
  const auto [entry, is_new] = numbers.try_emplace(key, items.size());
  if (is_new) items.push_back(item);
  return entry->second;
}

}  // namespace

void Planner::plan(Clause& clause) {
  clause_ = &clause;
  known_.resize(program_.frame.size());
  is_computed_.resize(program_.frame.size());
  Body& body = clause.body;
  for (Atom& atom : body.atoms) {
    Table& table = program_.predicates[atom.predicate].table;
    if (atom.implied != 0) atom.index_of_key = table.add_index(first_columns(table.arity()) & ~atom.implied);
  }
  plan_within(body);
  const auto plan_sides = [this](Total& total) {
    for (Total::Side& side : total.sides) plan_inner(side.sum);
  };
  if (clause.total) plan_sides(*clause.total);
  std::ranges::for_each(clause.premises, plan_sides);

  for (const Atom& atom : body.atoms) {
    begin({});
    if (clause.starts.size() < kMostStarts && !(atom.test == Atom::Test::off && atom.label < 0) &&
        !atom.is_lookup && !awaits_computation(atom))
      clause.starts.push_back(complete(body, {match(atom, {})}));
  }
  begin({});
  if (clause.starts.empty()) clause.starts.push_back(complete(body, {}));
  for (const Plan& start : clause.starts) {
    const bool is_gate = start[0].action == Action::match && start[0].atom->test == Atom::Test::on;
    if (is_gate && clause.gate == nullptr) clause.gate = start.data();
  }

  if (clause.cost || clause.derives || !clause.defined.empty()) return;
  for (const Atom& atom : body.atoms)
    add_trigger(atom, nullptr, atom.test == Atom::Test::on, atom.test == Atom::Test::off);
  for (const Body& denied : body.denied) add_triggers(denied, true, false);
  if (!clause.total) return;
  for (const Total::Side& side : clause.total->sides) add_triggers(side.sum);
}

/// Most labellings have none of the few labels that a small table names, and the clause then needs no join.
void Planner::narrow_labels(Atom& atom) const {
  constexpr int kMostRows = 64;
  if (atom.label >= 0) atom.allowed_labels = label_bit(atom.label);
  if (program_.predicates[atom.predicate].has_open_labels) return;
  for (const Atom& guard : clause_->body.atoms) {
    const Predicate& given = program_.predicates[guard.predicate];
    const auto column = std::ranges::find(guard.arguments, atom.label_variable) - guard.arguments.begin();
    if (!given.fixed || guard.is_lookup || given.table.rows() > kMostRows || column == given.arity())
      continue;
    std::uint64_t allowed = 0;
    for (int row = 0; row < given.table.rows(); ++row) {
      const int label = program_.predicates[atom.predicate].labels.find(given.table[row][column]);
      allowed |= label < 0 ? 0 : label_bit(label);
    }
    atom.allowed_labels &= allowed;
  }
}

/// Plans the bodies within a body, and notes which of its slots are computed.
void Planner::plan_within(Body& body) {
  for (const Computation& own : body.computations)
    is_computed_[own.result] = is_computed_[own.result] || own.form != Computation::Form::range;
  for (Atom& atom : body.atoms) {
    narrow_labels(atom);
    if (atom.is_lookup && atom.test == Atom::Test::listed) is_computed_[atom.arguments.back()] = true;
  }
  std::vector<Slot> equated;
  for (const auto [left, sign, right] : body.comparisons) {
    if (sign == Sign::equal && is_computed_[left] != is_computed_[right])
      equated.push_back(is_computed_[left] ? right : left);
  }
  for (const Slot slot : equated) is_computed_[slot] = true;
  for (Body& denied : body.denied) plan_inner(denied);
  for (Sum& total : body.totals) plan_inner(total);
}

void Planner::plan_inner(Body& body) {
  plan_within(body);
  begin(body.outer);
  body.plan = complete(body, {});
}

void Planner::plan_inner(Sum& sum) {
  plan_inner(sum.body);
  for (Sum& part : sum.parts) plan_inner(part);
}

void Planner::add_triggers(const Sum& sum) {
  add_triggers(sum.body, true, true);
  for (const Sum& part : sum.parts) add_triggers(part);
}

/// The clause can be broken where `inner` loses a match, or gains one.
void Planner::add_triggers(const Body& inner, bool when_lost, bool when_gained) {
  for (const Atom& atom : inner.atoms) {
    const bool on = atom.test == Atom::Test::on;
    add_trigger(atom, &inner, on ? when_gained : when_lost, on ? when_lost : when_gained);
  }
  // A row may name one of several tuples that rule a match out, and another must take its place once that is
  // off.
  for (const Body& denied : inner.denied) add_triggers(denied, true, true);
}

/// An atom of an inner body tells only the values of the clause's own variables.
void Planner::add_trigger(const Atom& atom, const Body* inner, bool when_on, bool when_off) {
  if (atom.test == Atom::Test::listed) return;
  begin({});
  Plan plan{match(atom, {})};
  if (inner != nullptr) {
    std::vector<Slot> told;
    for (const Clause::Variable& variable : clause_->variables) {
      if (is_known(variable.slot)) told.push_back(variable.slot);
    }
    begin(told);
  }
  program_.predicates[atom.predicate].triggers[1 + atom.label].push_back(
      {clause_, when_on, when_off, complete(clause_->body, std::move(plan))});
}

void Planner::begin(const std::vector<Slot>& known) {
  ++plans_;
  for (const Slot slot : known) known_[slot] = plans_;
}

bool Planner::is_known(Slot slot) const { return known_[slot] == plans_ || program_.is_constant(slot); }

bool Planner::are_known(std::span<const Slot> slots) const {
  return std::ranges::all_of(slots, [this](Slot slot) { return is_known(slot); });
}

bool Planner::awaits_computation(const Atom& atom) const {
  return std::ranges::any_of(atom.arguments,
                             [this](Slot slot) { return is_computed_[slot] && !is_known(slot); });
}

/// Adds the steps that the body needs after those of `plan`. An inner body that may fail comes as late as it
/// can, since its fault is an error only where the guards around it hold.
Plan Planner::complete(const Body& body, Plan plan) {
  Pending pending{.body = body, .comparisons = body.comparisons};
  std::vector<const Atom*>& atoms = pending.atoms;
  for (const Atom& atom : body.atoms) {
    if (plan.empty() || plan[0].atom != &atom) atoms.push_back(&atom);
  }
  for (const Body& denied : body.denied) pending.denials.push_back(&denied);
  for (const Computation& own : body.computations) pending.computations.push_back(&own);

  const auto deny_if_ready = [&](const Body* denied) {
    if (denied->may_fail || !are_known(denied->outer)) return false;
    plan.push_back({Action::deny, denied});
    return true;
  };
  const auto promise_of = [this](const Atom* atom) { return promise(*atom); };
  for (;;) {
    add_tests(pending, plan);
    auto best = std::ranges::find(atoms, kPromiseOfTest, promise_of);
    work_ += (best - atoms.begin()) + std::ssize(pending.comparisons);
    if (best == atoms.end()) {
      work_ += std::ssize(atoms) + std::ssize(pending.denials);
      std::erase_if(pending.denials, deny_if_ready);
      best = std::ranges::max_element(atoms, {}, promise_of);
    }
    const int promised = best == atoms.end() ? kPromiseOfNone : promise(**best);
    if (promised <= kPromiseOfLastResort && (add_computation(pending, Computation::Form::range, plan) ||
                                             add_computation(pending, Computation::Form::total, plan)))
      continue;
    if (promised == kPromiseOfNone) break;
    plan.push_back(match(**best, plan));
    atoms.erase(best);
  }
  if (!atoms.empty() || !pending.computations.empty() || !pending.comparisons.empty())
    source_.fail(program_.rules.back().text, "expected variables that can be bound one after another");
  for (const Body* denied : pending.denials) plan.push_back({Action::deny, denied});
  plan.push_back({Action::end, &body});
  plan.shrink_to_fit();
  if ((steps_ += std::ssize(plan)) > kMostPlannedSteps || work_ > kMostPlanningWork)
    source_.fail(program_.rules.back().text,
                 "expected fewer or shorter rules; put their constants in a given table");
  return plan;
}

/// Moves the comparisons and the arithmetic that are ready into the plan, and the ranges that only test.
void Planner::add_tests(Pending& pending, Plan& plan) {
  const auto compare = [&](const Comparison& own) { return add_if_ready(own, plan); };
  const auto compute = [&](const Computation* own) {
    const bool is_test = own->form == Computation::Form::range && is_known(own->result);
    return (is_test || own->form == Computation::Form::arithmetic) && add_if_ready(*own, pending.body, plan);
  };
  do work_ += std::ssize(pending.comparisons) + std::ssize(pending.computations);
  while (std::erase_if(pending.comparisons, compare) > 0 || std::erase_if(pending.computations, compute) > 0);
}

/// An equation with one known side gives the other its value.
bool Planner::add_if_ready(Comparison comparison, Plan& plan) {
  if (is_known(comparison.left) && is_known(comparison.right)) {
    plan.push_back({Action::compare, nullptr, comparison});
    return true;
  }
  if (comparison.sign != Sign::equal || is_known(comparison.left) == is_known(comparison.right)) return false;
  if (is_known(comparison.left)) std::swap(comparison.left, comparison.right);
  plan.push_back({Action::assign, nullptr, comparison});
  known_[comparison.left] = plans_;
  return true;
}

bool Planner::add_if_ready(const Computation& computation, const Body& body, Plan& plan) {
  const bool is_ready = computation.form == Computation::Form::total
                            ? are_known(body.totals[computation.total].outer)
                            : is_known(computation.left) && is_known(computation.right);
  if (!is_ready) return false;
  plan.push_back({Action::compute, &body, {}, &computation, !is_known(computation.result)});
  known_[computation.result] = plans_;
  return true;
}

/// Adds the first of that form which is ready, and returns whether there was one.
bool Planner::add_computation(Pending& pending, Computation::Form form, Plan& plan) {
  const auto added = std::ranges::find_if(pending.computations, [&](const Computation* own) {
    return own->form == form && add_if_ready(*own, pending.body, plan);
  });
  if (added == pending.computations.end()) return false;
  pending.computations.erase(added);
  return true;
}

Columns Planner::known_columns(const Atom& atom) const {
  Columns known = 0;
  for (std::size_t c = 0; c < atom.arguments.size(); ++c) known |= is_known(atom.arguments[c]) ? 1U << c : 0U;
  return known;
}

/// Higher is better. A tuple can have many labels, and fewer tuples have a certain label than are listed.
int Planner::promise(const Atom& atom) const {
  const Predicate& predicate = program_.predicates[atom.predicate];
  const bool label_known = atom.label_variable < 0 || is_known(atom.label_variable);
  if (atom.test == Atom::Test::off && !label_known) return kPromiseOfNone;
  const Columns known = known_columns(atom);
  if (atom.is_lookup)
    return (~known & first_columns(predicate.keys())) == 0 ? kPromiseOfTest : kPromiseOfNone;
  if (known == 0 && awaits_computation(atom)) return kPromiseOfLastResort;
  const bool tuple_known = (known | atom.free) == first_columns(predicate.arity());
  if (tuple_known && (label_known || predicate.kind == Kind::one)) return kPromiseOfTest;
  const bool joins_by_label = atom.test == Atom::Test::on && atom.label_variable >= 0 && label_known;
  const int selects = atom.test == Atom::Test::on && label_known ? 2 : atom.test == Atom::Test::off ? 1 : 0;
  return (tuple_known ? 6 : 8 * std::popcount(known)) + (joins_by_label ? 2 : 0) + selects;
}

/// The step for an atom, whose variables are known after it.
Step Planner::match(const Atom& atom, const Plan& before) {
  Step step{.action = atom.is_lookup ? Action::look_up : Action::match,
            .atom = &atom,
            .known = known_columns(atom)};
  step.label_known = atom.label_variable < 0 || is_known(atom.label_variable);
  for (std::size_t c = 0; c < atom.arguments.size(); ++c) {
    step.binds |= is_known(atom.arguments[c]) ? 0U : 1U << c;
    known_[atom.arguments[c]] = plans_;
  }
  step.binds_label = !step.label_known && !is_known(atom.label_variable);
  if (step.binds_label) known_[atom.label_variable] = plans_;

  Table& table = program_.predicates[atom.predicate].table;
  const Columns all = first_columns(table.arity());
  if (step.known != 0) step.index = table.add_index(step.known);
  if (atom.free != 0) step.index_of_used = table.add_index(all & ~atom.free);
  const auto has_tuple = [&](const Step& other) {
    return other.atom != nullptr && other.atom->predicate == atom.predicate &&
           other.atom->arguments == atom.arguments;
  };
  const auto same = std::ranges::find_if(before, has_tuple);
  work_ += same - before.begin();
  if (same != before.end() && step.known == all) step.same_row_as = same->atom->id;
  if (atom.test == Atom::Test::on || atom.label >= 0) {
    const bool on = atom.test == Atom::Test::on;
    const Selection selection{atom.predicate, on ? -1 : atom.label};
    step.selection =
        number_of({atom.predicate, selection.lacking}, selections_, selection, program_.selections);
    program_.selections[step.selection].labels |= atom.allowed_labels;
    const SelectionIndex key{step.selection, step.known, on && step.label_known};
    if (step.known != 0)
      step.selection_index = number_of(key, selection_indexes_, key, program_.selection_indexes);
  }
  return step;
}

}  // namespace amortix::detail::rules
