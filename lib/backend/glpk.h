#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "backend/backend.h"

namespace amortix::detail {

/// The oracle of any class, through GLPK. glpk.cpp is the one file that knows GLPK and its faults.
///
/// GLPK's proof is not taken if it has met a doubtful row (row_conditioning.h), or if the query's resolution
/// is too fine for it. The outcome is then `doubted`, and `bounded` at best.
class GlpkOracle final : public Oracle {
 public:
  /// GLPK cannot go on after a pause, and begins again.
  explicit GlpkOracle(std::shared_ptr<const Structure> structure) : structure_{std::move(structure)} {}

  Outcome maximise(const Query& query, std::span<int> labels) override;

 private:
  std::shared_ptr<const Structure> structure_;

  // Keys this oracle's problem among those that each thread keeps, and tells the threads when the oracle is
  // gone.
  std::shared_ptr<const void> token_ = std::make_shared<char>();
};

class GlpkSimplex final : public SparseSimplex {
 public:
  explicit GlpkSimplex(const Layout& layout);

  Outcome minimise(std::span<const double> losses, std::int64_t work, const Deadline& deadline) override;

 private:
  std::shared_ptr<const Structure> groups_;  // It also keys the problem that each thread keeps.
};

[[nodiscard]] std::string glpk_version();

}  // namespace amortix::detail
