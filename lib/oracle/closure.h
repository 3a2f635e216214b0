// A hierarchy's rows are all implications y_a ≤ y_b between labels that are on or off. Their best labelling
// is a *maximum closure*, and so a minimum cut (Picard, 1976): each label that gains by being on sends its
// gain along the implications to labels that lose, and what a leftover gain can still reach is on.
#pragma once

#include <vector>

#include "model/rows.h"
#include "oracle/oracle.h"

namespace amortix::detail {

class ClosureOracle final : public Oracle {
 public:
  [[nodiscard]] static bool is_implication(const Layout& layout, const Row& row);

  /// Every group must have two labels, and every row be an implication. It keeps no reference to the rows.
  void bind(int groups, const Rows& rows);

  Outcome maximise(const Query& query, std::span<int> labels) override;

 private:
  /// Arc 2 r leads along row r, and can take any flow. Arc 2 r + 1 leads back, and can undo that flow.
  struct Arc {
    int head;
    int next;  // This is the next arc with the same tail, or −1.
  };

  bool drain(int source, std::span<int> labels);
  bool push(int source, int sink);

  std::vector<int> first_arcs_;
  std::vector<Arc> arcs_;
  std::vector<double> flows_;    // It has one for each row.
  std::vector<double> excess_;   // It is negative where a label's loss has not been covered yet.
  std::vector<int> reached_by_;  // It has the arc by which the present search came to each group, or −1.
  std::vector<int> queue_;
  bool endless_ = false;  // A label that must be on implies one that is forbidden.
  std::int64_t work_ = 0;
};

}  // namespace amortix::detail
