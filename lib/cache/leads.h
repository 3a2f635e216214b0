// A cache keeps an objective c as the *leads* of its optimum y:
//
//     r_j = c[y's label in j's group] − c[j],       infinite if j is forbidden.
//
// A constant added to a group leaves them unchanged, and y beats another labelling by the sum of
// the leads over that labelling's variables.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "model/layout.h"

namespace amortix::detail {

struct Leads {
  std::vector<double> values;
  double loss = 0;  ///< How far y trails the argmax.

  double resolution = kInfinity;  ///< The leads of a query have its `Query::resolution`.

  /// A cached solution is optimal only to a share of its own loss, which may hide differences that matter to
  /// a query with a far smaller one. So a certificate for these leads may hold no more loss than this.
  [[nodiscard]] double most_certified_loss() const {
    constexpr double kMostTimesOwnLoss = 1e3;
    return std::min(kMostTimesOwnLoss * loss, resolution / (2 * kTolerance));
  }

  /// `labels` must not be forbidden.
  void assign(const Layout& layout, Objective scores, Labels labels);

  /// Sets `loss` from `values`.
  void sum_loss(const Layout& layout);

  bool operator==(const Leads&) const = default;
};

/// Hashes of an objective and of its argmax. They only say where to look.
using Hints = std::array<std::uint64_t, 2>;

/// An exactly solved problem.
struct Entry {
  Leads leads;
  Hints hints{};
  double margin = 0;  ///< At most what the solution beats the runner-up by; infinite if there is none.
};

/// The most that any labelling gains on y, from the leads `scale` × `cached` to `query`.
[[nodiscard]] double shortfall(const Layout& layout, std::span<const double> cached, double scale,
                               const Leads& query);

}  // namespace amortix::detail
