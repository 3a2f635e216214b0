#pragma once

#include <span>
#include <vector>

#include "base/disjoint_sets.h"
#include "model/row_pool.h"
#include "model/submodel.h"

namespace amortix::detail {

/// A *component* is a set of groups that the pool's rows and some subproblems connect. Those are its
/// *members*. It is known by its root among the groups.
class Components {
 public:
  struct Traits {
    int last_member = -1;
    bool all_implications = true;
    bool all_counts = true;
    bool is_relaxed = false;  ///< Only their constraints' rows stand for its subproblems.
  };

  /// `pool` must outlive it.
  explicit Components(const RowPool& pool) : pool_{pool} {}

  /// Makes each subproblem a component. The arguments must outlive their use.
  void reset(const Layout& layout, std::span<const Subproblem> subproblems);

  /// Joins the components that the members since the last call connect, and makes those the `stale` ones.
  /// Returns false for a row without terms.
  [[nodiscard]] bool take_new_members();

  [[nodiscard]] std::span<const int> stale() const { return stale_; }
  [[nodiscard]] int size(int root) { return sets_.size(root); }
  [[nodiscard]] Traits& traits(int root) { return traits_[root]; }
  [[nodiscard]] const Layout& layout() const { return *layout_; }

  /// Null unless the component is one subproblem and nothing else.
  [[nodiscard]] const Subproblem* lone_subproblem(int root) const;

  void write(int root, Submodel& submodel) const;

 private:
  template <class Groups, class GroupOf>
  void add_member(const Groups& groups, const GroupOf& group_of, Traits joined);

  const RowPool& pool_;
  const Layout* layout_ = nullptr;
  std::span<const Subproblem> subproblems_;
  DisjointSets sets_;
  std::vector<Traits> traits_;
  std::vector<int> next_members_;  // A component's members form a ring. The subproblems come before the rows.
  std::vector<int> stale_;
};

}  // namespace amortix::detail
