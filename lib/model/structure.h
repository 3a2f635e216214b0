#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "model/layout.h"
#include "model/rows.h"

namespace amortix::detail {

/// A feasible set: the labellings of some groups that keep some rows. Problems with equal
/// structures form a class, which shares its structure as `std::shared_ptr<const Structure>`.
struct Structure {
  struct Hash {
    std::size_t operator()(const Structure& structure) const { return structure.hash(); }
  };

  Layout layout;
  Rows rows;

  /// The `Constraint::class_key` of each constraint that also holds, but whose rows are not among `rows`.
  std::string class_key = {};

  /// Whether the labels keep `rows`.
  [[nodiscard]] bool allows(Labels labels) const { return rows.hold(labels); }
  [[nodiscard]] std::uint64_t hash() const;
  [[nodiscard]] std::size_t bytes() const;

  bool operator==(const Structure&) const = default;
};

}  // namespace amortix::detail
