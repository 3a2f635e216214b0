#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "amortix/model.h"
#include "model/user_component.h"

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
    bool linking = false;  ///< The user named it as a row that links blocks.
  };
  struct Use {
    std::shared_ptr<const UserComponent> component;
    std::vector<Variable> variables;
  };

  /// Throws if a name stands twice, an index is unknown, or a number is not finite.
  [[nodiscard]] Model build() && { return Model{std::move(*this)}; }

  Sense sense = Sense::maximise;
  double constant = 0;
  std::vector<Column> columns;
  std::vector<Constraint> constraints;
  std::vector<Use> components;
};

/// Whole numbers stay exact in sums up to about this size.
inline constexpr double kLargestCoefficient = 1e15;

/// These throw unless a row's numbers are usable, and its variables are below `variables`.
void validate_limits(const Limits& limits);
void validate_coefficient(double coefficient);
void validate_row(std::string_view name, std::span<const amortix::Term> terms, const Limits& limits,
                  int variables);

}  // namespace amortix::detail
