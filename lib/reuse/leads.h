// The reuse conditions compare objectives through the *leads* of a solution y:
//
//     r_j = c[y's label in j's group] − c[j],       infinite if j is forbidden.
//
// A constant added to a group leaves them unchanged, and y beats another labelling by the sum of
// the leads over that labelling's variables. So if y is optimal under the leads p, it is optimal
// under any q ≥ α p with α ≥ 0. That is dominance (Theorem I), freed of shift and scale.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "model/layout.h"

namespace amortix::detail {

struct Leads {
  std::vector<double> values;
  double loss = 0;  ///< How far y trails the argmax.

  /// `labels` must not be forbidden.
  void assign(const Layout& layout, Objective scores, Labels labels);
};

/// A cached solution is optimal only to a share of its own loss, which may hide differences that
/// matter to a query with a far smaller one. So a certificate may hold at most this many times the
/// query's loss.
inline constexpr double kMostCertifiedLoss = 1e3;

/// Tests one query against the cached problems of one solution.
class Dominance {
 public:
  /// `query` must outlive the tests.
  void prepare(const Leads& query, int groups);

  /// Whether the solution is the query's argmax, which needs no cached problem.
  [[nodiscard]] bool trivial() const { return deficits_.empty(); }

  /// Whether the query's leads are at least some multiple of `cached`. Adds the operations to `work`.
  [[nodiscard]] bool follows_from(const Leads& cached, std::int64_t& work) const;

 private:
  const Leads* query_ = nullptr;
  double slack_ = 0;           // for each variable, twice over
  std::vector<int> deficits_;  // the variables with a negative lead
};

}  // namespace amortix::detail
