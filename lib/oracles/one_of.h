#pragma once

#include <memory>
#include <utility>

#include "model/oracle.h"
#include "model/structure.h"

namespace amortix::detail {

/// The oracle of a class without rows: each group takes its best label.
class OneOfOracle final : public Oracle {
 public:
  explicit OneOfOracle(std::shared_ptr<const Structure> structure) : structure_{std::move(structure)} {}

  Outcome maximise(const Query& query, std::span<int> labels) override;

 private:
  std::shared_ptr<const Structure> structure_;
};

}  // namespace amortix::detail
