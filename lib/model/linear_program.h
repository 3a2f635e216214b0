#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "amortix/model.h"

namespace amortix::detail {

/// A 0-1 program as people and files state it: named variables under named rows.
struct LinearProgram {
  struct Column {
    std::string name;
    double cost = 0;
    std::optional<double> fixed = std::nullopt;  ///< Any value; otherwise it is binary.
  };
  struct Constraint {
    std::string name;
    std::vector<amortix::Term> terms;
    Limits limits;
  };

  Sense sense = Sense::maximise;
  double constant = 0;
  std::vector<Column> columns;
  std::vector<Constraint> constraints;
};

/// Throws unless the row's numbers are usable and its variables are below `variables`.
void validate_row(std::string_view name, std::span<const amortix::Term> terms, const Limits& limits,
                  int variables);

}  // namespace amortix::detail
