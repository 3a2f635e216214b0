// What the rules know of one problem: a table for each predicate, whose strings are numbered as the program's
// are.
#pragma once

#include <compare>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/instance.h"
#include "rules/program.h"

namespace amortix::detail::rules {

class Facts {
 public:
  /// The arguments must outlive it. The instance's lists are the program's decided predicates.
  Facts(const Program& program, const Instance& instance);

  /// Takes the tuples of the instance's present problem, and throws if they are malformed. Returns false if
  /// they are those of the last problem, so that all that was worked out from them still holds.
  bool load();

  /// Makes the next problem count as new.
  void forget() { signature_.clear(); }

  [[nodiscard]] const Table& table(int predicate) const { return *tables_[predicate]; }
  [[nodiscard]] const ItemList& list(int predicate) const { return instance_.lists[predicate]; }

  /// In a problem from tables, a *numeral* such as 007 or 1.10 is stored as a string, so that it equals no
  /// other spelling of its number. It comes from here as a number that has a text.
  [[nodiscard]] PlainValue plain(Value value) const;

  /// The order of the values that two slots have in the frame.
  [[nodiscard]] std::partial_ordering order(Slot left, Slot right, std::span<const Value> frame) const;

  /// Whether some value of these two slots could be a number, and some other a string.
  [[nodiscard]] bool may_differ_in_kind(Slot a, Slot b) const { return (kinds_of(a) | kinds_of(b)) == 3; }

  /// Problems of one task have the same tuples if these bytes are equal.
  [[nodiscard]] std::string_view signature() const { return signature_; }

 private:
  /// These say which columns of a table hold some number, and which some string.
  struct Kinds {
    Columns numbers = 0;
    Columns strings = 0;
  };

  void sign(std::string& signature) const;
  void rename_symbols();
  void find_numerals();
  [[nodiscard]] PlainValue stored(Value value) const;
  [[nodiscard]] bool is_from_tables() const;
  void fill(int predicate);
  void fill_built_in(int predicate);
  [[noreturn]] void refuse_repeat(int predicate, int row) const;
  [[nodiscard]] Kinds kinds_in(const Table& table) const;
  [[nodiscard]] unsigned kinds_of(Slot slot) const;

  const Program& program_;
  const Instance& instance_;
  bool is_built_in_;
  std::vector<int> open_;  // These predicates get their tuples from the problem.

  std::vector<Table> own_;  // It has a table for each predicate that is not fixed.

  // These have an item for each predicate.
  std::vector<const Table*> tables_;
  std::vector<Kinds> kinds_;
  std::vector<Kinds> label_kinds_;

  std::vector<Value> renamed_;  // It has a value for each of the problem's symbols.

  // In a problem from tables, it has an item for each symbol of the program, and then for each of the
  // problem.
  std::vector<std::optional<double>> numerals_;

  std::string signature_;
  std::string next_signature_;
};

}  // namespace amortix::detail::rules
