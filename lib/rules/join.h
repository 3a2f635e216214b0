// Follows plans through the tables of one problem, as nested loops. A match is a value for each variable,
// which stands in the frame, and an entry for each atom.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <vector>

#include "rules/selections.h"

namespace amortix::detail::rules {

class Join {
 public:
  /// Whether the decided atoms of a match hold under the labelling, or only could hold under some labelling.
  enum class Matches { actual, possible };

  /// It is called for each match, and returns true to end the join.
  using Found = std::function<bool()>;

  /// Thrown out of a join that has used up its steps, or its time.
  struct Stopped {
    bool by_time;
  };

  /// The arguments must outlive it.
  Join(const Program& program, Facts& facts);

  /// Begins a pass of at most so many steps, each of which looks at one tuple. `sink` tells the time, unless
  /// it is null. A pass that asks only for possible matches needs no labels.
  void begin(Labels labels, std::int64_t most_steps, RowSink* sink);

  // These three return true if `found` has ended them.

  /// Finds the matches of a clause's body.
  bool run(const Clause& clause, Matches matches, const Found& found) {
    ++steps_;
    const Step* const gate = matches == Matches::actual ? clause.gate : nullptr;
    if (gate != nullptr && (selections_[gate->selection].labels & gate->atom->allowed_labels) == 0)
      return false;
    return follow_best_plan(clause, {matches, &found});
  }

  /// Finds those of an inner body, for the present match of the body around it.
  bool run(const Body& body, Matches matches, const Found& found) {
    return follow(body.plan.data(), {matches, &found});
  }

  /// Finds the actual matches in which the trigger's atom has this entry. It builds no index over the
  /// labelling, which would cost more than a few changes do.
  bool run(const Trigger& trigger, Entry entry, const Found& found);

  /// Calls `visit` once for each term that a sum could have, at the first match that gives it.
  void each_term(const Sum& sum, const std::function<void()>& visit);

  /// The value of a slot, which the rule needs to be a number. `role` is what an error calls it.
  [[nodiscard]] Number number(Slot slot, std::string_view role) const;

  /// Fails where there is no result.
  [[nodiscard]] Number calculated(Operation operation, const Number& left, const Number& right) const;

  /// Whether it is plain, without a join, that an inner body has no more actual matches than that.
  [[nodiscard]] bool has_at_most(const Body& body, double count);

  [[nodiscard]] Value value(Slot slot) const { return frame_[slot]; }
  [[nodiscard]] Entry entry(const Atom& atom) const { return entries_[atom.id]; }

  /// Gives an atom and its variables what they had in an earlier match.
  void restore(const Atom& atom, Entry entry);
  void restore(Slot slot, Value value) { frame_[slot] = value; }

  [[nodiscard]] std::int64_t steps() const { return steps_; }
  void count_steps(std::int64_t count = 1) {
    if ((steps_ += count) >= next_look_) [[unlikely]]
      look_at_limits();
  }

  /// Throws an `Error` that names the rule of the present clause.
  [[noreturn]] void fail(std::string_view cause) const;

 private:
  struct Goal {
    Matches matches;
    const Found* found;  // If it is null, the first match ends the join.
  };

  /// A label is one of these, if it is no index.
  static constexpr int kOpen = -1, kNotALabel = -2;

  [[nodiscard]] int label_of(const Step& step) const;
  [[nodiscard]] std::int64_t count_matches(const Step& first, Matches matches);
  bool follow_best_plan(const Clause& clause, Goal goal);
  bool follow(const Step* step, Goal goal);
  bool has_match(const Body& denied);
  bool match(const Step& step, Goal goal);
  bool look_up(const Step& step, Goal goal);
  bool match_listed(const Step& step, int label, Goal goal);
  bool match_selected(const Step& step, int label, Goal goal);
  bool match_labels(const Step& step, int row, int label, Goal goal);
  bool go_on(const Step& step, Entry entry, Goal goal);
  bool bind(const Step& step, const Value* row);
  bool holds(const Comparison& comparison);
  void expect_ordered(const Body& body) const;

  void look_at_limits();

  // These are in computing.cpp.
  bool compute(const Step& step, Goal goal);
  bool go_through_range(const Step& step, Goal goal);
  [[nodiscard]] std::optional<Number> number_in(Slot slot) const;
  [[nodiscard]] Number total_of(const Sum& sum);
  [[nodiscard]] bool reads_undefined(const Step& step) const;
  bool pass_over(const Step& step, Goal goal);
  [[noreturn]] void report(const Step& failed) const;
  [[noreturn]] void refuse_two_terms(std::span<const Value> named, Value first, Value second) const;

  /// The values of a sum's named variables so far, and the inputs of the term for each.
  struct Terms {
    Interner<Value> named;
    std::vector<Value> inputs;
  };

  const Program& program_;
  Facts& facts_;
  Selections selections_;
  std::vector<Value> frame_;
  std::vector<Entry> entries_;

  Labels labels_;
  const Clause* clause_ = nullptr;
  bool from_trigger_ = false;
  bool met_unordered_ = false;  // Some comparison of this pass had a number and a string.

  // A step that has no result leaves its slots undefined, and the conditions on those pass. It is an error
  // only if all others hold, so that a guard protects an expression wherever it stands.
  const Step* failed_ = nullptr;

  std::deque<Terms> terms_;  // Sums within each other each take one.
  std::size_t open_sums_ = 0;

  std::int64_t steps_ = 0;
  std::int64_t most_steps_ = 0;
  std::int64_t next_look_ = 0;
  RowSink* sink_ = nullptr;
};

}  // namespace amortix::detail::rules
