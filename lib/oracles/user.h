#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "model/oracle.h"
#include "model/user_component.h"

namespace amortix::detail {

/// Adapts a user's function, from scores to an assignment, over groups of the two labels 0 and 1.
/// Whatever it throws, and any malformed answer, becomes an `Error` before a cache has seen it.
class UserOracle final : public Oracle {
 public:
  explicit UserOracle(std::shared_ptr<const UserComponent> component) : component_{std::move(component)} {}

  /// It cannot exclude a labelling.
  Outcome maximise(const Query& query, std::span<int> labels) override;

 private:
  void write_gains(Objective scores);
  [[nodiscard]] std::optional<std::vector<int>> call() const;
  [[noreturn]] void fail(std::string_view cause) const;

  std::shared_ptr<const UserComponent> component_;
  std::vector<double> gains_;
};

}  // namespace amortix::detail
