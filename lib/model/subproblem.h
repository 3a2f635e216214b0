#pragma once

#include <memory>
#include <numeric>
#include <span>
#include <string_view>
#include <vector>

#include "model/user_component.h"

namespace amortix::detail {

class Oracle;

/// A component of one problem: groups that one oracle maximises together.
struct Subproblem {
  std::string_view kind;  ///< Its name in the statistics, such as "cluster".
  std::vector<int> groups;
  Oracle* oracle = nullptr;                             ///< If it is null, the search takes its class's.
  std::string_view oracle_name = {};                    ///< Of a constraint's own oracle.
  std::shared_ptr<const UserComponent> user = nullptr;  ///< If only a user's function knows the feasible set.

  /// Whether branching may forbid its labels.
  [[nodiscard]] bool fixable() const { return !user || user->fixing != Fixing::never; }
};

/// A list that keeps its items' memory when it is cleared, since it is filled anew for every problem.
class Subproblems {
 public:
  /// Adds a component of `count` consecutive groups.
  Subproblem& add(std::string_view kind, int first = 0, int count = 0) {
    if (size_ == items_.size()) items_.emplace_back();
    Subproblem& item = items_[size_++];
    item = {kind, std::move(item.groups)};
    item.groups.resize(count);
    std::iota(item.groups.begin(), item.groups.end(), first);
    return item;
  }

  void shrink(std::size_t size) { size_ = size; }
  [[nodiscard]] std::span<Subproblem> all() { return {items_.data(), size_}; }

 private:
  std::vector<Subproblem> items_;
  std::size_t size_ = 0;
};

}  // namespace amortix::detail
