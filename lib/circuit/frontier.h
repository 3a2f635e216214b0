// Compiles a *narrow* structure from the top down, in time linear in its length. The *frontier* between two
// layers is the rows with groups on both sides, and a node is what they have to remember. For most rows that
// is one bit, since like a clause they hold as soon as one group has the right label. Any other row keeps its
// sum.
//
// Unlike circuit/builder.h it never merges nodes by their futures, so it suits only structures that are long
// and thin, such as rules along a sequence. On those it is quicker by orders of magnitude.
#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

#include "base/budget.h"
#include "base/interner.h"
#include "base/lists.h"
#include "circuit/diagram.h"
#include "model/reach.h"
#include "model/structure.h"
#include "model/unit.h"

namespace amortix::detail {

/// Whether every sum of the row is a whole number that a double holds exactly, in any order.
[[nodiscard]] bool has_exact_sums(const Row& row);
[[nodiscard]] bool has_exact_sums(const Rows& rows);

/// The sum of a row so far, as a frontier has to remember it when the later groups can add `rest`. All sums
/// with which the row is sure to hold are one. None if it cannot hold.
[[nodiscard]] inline std::optional<double> sum_to_remember(const Row& row, double sum, const Reach& rest) {
  if (sum + rest.least > row.upper || sum + rest.most < row.lower) return std::nullopt;
  if (sum + rest.least < row.lower || sum + rest.most > row.upper) return sum;
  if (row.upper < kLargestWhole / 2) return std::floor(row.upper) - rest.most;
  return row.lower > -kLargestWhole / 2 ? std::ceil(row.lower) - rest.least : 0;
}

class Frontier {
 public:
  enum class State { unfinished, finished, too_wide };

  /// The rows must have exact sums, and outlive it.
  Frontier(const Layout& layout, const Rows& rows, std::span<const int> order);

  /// Adds layers until the budget is spent.
  State advance(Budget& budget);

  [[nodiscard]] std::size_t bytes() const {
    return touches_.bytes() + sizeof(OpenRow) * open_.size() + sizeof(Node) * arcs_;
  }
  [[nodiscard]] Diagram finish() && { return std::move(diagram_); }

 private:
  /// A row as one of its groups sees it.
  struct Touch {
    int row;
    std::span<const Term> terms;
  };

  struct OpenRow {
    int slot = -1;  // It is that of its bit or of its sum, while it is open.
    int groups_left = 0;
    bool is_clause = false;
    Reach rest;
  };

  /// What a layer does to one sum.
  struct Addition {
    int row;
    int slot;
    bool closes;
    std::span<const Term> terms;
  };

  /// Hands out numbers, and takes those again that have become free.
  struct Slots {
    int take();
    int count = 0;
    std::vector<int> free;
  };

  using Word = std::uint64_t;

  void read_row(int row);
  void write_layer_rules(int group);
  void write_clause_rule(const Touch& touch, bool opens, int labels);
  bool step(std::span<const Word> state, int label);

  const Layout& layout_;
  const Rows& rows_;
  std::vector<int> order_;
  Lists<Touch> touches_;
  std::vector<OpenRow> open_;
  Slots bits_;
  Slots sums_;
  std::size_t words_ = 0;  // A state has this many words of bits, and then its sums.
  std::size_t arcs_ = 0;
  Diagram diagram_;
  Interner<Word> states_;
  Interner<Word> next_states_;

  // These describe the present layer. A bit is set while its clause still needs a label.
  struct Masks {
    Word broken = 0;  // A state with one of these bits cannot take the label.
    Word cleared = 0;
    Word set = 0;
    Word banned = 0;  // No state can take the label.
  };
  std::vector<Masks> masks_;  // It has one for each label and word.
  std::vector<int> allowed_;
  std::vector<Addition> additions_;
  std::vector<Word> state_;
};

}  // namespace amortix::detail
