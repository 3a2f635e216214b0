#pragma once

#include <cstddef>
#include <memory>

#include "diagram/paths.h"
#include "model/structure.h"
#include "oracle/oracle.h"

namespace amortix::detail {

/// The oracle of a compiled class. Each answer is checked against the class's rows, and the outcome is
/// `unknown` if it breaks one; diagram/whole_row.h says how that can be.
class DiagramOracle final : public Oracle {
 public:
  /// The diagram must fit the structure's layout.
  DiagramOracle(std::shared_ptr<const Structure> structure, std::shared_ptr<const Diagram> diagram);

  Outcome maximise(const Query& query, std::span<int> labels) override;
  std::optional<Labellings> rank(const Query& query, int count) override;

  /// The work of one query.
  [[nodiscard]] std::int64_t work() const { return work_; }

  /// The diagram's, and those of a pass.
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  std::shared_ptr<const Structure> structure_;
  std::shared_ptr<const Diagram> diagram_;
  Paths paths_;
  std::int64_t work_;
  std::size_t bytes_;
};

}  // namespace amortix::detail
