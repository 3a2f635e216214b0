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

/// How amortix may hold a component's variable at 0 or 1, as branching and k-best need.
enum class Fixing {
  by_scores,  ///< With a finite score that outweighs all the others together.
  never,      ///< Not at all. Where the multipliers leave a gap, the answer is `bounded` or `unknown`.
};

/// A feasible set that only a function knows. Add it to models with `ModelBuilder::add_component`.
/// All uses of one `Component` and its copies are one class, with one cache in each solver.
class Component {
 public:
  /// From a finite score for each variable to an assignment (a 0 or 1 for each) with the largest
  /// total, whatever the model's sense; nothing if the feasible set is empty. The set must never
  /// change, and the maximum must be exact, or `optimal` means nothing.
  using Oracle = std::function<std::optional<std::vector<int>>(std::span<const double> scores)>;

  /// The name is for errors and statistics.
  Component(std::string name, int variables, Oracle oracle, Fixing fixing = Fixing::by_scores);

 private:
  friend class ModelBuilder;
  std::shared_ptr<const detail::UserComponent> state_;
};

}  // namespace amortix
