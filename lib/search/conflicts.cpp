#include "search/conflicts.h"

#include <algorithm>
#include <functional>

#include "oracle/closure.h"
#include "oracle/matching.h"

namespace amortix::detail {

void Conflicts::reset(const Layout& layout, std::span<const Subproblem> components) {
  layout_ = &layout;
  components_ = components;
  sets_.reset(layout.groups());
  traits_.assign(layout.groups(), {});
  next_members_.clear();
}

template <class Groups, class GroupOf>
void Conflicts::add_member(const Groups& groups, const GroupOf& group_of, Traits joined) {
  joined.last_member = static_cast<int>(next_members_.size());
  next_members_.push_back(joined.last_member);
  int root = std::invoke(group_of, groups[0]);
  for (const auto& item : groups) {
    const int other_root = sets_.root(std::invoke(group_of, item));
    const Traits other = std::exchange(traits_[other_root], {});
    if (other.last_member >= 0) std::swap(next_members_[other.last_member], next_members_.back());
    joined.all_implications &= other.all_implications;
    joined.all_counts &= other.all_counts;
    joined.is_relaxed |= other.is_relaxed;
    root = sets_.join(root, other_root);
  }
  traits_[root] = joined;
  stale_.push_back(root);
}

bool Conflicts::take_new_members() {
  stale_.clear();
  while (next_members_.size() < components_.size())
    add_member(components_[next_members_.size()].groups, std::identity{}, {-1, false, false});
  for (auto r = static_cast<int>(next_members_.size() - components_.size()); r < pool_.size(); ++r) {
    const Row row = pool_[r];
    if (row.terms.empty()) return false;
    add_member(row.terms, &Term::group,
               {-1, ClosureOracle::is_implication(*layout_, row), MatchingOracle::is_count(row)});
  }
  for (int& root : stale_) root = sets_.root(root);
  std::ranges::sort(stale_);
  stale_.erase(std::unique(stale_.begin(), stale_.end()), stale_.end());
  return true;
}

const Subproblem* Conflicts::lone_component(int root) const {
  const int member = traits_[root].last_member;
  return member < std::ssize(components_) && next_members_[member] == member ? &components_[member] : nullptr;
}

void Conflicts::write(int root, Excerpt& excerpt) const {
  excerpt.reset(*layout_);
  const int last = traits_[root].last_member, first_row = static_cast<int>(components_.size());
  for (int member = next_members_[last];; member = next_members_[member]) {
    if (member >= first_row) {
      excerpt.add_row(pool_[member - first_row]);
    } else if (traits_[root].is_relaxed) {
      for (const int group : components_[member].groups) excerpt.local(group);
    } else {
      excerpt.add_component(components_[member]);
    }
    if (member == last) return;
  }
}

}  // namespace amortix::detail
