#pragma once

#include <utility>
#include <vector>

#include "model/instance.h"
#include "model/written_rows.h"

namespace amortix::detail {

/// Some rows and components of a problem, over only the groups that they touch, as a problem of its own.
class Submodel {
 public:
  Submodel() { instance.add<OwnConstraint>(*this); }
  Submodel(const Submodel&) = delete;
  Submodel& operator=(const Submodel&) = delete;

  /// Begins an empty submodel of a problem with this layout, which must outlive the submodel's use.
  void reset(const Layout& whole) {
    for (const int g : groups) locals_[g] = -1;
    locals_.resize(std::max<std::size_t>(locals_.size(), whole.groups()), -1);
    whole_ = &whole;
    groups.clear();
    rows.clear();
    components_.clear();
    instance.layout.clear();
    instance.decisions = 0;
    instance.plan = {};
  }

  /// The submodel's group for one of the whole problem's, which is added if it is new.
  int local(int group) {
    if (locals_[group] < 0) {
      locals_[group] = instance.decisions++;
      groups.push_back(group);
      instance.layout.add(1, whole_->size(group));
    }
    return locals_[group];
  }

  void add_row(const Row& row) {
    for (const Term& term : row.terms) rows.add(local(term.group), term.label, term.coefficient);
    rows.close(row.lower, row.upper);
  }

  /// The component must be a user's, or have an oracle of its own.
  void add_component(const Subproblem& component) {
    for (int& g : components_.emplace_back(component).groups) g = local(g);
    instance.plan.user_components = true;
  }

  Instance instance;
  Rows rows;
  std::vector<int>
      groups;  ///< groups[g] is the whole problem's group that the submodel's group g stands for.

 private:
  class OwnConstraint final : public WrittenRows {
   public:
    explicit OwnConstraint(const Submodel& owner) : owner_{owner} {}

    [[nodiscard]] std::string describe(RowKey /*key*/) const override { return {}; }
    [[nodiscard]] bool is_coupling(RowKey /*key*/) const override { return !owner_.components_.empty(); }
    void offer_components(Objective /*scores*/, Subproblems& components) override {
      for (const Subproblem& component : owner_.components_) components.add(component.kind) = component;
    }

   private:
    [[nodiscard]] const Rows& rows() const override { return owner_.rows; }

    const Submodel& owner_;
  };

  const Layout* whole_ = nullptr;
  std::vector<Subproblem> components_;
  std::vector<int> locals_;  // This is the inverse of `groups`, with −1 for the other groups.
};

}  // namespace amortix::detail
