#include "rules/lowering.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.h"

namespace amortix::detail::rules {
namespace {

using Test = Atom::Test;

// Each clause has slots of its own, so a long head multiplies those of its body.
constexpr std::size_t kMostSlots = 4'000'000;

bool has(const std::vector<Slot>& slots, Slot slot) { return std::ranges::find(slots, slot) != slots.end(); }

template <class Visit>
void each_slot(const Atom& atom, const Visit& visit) {
  for (const Slot slot : atom.arguments) visit(slot);
  if (atom.label_variable >= 0) visit(atom.label_variable);
}

/// Where a tuple is known to be listed, "it is not so that it has this label" becomes an atom, which a join
/// can start from.
void turn_denials_into_atoms(Body& body, const std::vector<int>& uses) {
  std::erase_if(body.denied, [&](const Body& denied) {
    if (denied.atoms.size() != 1 || !denied.comparisons.empty() || !denied.denied.empty()) return false;
    Atom off = denied.atoms[0];
    const auto same_tuple = std::ranges::find_if(body.atoms, [&](const Atom& other) {
      return other.predicate == off.predicate && other.arguments == off.arguments;
    });
    const bool has_label = off.label >= 0 || (off.test == Test::on && uses[off.label_variable] > 1);
    if (off.test != Test::on || !has_label || same_tuple == body.atoms.end()) return false;
    off.test = Test::off;
    if (off.label >= 0 && same_tuple->test == Test::listed) body.atoms.erase(same_tuple);
    body.atoms.push_back(std::move(off));
    return true;
  });
}

}  // namespace

Clause Lowering::lower(const syntax::Rule& rule, std::size_t part) {
  if (uses_.size() > kMostSlots)
    source_.fail(rule.text, "expected fewer rules; put their constants in a given table");
  clause_ = {static_cast<int>(program_.clauses.size()), static_cast<int>(program_.rules.size()) - 1};
  Scope scope;
  clause_.body = body(rule.body, scope);
  for (const auto& [name, slot] : scope) clause_.variables.push_back({name, slot});
  std::ranges::sort(clause_.variables, {}, &Clause::Variable::slot);
  if (rule.cost) {
    for (const syntax::Condition& condition : rule.body) {
      const auto wildcard = std::ranges::find_if(condition.terms, &syntax::Term::is_wildcard);
      if (!condition.negated && wildcard != condition.terms.end())
        source_.fail(wildcard->text,
                     "expected a variable; a rule with a cost pays for each value of its variables");
    }
    clause_.cost = number(*rule.cost, scope);
    if (rule.cost->constant && program_.symbols.plain(*rule.cost->constant).number < 0)
      source_.fail(rule.cost->text, "expected a cost of 0 or more");
    for (const Clause::Variable& variable : clause_.variables) ++uses_[variable.slot];
  }

  if (rule.needs_all) clause_.head = rule.head[part].text;
  for (const syntax::Condition& head :
       std::span{rule.head}.subspan(part, rule.needs_all ? 1 : rule.head.size()))
    add_head(head, scope);

  std::vector<Slot> own(clause_.variables.size());
  std::ranges::transform(clause_.variables, own.begin(), &Clause::Variable::slot);
  finish(clause_.body, {});
  for (const Atom& atom : clause_.body.atoms) {
    each_slot(atom, [&](Slot slot) {
      const bool is_anonymous = program_.origins[slot].predicate >= 0 && !has(own, slot);
      if (is_anonymous && atom.test == Test::on) clause_.variables.push_back({"_", slot});
    });
  }
  if (clause_.total) finish(*clause_.total, own);
  return std::move(clause_);
}

/// `own` has the clause's named variables.
void Lowering::finish(Total& total, const std::vector<Slot>& own) {
  finish(total.body, own);
  const auto is_local = [&](Slot slot) {
    return program_.origins[slot].predicate >= 0 && !has(own, slot) && !has(total.named, slot);
  };
  for (const Atom& atom : total.body.atoms) {
    each_slot(atom, [&](Slot slot) { total.may_repeat |= is_local(slot) && uses_[slot] > 1; });
    const auto local = std::ranges::find_if(atom.arguments, is_local);
    if (std::ranges::count_if(atom.arguments, is_local) == 1 && *local == total.weight)
      total.weight_table = {atom.predicate, static_cast<int>(local - atom.arguments.begin())};
  }
  const bool is_cap = !total.weight && total.sign == Sign::at_most &&
                      program_.origins[total.limit].predicate < 0 &&
                      program_.symbols.plain(program_.frame[total.limit]).number >= 0;
  for (const Atom& counted : total.body.atoms) {
    if (is_cap && !clause_.cost && counted.test == Test::on) mark_implied(counted);
  }
}

/// In `seat(_, t) -> count(g: seat(g, t)) <= 8`, the body only says which values t takes. A row without that
/// condition is far tighter.
void Lowering::mark_implied(const Atom& counted) {
  for (Atom& atom : clause_.body.atoms) {
    if (atom.predicate != counted.predicate || atom.test != Test::on || atom.label != counted.label ||
        atom.label_variable != counted.label_variable)
      continue;
    Columns differing = 0, unused = 0;
    for (std::size_t c = 0; c < atom.arguments.size(); ++c) {
      const Slot slot = atom.arguments[c];
      differing |= slot != counted.arguments[c] ? 1U << c : 0U;
      unused |= uses_[slot] == 1 && program_.origins[slot].predicate >= 0 ? 1U << c : 0U;
    }
    if (differing != unused) continue;
    atom.implied = unused;
    std::erase_if(clause_.variables, [&](const Clause::Variable& own) {
      return uses_[own.slot] == 1 && has(atom.arguments, own.slot);
    });
  }
}

Slot Lowering::add_slot(Origin origin, Value value) {
  program_.frame.push_back(value);
  program_.origins.push_back(origin);
  uses_.push_back(1);
  return static_cast<Slot>(uses_.size()) - 1;
}

Slot Lowering::constant(Value value) {
  const auto [known, is_new] = constants_.try_emplace(value.bits);
  if (is_new) known->second = add_slot({}, value);
  ++uses_[known->second];
  return known->second;
}

/// The slot of a constant, or of a variable that must have been bound.
Slot Lowering::bound(const syntax::Term& term, const Scope& scope) {
  if (term.constant) return constant(*term.constant);
  if (term.is_wildcard())
    source_.fail(term.text, "expected a variable or a constant; _ can only stand in a literal");
  const auto found = scope.find(term.text);
  if (found == scope.end()) {
    const bool is_string = program_.symbols.find(term.text) >= 0;
    source_.fail(
        term.text,
        fmt::format("the variable {} is not bound; expected {}", term.text,
                    is_string
                        ? fmt::format("the string {:?}, or a literal that binds it", term.text)
                        : R"(it in a literal without "not", in the body or inside exists, count or sum)"));
  }
  ++uses_[found->second];
  return found->second;
}

Slot Lowering::number(const syntax::Term& term, const Scope& scope) {
  if (term.constant && program_.symbols.plain(*term.constant).is_string)
    source_.fail(term.text, "expected a number or a variable, but found a string");
  const Slot slot = bound(term, scope);
  if (!term.constant) clause_.alike.emplace_back(slot, constant(Value::of_number(0)));
  return slot;
}

int Lowering::predicate_of(const syntax::Condition& literal) const {
  const int index = program_.find(literal.predicate);
  if (index < 0) source_.fail(literal.predicate, program_.unknown(literal.predicate));
  return index;
}

int Lowering::label_of(const syntax::Term& term, int predicate) const {
  const Value value = term.constant.value_or(Value{});
  const int label = program_.predicates[predicate].labels.find(value);
  if (label < 0)
    source_.fail(term.text, program_.unknown_label({&predicate, 1}, program_.symbols.plain(value)));
  return label;
}

bool Lowering::is_decided(const syntax::Condition& condition) const {
  return condition.form == syntax::Condition::Form::literal && !condition.listed &&
         predicate_of(condition) < program_.decided;
}

/// The literal's atom, whether or not it is negated. With `binds`, new variables join the scope.
Atom Lowering::atom(const syntax::Condition& literal, Scope& scope, bool binds) {
  Atom atom{predicate_of(literal), is_decided(literal) ? Test::on : Test::listed, {}};
  Predicate& predicate = program_.predicates[atom.predicate];
  predicate.used = true;
  const bool has_labels = predicate.kind == Kind::one || predicate.kind == Kind::any;
  const bool labelled = has_labels && !literal.listed;
  if (std::ssize(literal.terms) != predicate.arity() + (labelled ? 1 : 0)) {
    source_.fail(literal.text,
                 fmt::format("expected {}{}({}{}), but found {} term{}", literal.listed ? "listed " : "",
                             predicate.name, fmt::join(predicate.arguments, ", "), labelled ? ", label" : "",
                             literal.terms.size(), literal.terms.size() == 1 ? "" : "s"));
  }
  const auto slot_of = [&](int column) {
    const syntax::Term& term = literal.terms[column];
    if (term.is_wildcard()) return add_slot({atom.predicate, column});
    if (!binds || term.constant || scope.contains(term.text)) return bound(term, scope);
    return scope[term.text] = add_slot({atom.predicate, column});
  };
  for (int column = 0; column < predicate.arity(); ++column) atom.arguments.push_back(slot_of(column));
  const syntax::Term& last = literal.terms.back();
  if (!labelled) {
    atom.label = atom.test == Test::on ? 0 : -1;
  } else if (last.constant) {
    atom.label = label_of(last, atom.predicate);
  } else if (last.is_wildcard() && predicate.kind == Kind::one) {
    atom.test = Test::listed;  // It has some label.
  } else {
    atom.label_variable = slot_of(predicate.arity());
  }
  return atom;
}

/// Adds the variables that the conditions bind to `scope`.
Body Lowering::body(const std::vector<syntax::Condition>& conditions, Scope& scope) {
  Body body;
  for (const syntax::Condition& own : conditions) {
    if (own.form == syntax::Condition::Form::literal && !own.negated)
      body.atoms.push_back(atom(own, scope, true));
  }
  for (const syntax::Condition& own : conditions) {
    if (own.negated) body.denied.push_back({{atom(own, scope, false)}});
    if (own.form != syntax::Condition::Form::comparison) continue;
    const Comparison comparison{bound(own.terms[0], scope), own.sign, bound(own.terms[1], scope)};
    body.comparisons.push_back(comparison);
    if (own.sign == Sign::equal || own.sign == Sign::unequal) continue;
    clause_.alike.emplace_back(comparison.left, comparison.right);
    const auto plain = [&](int side) {
      return program_.symbols.plain(own.terms[side].constant.value_or(Value{}));
    };
    if (own.terms[0].constant && own.terms[1].constant && plain(0).is_string != plain(1).is_string)
      source_.fail(own.text,
                   "expected two numbers or two strings, since a number and a string have no order");
  }
  return body;
}

/// The body of an `exists`, `count` or `sum`. `scope` is a copy of the rule's.
Body Lowering::inner_body(const syntax::Condition& whole, Scope& scope) {
  Scope named;
  for (const syntax::Term& term : whole.named) {
    if (scope.contains(term.text))
      source_.fail(term.text,
                   fmt::format("expected a new variable, but the body has bound {} already", term.text));
    if (!named.try_emplace(term.text).second)
      source_.fail(term.text, fmt::format("expected a new variable, but {} is named twice", term.text));
  }
  const syntax::Condition* decided = nullptr;
  for (const syntax::Condition& own : whole.body) {
    if (is_decided(own) && std::exchange(decided, &own) != nullptr)
      source_.fail(own.text,
                   "expected a guard (a given table, listed or a comparison); only one literal here may be "
                   "decided, so give a conjunction a flag of its own");
  }
  for (std::size_t t = 0;
       decided != nullptr && whole.form != syntax::Condition::Form::exists && t < decided->terms.size();
       ++t) {
    const syntax::Term& term = decided->terms[t];
    if (term.constant || scope.contains(term.text) || (named.contains(term.text) && !term.is_wildcard()))
      continue;
    source_.fail(
        term.text,
        fmt::format(R"(expected a variable that is named before the ":" or bound by the body, but found {})",
                    term.text));
  }
  Body inner = body(whole.body, scope);
  for (const syntax::Term& term : whole.named) --uses_[bound(term, scope)];
  return inner;
}

/// A clause is broken where every option of its head is false.
void Lowering::add_head(const syntax::Condition& head, Scope& scope) {
  Body& body = clause_.body;
  if (head.form == syntax::Condition::Form::exists) {
    Scope inner = scope;
    body.denied.push_back(inner_body(head, inner));
  } else if (head.form != syntax::Condition::Form::literal) {
    clause_.total = total(head, scope);
  } else if (head.negated) {
    body.atoms.push_back(atom(head, scope, false));
  } else {
    body.denied.push_back({{atom(head, scope, false)}});
  }
}

Total Lowering::total(const syntax::Condition& whole, const Scope& outer) {
  Scope scope = outer;
  Total total{inner_body(whole, scope), {}, std::nullopt, whole.sign, number(whole.terms[0], outer), false};
  for (const syntax::Term& term : whole.named) total.named.push_back(bound(term, scope));
  if (whole.form == syntax::Condition::Form::sum) total.weight = number(whole.terms[1], scope);
  return total;
}

/// Sets what follows once the whole clause is known. `around` has the variables of the bodies around this
/// one.
void Lowering::finish(Body& body, const std::vector<Slot>& around) {
  turn_denials_into_atoms(body, uses_);
  std::vector<Slot> visible = around;
  const auto note = [&](Slot slot) {
    if (has(around, slot) && !has(body.outer, slot)) body.outer.push_back(slot);
  };
  for (Atom& atom : body.atoms) {
    atom.id = program_.atoms++;
    body.decided |= atom.test != Test::listed;
    each_slot(atom, note);
    each_slot(atom, [&](Slot slot) { visible.push_back(slot); });
    for (std::size_t c = 0; atom.test == Test::listed && c < atom.arguments.size(); ++c)
      atom.free |= uses_[atom.arguments[c]] == 1 ? 1U << c : 0U;
  }
  for (const Comparison& comparison : body.comparisons) {
    note(comparison.left);
    note(comparison.right);
  }
  for (Body& denied : body.denied) {
    finish(denied, visible);
    body.decided |= denied.decided;
    for (const Slot slot : denied.outer) note(slot);
  }
}

}  // namespace amortix::detail::rules
