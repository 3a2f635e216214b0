// The regular expressions of `pattern`, in the syntax that RE2 and Python share. They are compiled to a
// deterministic automaton over characters, by Thompson's construction and the subset construction.
//
// No library serves for this. RE2 does not give its automaton away, and libfa reads POSIX syntax as bytes and
// cannot be stopped when the states blow up.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "rules/language/source.h"

namespace amortix::detail::rules {

/// It starts in the state 0. Characters that the expression does not tell apart form a *letter*.
struct TextAutomaton {
  [[nodiscard]] int states() const { return static_cast<int>(accepts.size()); }

  /// The letter of each character of a text.
  [[nodiscard]] std::vector<int> spelling(std::string_view text) const;

  /// The state after those letters.
  [[nodiscard]] int after(int state, std::span<const int> spelling) const {
    for (const int letter : spelling) state = next[state * starts.size() + letter];
    return state;
  }

  std::vector<char32_t> starts;  ///< Each letter begins at one of these characters, and the first at 0.
  std::vector<int> next;         ///< It has a state for each state and letter.
  std::vector<bool> accepts;
};

/// `place` is the string in the rules that says `expression`. Throws a `Fault` if that is malformed or would
/// take too many states.
[[nodiscard]] TextAutomaton compile_regular_expression(std::string_view expression, std::string_view place,
                                                       Source source);

}  // namespace amortix::detail::rules
