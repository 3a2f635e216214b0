// The reuse conditions. Each asks whether a solution y, optimal under cached leads p, is optimal under
// the query's leads q. All rest on one fact: no labelling gains more on y, from p to q, than
//
//     shortfall(p, q) = Σ over the groups of max_j (p_j − q_j)⁺.
//
//     dominance        q ≥ α p for some α ≥ 0
//     cone             q = Σ z_k p_k for some z ≥ 0
//     dominated-cone   q ≥ Σ z_k p_k for some z ≥ 0
//     margin           shortfall(α p, q) ≤ α m, where y beats all others by m under p
//     approximate      q_j − p_j ≥ −ε (|c_y| + |c_j|); the shortfall bounds what y loses
//
// Every test adds its operations to `work`, and a cone gives up once that passes `budget`.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "cache/leads.h"
#include "model/layout.h"

namespace amortix::detail {

/// Tests one query against one cached problem after another.
class Dominance {
 public:
  /// `query` must outlive the tests.
  void prepare(const Leads& query, int groups);

  [[nodiscard]] bool follows_from(const Leads& cached, std::int64_t& work) const;

 private:
  const Leads* query_ = nullptr;

  // This is how far one lead may fall short and still count as kept. The test allows twice as much in each
  // group, which sums to the tolerance.
  double slack_ = 0;

  std::vector<int> deficits_;  // These variables have a negative lead.
};

[[nodiscard]] bool in_cone(const Layout& layout, const Leads& query, std::span<const Entry> entries,
                           std::int64_t budget, std::int64_t& work);

/// Searches the cone's interior. A query on its very boundary is left to `in_cone` and `Dominance`.
[[nodiscard]] bool dominates_cone(const Layout& layout, const Leads& query, std::span<const Entry> entries,
                                  std::int64_t budget, std::int64_t& work);

[[nodiscard]] bool within_margin(const Layout& layout, const Leads& query, const Entry& entry,
                                 std::int64_t& work);

/// The most that `labels` can lose under `scores`, if the approximate condition holds.
[[nodiscard]] std::optional<double> approximate_gap(const Layout& layout, Objective scores, Labels labels,
                                                    const Leads& query, const Leads& cached, double epsilon,
                                                    std::int64_t& work);

}  // namespace amortix::detail
