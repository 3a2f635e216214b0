// An automaton reads the labels of a list's items in order, and accepts or rejects them. A *state* is what it
// has to remember for that.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "base/lists.h"

namespace amortix::detail {

/// Which label may follow which. Each label needs one state before it, and leaves one *open* after it.
struct Succession {
  struct Label {
    int label;
    int needs;
  };

  /// Lets every label follow every other.
  explicit Succession(int labels)
      : Succession{std::vector<int>(labels), std::vector<int>(labels), 1, false} {}
  Succession(std::vector<int> needed, std::vector<int> opened, int state_count, bool is_strict);

  [[nodiscard]] int labels() const { return static_cast<int>(opens.size()); }

  /// Whether a label that needs `needed` may follow one that leaves `open`. The start of the list leaves the
  /// state 0, and its end needs that.
  [[nodiscard]] bool joins(int open, int needed) const {
    // Written with `||`, this would be two branches that are each hard to foresee.
    return std::min<unsigned>(needed ^ open, needed ^ (strict ? -1 : 0)) == 0;
  }

  std::vector<int> needs;
  std::vector<int> opens;
  int states;
  bool strict;  ///< Otherwise any state will do for a label that needs the state 0.

  // In each of these lists, the labels that need the state 0 come first.
  std::vector<std::vector<Label>> openers;  ///< For each state, it lists the labels that leave it open.
  std::vector<Label> all;
};

/// It starts in the state 0, and has at most one arc for each state and label.
class Automaton {
 public:
  struct Arc {
    int from;
    int label;
    int to;
  };

  /// `accepts` says for each state whether the list may end there. With `falls_back`, a state that lacks an
  /// arc for some label takes that of the state 0, which spares a chunking scheme most of its arcs.
  Automaton(int labels, std::vector<Arc> arcs, std::vector<bool> accepts, bool falls_back = false);

  [[nodiscard]] int labels() const { return arcs_.size(); }
  [[nodiscard]] int states() const { return static_cast<int>(accepts_.size()); }
  [[nodiscard]] std::size_t arcs() const { return arcs_.items(); }

  /// −1 if the label may not come in that state.
  [[nodiscard]] int after(int state, int label) const;
  [[nodiscard]] bool may_end_in(int state) const { return accepts_[state]; }
  [[nodiscard]] bool accepts(std::span<const int> labels) const;

  /// A *local* automaton says no more than its succession, as a chunking scheme does: each label has one arc,
  /// which begins, continues or ends a stay in one state other than 0. That gives it few rows and quick
  /// passes. The succession of any other automaton allows everything.
  [[nodiscard]] bool is_local() const { return is_local_; }
  [[nodiscard]] const Succession& succession() const { return succession_; }

  /// Equal texts mean equal automata. Saved caches may hold it.
  [[nodiscard]] std::string text() const;

 private:
  Lists<Arc> arcs_;  // It has a list for each label, which is sorted by `from`.
  std::vector<bool> accepts_;
  bool falls_back_;
  bool is_local_;
  Succession succession_;
};

}  // namespace amortix::detail
