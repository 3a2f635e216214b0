// What the rules know of one problem: a table for each predicate, whose strings are numbered as the program's
// are.
#pragma once

#include <compare>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/instance.h"
#include "model/unit.h"
#include "rules/language/program.h"

namespace amortix::detail::rules {

class Facts {
 public:
  /// The arguments must outlive it. The instance's lists are the program's decided predicates.
  Facts(const Program& program, const Instance& instance);

  /// How a problem differs from the last. Under `limits`, it does so only in values whose predicates are not
  /// `is_built_upon`.
  enum class Change { none, limits, tuples };

  /// Takes the tuples of the instance's present problem, and throws if they are malformed.
  Change load();

  /// Makes the next problem count as new.
  void forget() { signature_.clear(); }

  [[nodiscard]] const Table& table(int predicate) const { return *tables_[predicate]; }
  [[nodiscard]] const Table& labels(int predicate) const { return *labels_[predicate]; }

  /// The groups of a decided predicate.
  [[nodiscard]] const ItemList& list(int predicate) const { return *lists_[predicate]; }

  /// Gives a defined predicate its tuples and, if it is decided, the groups from `first_group` on.
  void define(int predicate, const Interner<Value>& tuples, int first_group);

  /// The value that equals a result of arithmetic.
  [[nodiscard]] Value value_of(const Number& number) {
    return std::abs(number.real) < kLargestWhole || !number.is_whole ? Value::of_number(number.real)
                                                                     : long_whole(number);
  }

  /// In a problem from tables, a *numeral* such as 007 or 1.10 is stored as a string, so that it equals no
  /// other spelling of its number. It comes from here as a number that has a text.
  [[nodiscard]] PlainValue plain(Value value) const;

  /// The order of the values that two slots have in the frame.
  [[nodiscard]] std::partial_ordering order(Slot left, Slot right, std::span<const Value> frame) const;

  /// The order of two values in one column. Throws if one is a number and the other a string, and `what` is
  /// then what the error blames.
  [[nodiscard]] bool precedes(Value a, Value b, std::string_view what) const;

  /// Whether some value of these two slots could be a number, and some other a string.
  [[nodiscard]] bool may_differ_in_kind(Slot a, Slot b) const { return (kinds_of(a) | kinds_of(b)) == 3; }

  /// Whether the problem lists any string or long number, or has come from tables.
  [[nodiscard]] bool has_symbols() const { return has_symbols_; }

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
  Change fill(int predicate, bool may_keep);
  void fill_built_in(int predicate);
  void count_labels(int predicate);
  [[nodiscard]] Value long_whole(const Number& number);
  [[noreturn]] void refuse_repeat(int predicate, int row) const;
  [[nodiscard]] Kinds kinds_in(const Table& table) const;
  [[nodiscard]] unsigned kinds_of(Slot slot) const;

  const Program& program_;
  const Instance& instance_;
  bool is_built_in_;
  bool takes_tuples_ = false;  // A problem may list some predicate's tuples itself.
  std::vector<int> open_;      // These predicates get their tuples from the problem.

  // These have an item for each predicate. The pointers lead to the program, to the instance or into `own_`.
  struct Own {
    Table tuples;
    Table labels = Table{};
    ItemList list = {};
  };
  std::vector<std::unique_ptr<Own>> own_;  // It is null for a fixed predicate.
  std::vector<const Table*> tables_;
  std::vector<const Table*> labels_;
  std::vector<const ItemList*> lists_;
  std::vector<Kinds> kinds_;
  std::vector<Kinds> label_kinds_;

  std::vector<Value> renamed_;  // It has a value for each of the problem's symbols.

  bool has_symbols_ = false;
  Symbols computed_;  // These long numbers come after the problem's symbols.

  // In a problem from tables, it has an item for each symbol of the program, and then for each of the
  // problem.
  std::vector<std::optional<double>> numerals_;

  std::string signature_;
  std::string next_signature_;
};

}  // namespace amortix::detail::rules
