#pragma once

#include <cstddef>

#include "circuit/paths.h"
#include "model/oracle.h"
#include "model/structure.h"

namespace amortix::detail {

/// The oracle of a compiled class. Each answer is checked against the class's rows, and the outcome is
/// `unknown` if it breaks one; circuit/whole_row.h says how that can be.
class DiagramOracle final : public Oracle {
 public:
  /// The diagram must fit the structure's layout, and both must outlive the oracle.
  DiagramOracle(const Structure& structure, const Diagram& diagram);

  Outcome maximise(const Query& query, std::span<int> labels) override;
  std::optional<Labellings> rank(const Query& query, int count) override;

  /// The work of one query.
  [[nodiscard]] std::int64_t work() const { return work_; }

  /// The memory that a pass needs, beside the diagram itself.
  [[nodiscard]] std::size_t bytes() const override { return bytes_; }

 private:
  const Structure& structure_;
  const Diagram& diagram_;
  Paths paths_;
  std::int64_t work_;
  std::size_t bytes_;
};

}  // namespace amortix::detail
