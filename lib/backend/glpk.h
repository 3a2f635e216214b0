#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "model/oracle.h"
#include "model/structure.h"

namespace amortix::detail {

/// The oracle of any class, through GLPK. glpk.cpp is the one file that knows GLPK and its faults.
///
/// GLPK's proof is not taken if it has met a doubtful row (row_conditioning.h), or if the query's resolution
/// is too fine for it. The outcome is then `doubted`, and `bounded` at best.
class GlpkOracle final : public Oracle {
 public:
  /// With `cuts`, GLPK adds cuts of its own. It cannot go on after a pause, and begins again.
  explicit GlpkOracle(std::shared_ptr<const Structure> structure, bool cuts = false)
      : structure_{std::move(structure)}, cuts_{cuts} {}

  Outcome maximise(const Query& query, std::span<int> labels) override;

 private:
  std::shared_ptr<const Structure> structure_;
  bool cuts_;

  // Keys this oracle's problem among those that each thread keeps, and tells the threads when the oracle is
  // gone.
  std::shared_ptr<const void> token_ = std::make_shared<char>();
};

/// The linear program of some rows, through GLPK's simplex. What it gives is a guess, for the caller to
/// check.
class GlpkRelaxation {
 public:
  explicit GlpkRelaxation(const Layout& layout);

  /// Pivots on from the last basis for about that much work, without the labels whose loss is infinite. If
  /// the outcome is `optimal` or paused, it has set the multipliers and the shares. If it is `infeasible`,
  /// the multipliers are a ray, in either direction, along which the bound has no end.
  Outcome minimise(std::span<const double> losses, std::int64_t work);

  Rows rows;                        ///< Rows may be added between calls.
  std::vector<double> multipliers;  ///< One for each row, which is positive at its upper limit.
  std::vector<double> shares;       ///< One for each variable.

 private:
  std::shared_ptr<const Structure> groups_;  // It also keys the problem that each thread keeps.
};

}  // namespace amortix::detail
