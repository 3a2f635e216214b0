// Whatever can maximise itself is a component: a parser, a matching algorithm, another solver.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace amortix {

namespace detail {
struct UserComponent;
}  // namespace detail

/// How amortix may force a variable of a `Component` to 0 or 1. It needs to do so to try both values in a
/// search, to forbid a variable, and to find the k best answers.
enum class Fixing {
  /// amortix gives the variable a finite score that outweighs all the others together.
  by_scores,
  /// amortix never forces a variable, so an answer may stay `bounded` or `unknown`. Forbidding one of the
  /// variables, or asking for the k best answers, is an error.
  never,
};

/// A constraint on some 0-1 variables that is given by a function of your own, such as a parser or a matching
/// algorithm. The function, called the oracle, finds the best allowed assignment for any scores.
///
/// Add it to models with `ModelBuilder::add_component`. All uses of one `Component` and of its copies share
/// one cache in each solver.
class Component {
 public:
  /// Takes a finite score for each variable, and returns the allowed assignment (a 0 or 1 for each) with the
  /// largest total, even in a model that minimises. It returns `std::nullopt` if no assignment is allowed.
  /// The allowed assignments must never change, and the maximum must be exact, or `optimal` means nothing.
  using Oracle = std::function<std::optional<std::vector<int>>(std::span<const double> scores)>;

  /// Makes a component over `variables` variables. `name` appears in errors and statistics. Throws `Error` if
  /// the oracle is empty or there is no variable.
  Component(std::string name, int variables, Oracle oracle, Fixing fixing = Fixing::by_scores);

 private:
  friend class ModelBuilder;
  std::shared_ptr<const detail::UserComponent> state_;
};

}  // namespace amortix
