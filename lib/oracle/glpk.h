#pragma once

#include <memory>
#include <utility>

#include "model/structure.h"
#include "oracle/oracle.h"

namespace amortix::detail {

/// The oracle of any class, through GLPK. glpk.cpp is the one file that knows GLPK and its faults.
class GlpkOracle final : public Oracle {
 public:
  explicit GlpkOracle(std::shared_ptr<const Structure> structure) : structure_{std::move(structure)} {}

  Outcome maximise(const Query& query, std::span<int> labels) override;

 private:
  std::shared_ptr<const Structure> structure_;

  // Keys this oracle's problem among those that each thread keeps, and tells the threads when the oracle is
  // gone.
  std::shared_ptr<const void> token_ = std::make_shared<char>();
};

}  // namespace amortix::detail
