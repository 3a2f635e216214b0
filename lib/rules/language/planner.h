// Orders the conditions of a clause into plans. It is greedy: a test runs as soon as its variables are known,
// and the next atom is the one that is likely to have the fewest matches.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "rules/language/program.h"

namespace amortix::detail::rules {

class Planner {
 public:
  /// `program` gets the indexes, the selections and the triggers that the plans need.
  Planner(Source source, Program& program) : source_{source}, program_{program} {}

  /// The clause must be at its place in the program.
  void plan(Clause& clause);

 private:
  /// The conditions of a body that its plan still lacks.
  struct Pending {
    const Body& body;
    std::vector<const Atom*> atoms = {};
    std::vector<const Body*> denials = {};
    std::vector<const Computation*> computations = {};
    std::vector<Comparison> comparisons = {};
  };

  void narrow_labels(Atom& atom) const;
  void plan_inner(Body& body);
  void plan_inner(Sum& sum);
  void plan_within(Body& body);
  void add_triggers(const Sum& sum);
  void add_triggers(const Body& inner, bool when_lost, bool when_gained);
  void add_trigger(const Atom& atom, const Body* inner, bool when_on, bool when_off);

  void begin(const std::vector<Slot>& known);
  Plan complete(const Body& body, Plan plan);
  void add_tests(Pending& pending, Plan& plan);
  bool add_if_ready(Comparison comparison, Plan& plan);
  bool add_if_ready(const Computation& computation, const Body& body, Plan& plan);
  bool add_computation(Pending& pending, Computation::Form form, Plan& plan);
  Step match(const Atom& atom, const Plan& before);

  [[nodiscard]] bool is_known(Slot slot) const;
  [[nodiscard]] Columns known_columns(const Atom& atom) const;
  [[nodiscard]] bool are_known(std::span<const Slot> slots) const;
  [[nodiscard]] bool awaits_computation(const Atom& atom) const;
  [[nodiscard]] int promise(const Atom& atom) const;

  Source source_;
  Program& program_;
  Clause* clause_ = nullptr;
  std::map<std::pair<int, int>, int> selections_;
  std::map<SelectionIndex, int> selection_indexes_;

  std::vector<std::int64_t> known_;  // A variable is known if it has the number of the present plan here.
  std::vector<bool> is_computed_;    // Such a slot can be had from others, which spares a scan for it.
  std::int64_t plans_ = 0;
  std::int64_t steps_ = 0;
  std::int64_t work_ = 0;
};

}  // namespace amortix::detail::rules
