#pragma once

#include <memory>
#include <utility>

#include "model/structure.h"
#include "oracle/oracle.h"

namespace amortix::detail {

/// Where a row has coefficients of very different sizes, such as 1 beside 900, GLPK now and then prunes a
/// node that holds the optimum: about once in 5,000 random problems with equations. This says whether no row
/// is of that kind.
[[nodiscard]] bool is_safe_for_glpk(const Rows& rows);

/// The oracle of any class, through GLPK. glpk.cpp is the one file that knows GLPK and its faults.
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

}  // namespace amortix::detail
