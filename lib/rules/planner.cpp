#include "rules/planner.h"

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

template <class Item>
int number_of(const Item& item, std::map<Item, int>& numbers, std::vector<Item>& items) {
  const auto [known, is_new] = numbers.try_emplace(item, items.size());
  if (is_new) items.push_back(item);
  return known->second;
}

}  // namespace

void Planner::plan(Clause& clause) {
  clause_ = &clause;
  known_.resize(program_.frame.size());
  Body& body = clause.body;
  for (Atom& atom : body.atoms) {
    narrow_labels(atom, body);
    Table& table = program_.predicates[atom.predicate].table;
    if (atom.implied != 0) atom.index_of_key = table.add_index(first_columns(table.arity()) & ~atom.implied);
  }
  for (Body& denied : body.denied) plan_inner(denied);
  if (clause.total) plan_inner(clause.total->body);

  for (const Atom& atom : body.atoms) {
    if (clause.starts.size() == kMostStarts || (atom.test == Atom::Test::off && atom.label < 0)) continue;
    begin({});
    clause.starts.push_back(complete(body, {match(atom, {})}));
  }
  begin({});
  if (clause.starts.empty()) clause.starts.push_back(complete(body, {}));

  if (clause.cost) return;
  for (const Atom& atom : body.atoms)
    add_trigger(atom, nullptr, atom.test == Atom::Test::on, atom.test == Atom::Test::off);
  for (const Body& denied : body.denied) add_triggers(denied, true, false);
  if (clause.total) add_triggers(clause.total->body, true, true);
}

/// Most labellings have none of the few labels that a small table names, and the clause then needs no join.
void Planner::narrow_labels(Atom& atom, const Body& body) const {
  constexpr int kMostRows = 64;
  for (const Atom& guard : body.atoms) {
    const Predicate& given = program_.predicates[guard.predicate];
    const auto column = std::ranges::find(guard.arguments, atom.label_variable) - guard.arguments.begin();
    if (!given.fixed || given.table.rows() > kMostRows || column == given.arity()) continue;
    std::uint64_t allowed = 0;
    for (int row = 0; row < given.table.rows(); ++row) {
      const int label = program_.predicates[atom.predicate].labels.find(given.table[row][column]);
      allowed |= label < 0 ? 0 : label_bit(label);
    }
    atom.allowed_labels &= allowed;
  }
}

void Planner::plan_inner(Body& body) {
  for (Body& denied : body.denied) plan_inner(denied);
  begin(body.outer);
  body.plan = complete(body, {});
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

bool Planner::is_known(Slot slot) const {
  return known_[slot] == plans_ || program_.origins[slot].predicate < 0;
}

/// Adds the steps that the body needs after those of `plan`.
Plan Planner::complete(const Body& body, Plan plan) {
  std::vector<const Atom*> atoms;
  std::vector<const Body*> denials;
  std::vector<Comparison> comparisons = body.comparisons;
  for (const Atom& atom : body.atoms) {
    if (plan.empty() || plan[0].atom != &atom) atoms.push_back(&atom);
  }
  denials.reserve(body.denied.size());
  for (const Body& denied : body.denied) denials.push_back(&denied);

  const auto deny_if_ready = [&](const Body* denied) {
    if (!std::ranges::all_of(denied->outer, [this](Slot slot) { return is_known(slot); })) return false;
    plan.push_back({Action::deny, denied});
    return true;
  };
  for (;;) {
    add_tests(comparisons, plan);
    const auto promise_of = [this](const Atom* atom) { return promise(*atom); };
    auto best = std::ranges::find(atoms, kPromiseOfTest, promise_of);
    work_ += (best - atoms.begin()) + std::ssize(comparisons);
    if (best == atoms.end()) {
      work_ += std::ssize(atoms) + std::ssize(denials);
      std::erase_if(denials, deny_if_ready);
      best = std::ranges::max_element(atoms, {}, promise_of);
    }
    if (best == atoms.end()) break;
    plan.push_back(match(**best, plan));
    atoms.erase(best);
  }
  plan.push_back({Action::end, &body});
  plan.shrink_to_fit();
  if ((steps_ += std::ssize(plan)) > kMostPlannedSteps || work_ > kMostPlanningWork)
    source_.fail(program_.rules.back().text,
                 "expected fewer or shorter rules; put their constants in a given table");
  return plan;
}

/// Moves the comparisons that are ready into the plan. An equation with one known side gives the other its
/// value.
void Planner::add_tests(std::vector<Comparison>& comparisons, Plan& plan) {
  const auto add_if_ready = [&](Comparison own) {
    if (is_known(own.left) && is_known(own.right)) {
      plan.push_back({Action::compare, nullptr, own});
      return true;
    }
    if (own.sign != Sign::equal || is_known(own.left) == is_known(own.right)) return false;
    if (is_known(own.left)) std::swap(own.left, own.right);
    plan.push_back({Action::assign, nullptr, own});
    known_[own.left] = plans_;
    return true;
  };
  while (std::erase_if(comparisons, add_if_ready) > 0) work_ += std::ssize(comparisons);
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
  if (atom.test == Atom::Test::off && !label_known) return -1;
  const Columns known = known_columns(atom);
  const bool tuple_known = (known | atom.free) == first_columns(predicate.arity());
  if (tuple_known && (label_known || predicate.kind == Kind::one)) return kPromiseOfTest;
  const bool joins_by_label = atom.test == Atom::Test::on && atom.label_variable >= 0 && label_known;
  const int selects = atom.test == Atom::Test::on && label_known ? 2 : atom.test == Atom::Test::off ? 1 : 0;
  return (tuple_known ? 6 : 8 * std::popcount(known)) + (joins_by_label ? 2 : 0) + selects;
}

/// The step for an atom, whose variables are known after it.
Step Planner::match(const Atom& atom, const Plan& before) {
  Step step{.action = Action::match, .atom = &atom, .known = known_columns(atom)};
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
    step.selection = number_of({atom.predicate, on ? -1 : atom.label}, selections_, program_.selections);
    if (step.known != 0) {
      step.selection_index = number_of({step.selection, step.known, on && step.label_known},
                                       selection_indexes_, program_.selection_indexes);
    }
  }
  return step;
}

}  // namespace amortix::detail::rules
