#pragma once

#include <string>

#include "model/instance.h"
#include "model/structure.h"
#include "model/written_rows.h"

namespace amortix::test {

/// Presents any structure to the engine. The arguments must outlive it.
struct StructureInstance : detail::Instance {
  struct AllRows final : detail::WrittenRows {
    explicit AllRows(const detail::Rows& given) : all{given} {}
    [[nodiscard]] const detail::Rows& rows() const override { return all; }
    [[nodiscard]] std::string describe(detail::RowKey key) const override { return std::to_string(key[0]); }

    const detail::Rows& all;
  };

  StructureInstance(const detail::Structure& structure, detail::Objective given) {
    layout = structure.layout;
    scores = given;
    decisions = layout.groups();
    add<AllRows>(structure.rows);
  }
};

}  // namespace amortix::test
