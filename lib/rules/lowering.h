// Turns a rule as it was written into clauses, and finds the faults that the grammar lets through.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "rules/program.h"

namespace amortix::detail::rules {

class Lowering {
 public:
  /// `program` has its predicates already, and gets the slots.
  Lowering(Source source, Program& program) : source_{source}, program_{program} {}

  /// The clause for one part of a head that is joined by "&", or else for the whole rule, which must be the
  /// program's last. It has no plans yet.
  [[nodiscard]] Clause lower(const syntax::Rule& rule, std::size_t part);

 private:
  using Scope = std::unordered_map<std::string_view, Slot>;

  Slot add_slot(Origin origin, Value value = {});
  Slot constant(Value value);
  Slot bound(const syntax::Term& term, const Scope& scope);
  Slot number(const syntax::Term& term, const Scope& scope);

  [[nodiscard]] int predicate_of(const syntax::Condition& literal) const;
  [[nodiscard]] int label_of(const syntax::Term& term, int predicate) const;
  [[nodiscard]] bool is_decided(const syntax::Condition& condition) const;
  Atom atom(const syntax::Condition& literal, Scope& scope, bool binds);

  Body body(const std::vector<syntax::Condition>& conditions, Scope& scope);
  Body inner_body(const syntax::Condition& whole, Scope& scope);
  void add_head(const syntax::Condition& head, Scope& scope);
  Total total(const syntax::Condition& whole, const Scope& outer);

  void finish(Body& body, const std::vector<Slot>& around);
  void finish(Total& total, const std::vector<Slot>& own);
  void mark_implied(const Atom& counted);

  Source source_;
  Program& program_;
  std::unordered_map<std::uint64_t, Slot> constants_;
  std::vector<int> uses_;  // It says how often each slot stands in its clause.
  Clause clause_{};
};

}  // namespace amortix::detail::rules
