#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "model/structure.h"
#include "oracle/oracle.h"

namespace amortix::detail {

/// The oracle of a tiny class: it lists every feasible labelling once, and scores them all.
class TableOracle final : public Oracle {
 public:
  /// Whether listing the class costs no more than a few calls of GLPK.
  [[nodiscard]] static bool fits(const Structure& structure);

  explicit TableOracle(std::shared_ptr<const Structure> structure);

  Outcome maximise(const Query& query, std::span<int> labels) override;

  [[nodiscard]] std::size_t bytes() const;

 private:
  std::shared_ptr<const Structure> structure_;
  int solutions_ = 0;
  std::vector<int> ones_;  // ones_[s × groups + g] is the variable that solution s chooses in group g.
  std::vector<double> losses_;
};

}  // namespace amortix::detail
