#include "rules/join.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

namespace amortix::detail::rules {
namespace {

// This is a few milliseconds. A pass that is shorter ends even after the deadline.
constexpr std::int64_t kStepsBetweenLooks = 200'000;

/// It has no branch, since the order of two values is hard to foresee.
bool fits(Sign sign, bool less, bool equal) {
  constexpr std::array<unsigned, 6> kOrders{0b001, 0b011, 0b010,
                                            0b101, 0b110, 0b100};  // A bit each for >, = and <.
  return (kOrders[static_cast<int>(sign)] >> (2 - 2 * static_cast<int>(less) - static_cast<int>(equal)) &
          1U) != 0;
}

}  // namespace

Join::Join(const Program& program, Facts& facts)
    : program_{program},
      facts_{facts},
      selections_{program, facts},
      frame_{program.frame},
      entries_(program.atoms) {}

void Join::begin(Labels labels, std::int64_t most_steps, RowSink* sink) {
  labels_ = labels;
  selections_.reset(labels);
  met_unordered_ = false;
  failed_ = nullptr;
  open_sums_ = 0;
  steps_ = 0;
  most_steps_ = most_steps;
  next_look_ = std::min(most_steps, kStepsBetweenLooks);
  sink_ = sink;
}

void Join::look_at_limits() {
  if (steps_ >= most_steps_) throw Stopped{false};
  if (sink_ != nullptr && sink_->time_is_up()) throw Stopped{true};
  next_look_ = std::min(most_steps_, steps_ + kStepsBetweenLooks);
}

void Join::fail(std::string_view cause) const {
  throw Error{fmt::format("{}: {}", program_.title(*clause_), cause)};
}

inline int Join::label_of(const Step& step) const {
  const Atom& atom = *step.atom;
  if (atom.label_variable < 0 || !step.label_known) return atom.label;
  const int label = facts_.labels(atom.predicate).find(frame_[atom.label_variable]);
  return label < 0 ? kNotALabel : label;
}

/// The matches of a plan's first atom, leaving its constant arguments aside.
inline std::int64_t Join::count_matches(const Step& first, Matches matches) {
  if (first.action != Step::Action::match) return 1;
  const Atom& atom = *first.atom;
  if (matches == Matches::possible || first.selection < 0) {
    const int labels = atom.label_variable >= 0 ? facts_.list(atom.predicate).width() : 1;
    return std::int64_t{facts_.table(atom.predicate).rows()} * labels;
  }
  const Selections::Selected& selected = selections_[first.selection];
  if (atom.test == Atom::Test::off) return std::ssize(selected.entries);
  if (atom.label >= 0) return selected.of_label[atom.label].count;
  return (selected.labels & atom.allowed_labels) == 0 ? 0 : std::ssize(selected.entries);
}

bool Join::has_at_most(const Body& body, double count) {
  const Step& first = body.plan[0];
  if (from_trigger_ || body.atoms.size() != 1 || first.action != Step::Action::match ||
      first.atom->test != Atom::Test::on || !first.label_known)
    return false;
  const int label = label_of(first);
  return (label < 0 ? 0 : selections_[first.selection].of_label[label].count) <= count;
}

bool Join::follow_best_plan(const Clause& clause, Goal goal) {
  const Step* best = nullptr;
  std::int64_t fewest = 0;
  for (const Plan& plan : clause.starts) {
    const std::int64_t count = count_matches(plan[0], goal.matches);
    if (count == 0) return false;
    if (best != nullptr && count >= fewest) continue;
    best = plan.data();
    fewest = count;
  }
  clause_ = &clause;
  from_trigger_ = false;
  return follow(best, goal);
}

bool Join::run(const Trigger& trigger, Entry entry, const Found& found) {
  const Step& first = trigger.plan[0];
  clause_ = trigger.clause;
  from_trigger_ = true;
  if (first.label_known && label_of(first) != entry.label) return false;
  return bind(first, facts_.table(first.atom->predicate)[entry.row]) &&
         go_on(first, entry, {Matches::actual, &found});
}

void Join::restore(const Atom& atom, Entry entry) {
  entries_[atom.id] = entry;
  for (int c = 0; const Slot slot : atom.arguments)
    frame_[slot] = facts_.table(atom.predicate)[entry.row][c++];
  if (atom.label_variable >= 0 && entry.label >= 0)
    frame_[atom.label_variable] = *facts_.labels(atom.predicate)[entry.label];
}

bool Join::follow(const Step* step, Goal goal) {
  for (;; ++step) {
    if (failed_ != nullptr && reads_undefined(*step)) [[unlikely]]
      return pass_over(*step, goal);
    switch (step->action) {
      case Step::Action::match:
        return match(*step, goal);
      case Step::Action::look_up:
        return look_up(*step, goal);
      case Step::Action::compute:
        return compute(*step, goal);
      case Step::Action::compare:
        if (!holds(step->comparison)) return false;
        break;
      case Step::Action::assign:
        frame_[step->comparison.left] = frame_[step->comparison.right];
        break;
      case Step::Action::deny:
        if (goal.matches == Matches::possible && step->body->decided) break;
        if (has_match(*step->body)) return false;
        break;
      case Step::Action::end:
        if (failed_ != nullptr) report(*failed_);
        if (met_unordered_) expect_ordered(*step->body);
        return goal.found == nullptr || (*goal.found)();
    }
  }
}

inline bool Join::has_match(const Body& denied) {
  const Step* const failed = std::exchange(failed_, nullptr);
  const bool found = follow(denied.plan.data(), {Matches::actual, nullptr});
  failed_ = failed;
  return found;
}

/// A number and a string pass for now. They are an error only if the rest of their body holds too, so that
/// the order of a plan makes no difference.
inline bool Join::holds(const Comparison& comparison) {
  const Value left = frame_[comparison.left], right = frame_[comparison.right];
  const bool needs_symbols = (left.is_symbol() || right.is_symbol()) && comparison.sign != Sign::equal &&
                             comparison.sign != Sign::unequal;
  if (!needs_symbols) return fits(comparison.sign, left.number() < right.number(), left == right);
  const std::partial_ordering order = facts_.order(comparison.left, comparison.right, frame_);
  met_unordered_ |= order == std::partial_ordering::unordered;
  return order == std::partial_ordering::unordered ||
         fits(comparison.sign, std::is_lt(order), std::is_eq(order));
}

void Join::expect_ordered(const Body& body) const {
  for (const auto& [left_slot, sign, right_slot] : body.comparisons) {
    if (sign == Sign::equal || sign == Sign::unequal ||
        facts_.order(left_slot, right_slot, frame_) != std::partial_ordering::unordered)
      continue;
    const PlainValue left = facts_.plain(frame_[left_slot]), right = facts_.plain(frame_[right_slot]);
    fail(fmt::format("{} and {} have no order, since one is a number and the other a string", left.written(),
                     right.written()));
  }
}

/// Gives the step's new variables their values from a row. Returns whether the row fits the others.
inline bool Join::bind(const Step& step, const Value* row) {
  count_steps();
  Columns binds = step.binds;
  for (const Slot slot : step.atom->arguments) {
    if ((binds & 1U) != 0) {
      frame_[slot] = *row;
    } else if (frame_[slot] != *row) {
      return false;
    }
    binds >>= 1U;
    ++row;
  }
  return true;
}

/// Takes an entry whose row has been bound, and which has passed its atom's test.
inline bool Join::go_on(const Step& step, Entry entry, Goal goal) {
  const Atom& atom = *step.atom;
  if (!step.label_known) {
    const Value label = *facts_.labels(atom.predicate)[entry.label];
    if (!step.binds_label && frame_[atom.label_variable] != label) return false;
    frame_[atom.label_variable] = label;
  }
  entries_[atom.id] = entry;
  return follow(&step + 1, goal);
}

bool Join::match(const Step& step, Goal goal) {
  const Atom& atom = *step.atom;
  const int label = label_of(step);
  if (label == kNotALabel && atom.test == Atom::Test::on) return false;
  if (step.same_row_as >= 0 && failed_ == nullptr)
    return match_labels(step, entries_[step.same_row_as].row, label, goal);

  const Table& table = facts_.table(atom.predicate);
  if ((step.known | atom.free) == first_columns(table.arity())) {
    const auto value_of = [&](int column) { return frame_[atom.arguments[column]]; };
    const int row = step.known == 1 && table.arity() == 1
                        ? table.find(value_of(0))
                        : table.find(std::max(0, step.index_of_used), value_of);
    count_steps();
    return row >= 0 && (atom.free == 0 || bind(step, table[row])) && match_labels(step, row, label, goal);
  }
  const bool selects =
      step.selection >= 0 && goal.matches == Matches::actual && !(from_trigger_ && step.known != 0);
  return selects ? match_selected(step, label, goal) : match_listed(step, label, goal);
}

bool Join::look_up(const Step& step, Goal goal) {
  const Atom& atom = *step.atom;
  const Table& table = facts_.table(atom.predicate);
  const auto value_of = [&](int column) { return frame_[atom.arguments[column]]; };
  const int row = table.find(table.index_of_keys(), value_of), label = label_of(step);
  if (row < 0) return pass_over(step, goal);
  return label != kNotALabel && bind(step, table[row]) && match_labels(step, row, label, goal);
}

bool Join::match_listed(const Step& step, int label, Goal goal) {
  const Atom& atom = *step.atom;
  const Table& table = facts_.table(atom.predicate);
  const auto value_of = [&](int column) { return frame_[atom.arguments[column]]; };
  const auto ends_at = [&](int row) {
    if (!bind(step, table[row])) return false;
    return (atom.free == 0 || table.find(step.index_of_used, value_of) == row) &&
           match_labels(step, row, label, goal);
  };
  if (step.known == 0 || table.rows() <= Table::kMostScanned) {
    for (int row = 0; row < table.rows(); ++row) {
      if (ends_at(row)) return true;
    }
    return false;
  }
  const Chains& chains = table.chains(step.index);
  for (int row = chains.first(hash_columns(step.known, value_of)); row >= 0; row = chains.next(row)) {
    if (ends_at(row)) return true;
  }
  return false;
}

bool Join::match_selected(const Step& step, int label, Goal goal) {
  const Atom& atom = *step.atom;
  const Table& table = facts_.table(atom.predicate);
  const Selections::Selected& selected = selections_[step.selection];
  const auto ends_at = [&](Entry entry) { return bind(step, table[entry.row]) && go_on(step, entry, goal); };
  const bool of_label = atom.test == Atom::Test::on && label != kOpen;
  const auto count = of_label ? selected.of_label[label].count : std::ssize(selected.entries);
  if (step.known != 0 && count > Table::kMostScanned) {
    const auto value_of = [&](int column) { return frame_[atom.arguments[column]]; };
    const Chains& chains = selections_.chains(step.selection_index);
    const std::uint64_t hash =
        Selections::hash_of_entry(program_.selection_indexes[step.selection_index], value_of, label);
    for (int e = chains.first(hash); e >= 0; e = chains.next(e)) {
      if ((!of_label || selected.entries[e].label == label) && ends_at(selected.entries[e])) return true;
    }
    return false;
  }
  if (!of_label) return std::ranges::any_of(selected.entries, ends_at);
  for (int e = selected.of_label[label].last; e >= 0; e = selected.previous[e]) {
    if (ends_at(selected.entries[e])) return true;
  }
  return false;
}

/// Goes on with each label of a row that passes the atom's test.
inline bool Join::match_labels(const Step& step, int row, int label, Goal goal) {
  const Atom& atom = *step.atom;
  if (atom.test == Atom::Test::listed || label == kNotALabel) return go_on(step, {row, label}, goal);
  const ItemList& list = facts_.list(atom.predicate);
  const int item = facts_.table(atom.predicate).item_of(row);
  const auto passes = [&](int own) {
    return goal.matches == Matches::possible || list.has(labels_, item, own) == (atom.test == Atom::Test::on);
  };
  if (label != kOpen) return passes(label) && go_on(step, {row, label}, goal);
  if (goal.matches == Matches::actual && !list.multi_label)
    return go_on(step, {row, labels_[list.first_group + item]}, goal);
  for (int own = 0; own < list.width(); ++own) {
    count_steps();
    if (passes(own) && go_on(step, {row, own}, goal)) return true;
  }
  return false;
}

}  // namespace amortix::detail::rules
