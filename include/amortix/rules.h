// Any task that a few rules can state: what is predicted, and what must hold. docs/rules.md teaches the
// language.
//
//     const amortix::Rules task{R"(
//         flag match(left, right)
//         listed match(a, _) -> count(b: match(a, b)) <= 1)"};
//     amortix::Rules::Problem problem;
//     problem.add("match", {"Ada", 7}, {1.5});
#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "amortix/detail/access.h"
#include "amortix/own_rows.h"
#include "amortix/result.h"
#include "amortix/scores.h"

namespace amortix {

/// Immutable and cheap to copy.
class Rules {
 public:
  struct Schema {
    std::string rules;  ///< The text of a rules file.
  };

  /// A parameter that takes a number or a string. Like `std::string_view`, it does not own the string.
  class Argument {
   public:
    template <std::integral Whole>
    Argument(Whole number) {
      value_.emplace<std::conditional_t<std::is_signed_v<Whole>, std::int64_t, std::uint64_t>>(number);
    }
    Argument(double number) : value_{number} {}

    template <std::convertible_to<std::string_view> Text>
    Argument(const Text& text) : value_{std::string_view{text}} {}

   private:
    friend class Rules;
    std::variant<std::int64_t, std::uint64_t, double, std::string_view> value_;
  };

  /// The listed tuples of each predicate. A name that the task lacks, or a tuple that is listed twice, is an
  /// error when the problem is solved.
  class Problem : public detail::WholeProblem {
   public:
    /// Lists a tuple, and returns its index among the predicate's. It has a score for each label, or one if
    /// the predicate is a `flag`, or none if it is `given`.
    int add(std::string_view predicate, std::span<const Argument> arguments, Scores scores = {});
    int add(std::string_view predicate, std::initializer_list<Argument> arguments, Scores scores = {}) {
      return add(predicate, std::span{arguments.begin(), arguments.size()}, scores);
    }

    /// Lists `count` tuples of a predicate with one argument, whose scores follow each other. Each has its
    /// own index as that argument.
    void add_items(std::string_view predicate, int count, Scores scores);

    /// Empties the problem and keeps its memory for the next.
    void clear() { data_.clear(); }

    /// For `add_row`. `predicate` is from `Rules::predicate`, and a flag's one label is 0.
    [[nodiscard]] static Choice has(int predicate, int tuple, int label = 0) {
      return {predicate, tuple, label};
    }
  };

  struct Answer : Result {
    /// A list for each decided predicate, in the order of `Rules::predicate`; each is empty unless
    /// `feasible()`. `one` has the index of each tuple's label, `flag` has 0 or 1 for each tuple, and `any`
    /// has 0 or 1 for each label of each tuple.
    std::vector<std::vector<int>> labels;

    /// A list for each of the same predicates, which is empty unless that is a `partition`. It has two
    /// numbers for each pair: the cluster of its first item, and that of its second. They count from 0.
    std::vector<std::vector<int>> clusters = {};
  };

  /// Throws an error with the line and the column if the text is faulty.
  explicit Rules(std::string_view text);
  explicit Rules(const Schema& schema) : Rules{schema.rules} {}

  /// The index of a `one`, `any` or `flag` among all of those, in the order of their declarations. Throws for
  /// any other name.
  [[nodiscard]] int predicate(std::string_view name) const;

  /// The labels of that predicate, with any number as its digits.
  [[nodiscard]] std::span<const std::string> labels(int predicate) const;

  [[nodiscard]] const Schema& schema() const;

 private:
  friend struct detail::Access;
  std::shared_ptr<const detail::Preset> preset_;
};

/// The text of a schema file that holds the rules.
[[nodiscard]] std::string to_json(const Rules::Schema& schema);

}  // namespace amortix
