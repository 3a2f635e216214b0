#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "model/outline.h"

namespace amortix::detail::sum {

/// Reads the labels of a list's items in order, and tells whether they keep an outline's counts and needs. A
/// *state* is what it has to remember for that. It starts in state 0.
struct Automaton {
  /// None if the states would be too many.
  [[nodiscard]] static std::optional<Automaton> of(const Outline& outline);

  [[nodiscard]] int states() const { return static_cast<int>(accepts.size()); }

  /// −1 if the label breaks a constraint.
  [[nodiscard]] int after(int state, int label) const { return next[state * width + label]; }

  /// The first `items` items can only lead to the states below this.
  [[nodiscard]] int states_within(std::size_t items) const {
    return reached[std::min(items, reached.size() - 1)];
  }

  int width;
  std::vector<int> next = {};
  std::vector<bool> accepts = {};  ///< It says whether the list may end in each state.
  std::vector<int> reached = {};
};

}  // namespace amortix::detail::sum
