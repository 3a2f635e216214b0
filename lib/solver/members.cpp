#include "solver/members.h"

#include "model/checker.h"
#include "model/status.h"
#include "model/written_rows.h"
#include "tree/propagation.h"

namespace amortix::detail {
namespace {

constexpr int kLastRank = std::numeric_limits<int>::max();

/// The one constraint of a part.
class PartRows final : public WrittenRows {
 public:
  PartRows(const Rows& rows, const std::vector<Subproblem>& components)
      : rows_{rows}, components_{components} {}

  [[nodiscard]] std::string describe(RowKey /*key*/) const override { return {}; }
  [[nodiscard]] bool is_coupling(RowKey /*key*/) const override { return !components_.empty(); }
  void offer_components(Subproblems& components) override {
    for (const Subproblem& component : components_) components.add(component.kind) = component;
  }

 private:
  [[nodiscard]] const Rows& rows() const override { return rows_; }

  const Rows& rows_;
  const std::vector<Subproblem>& components_;
};

}  // namespace

Members::Members(const Instance& instance, const Deadline& deadline)
    : instance_{instance}, deadline_{deadline}, locals_(instance.layout.groups(), -1) {
  part_.add<PartRows>(part_rows_, part_components_);
}

bool Members::is_defining(const Row& row) const {
  return !row.terms.empty() && row.terms.back().group >= instance_.decisions;
}

/// They are listed only once a member touches such a group, which most conflicts never need.
void Members::list_defining_rows() {
  const auto keep = [this](RowId /*id*/, const Row& row) {
    if (!is_defining(row)) return;
    defining_rows_.emplace(row.terms.back().group, rows_.size());
    rows_.append(row);
  };
  if (defining_rows_.empty() && !each_row(instance_, Listing::without_keyed, keep, deadline_))
    throw Unsettled{};
}

Members::Member& Members::named(std::string name, std::vector<int> rank) {
  const auto [item, is_new] = by_name_.try_emplace(name, size());
  if (is_new) members_.push_back({std::move(name), std::move(rank)});
  return members_[item->second];
}

void Members::add_row(RowId id, const Row& row) {
  if (is_defining(row)) return;
  std::vector<int> rank{id.constraint};
  rank.insert(rank.end(), id.key.begin(), id.key.end());
  named(instance_.describe(id), std::move(rank)).rows.push_back(rows_.size());
  rows_.append(row);
}

void Members::add_forbidden(Place place) {
  named(describe_forbidden(instance_, place), {kLastRank, place.group, place.label})
      .forbidden.push_back(place);
}

void Members::add_component(const Subproblem& component) {
  named(std::string{component.kind}, {kLastRank - 1, size()}).components.push_back(component);
}

std::vector<std::string> Members::names(std::vector<int> chosen) const {
  std::ranges::sort(
      chosen, {}, [this](int member) -> const auto& { return members_[member].rank; });
  std::vector<std::string> names(chosen.size());
  std::ranges::transform(chosen, names.begin(), [this](int member) { return members_[member].name; });
  return names;
}

int Members::local(int group) {
  if (locals_[group] < 0) {
    locals_[group] = static_cast<int>(groups_.size());
    groups_.push_back(group);
    part_.layout.add(1, instance_.layout.size(group));
  }
  return locals_[group];
}

void Members::write_row(int row) {
  for (const Term& term : rows_[row].terms) part_rows_.add(local(term.group), term.label, term.coefficient);
  part_rows_.close(rows_[row].lower, rows_[row].upper);
}

void Members::write_part(std::span<const int> chosen) {
  for (const int g : groups_) locals_[g] = -1;
  groups_.clear();
  part_.layout.clear();
  part_rows_.clear();
  part_components_.clear();
  for (const int member : chosen) {
    for (const int row : members_[member].rows) write_row(row);
    for (const Place place : members_[member].forbidden) local(place.group);
    for (const Subproblem& component : members_[member].components) {
      for (int& g : part_components_.emplace_back(component).groups) g = local(g);
    }
  }
  const std::vector<int> touched = groups_;  // Writing a row can add to `groups_`.
  for (const int group : touched) {
    if (group >= instance_.decisions) list_defining_rows();
    for (auto [next, end] = defining_rows_.equal_range(group); next != end; ++next) write_row(next->second);
  }
  part_.decisions = part_.layout.groups();
  part_.plan = {.user_components = !part_components_.empty()};
}

bool Members::can_hold(std::span<const int> chosen, std::span<int> labels) {
  write_part(chosen);
  std::vector<double> scores(part_.layout.variables());
  for (const int member : chosen) {
    for (const auto [group, label] : members_[member].forbidden)
      scores[part_.layout.variable(locals_[group], label)] = kForbidden;
  }

  std::vector<int> found(groups_.size());
  Outcome outcome{Status::unknown, By::dual};
  std::vector<double> preferences = scores;
  for (int g = 0; !labels.empty() && g < std::ssize(groups_); ++g)
    preferences[part_.layout.variable(g, labels[groups_[g]])] += 1;
  if (part_components_.empty()) outcome.status = dive(part_.layout, part_rows_, preferences, found);
  if (outcome.status == Status::unknown && !labels.empty()) {
    outcome = search_.maximise(
        part_, {.scores = preferences, .deadline = &deadline_, .accept_unproven = true}, found);
  }
  // Under scores of 0, the first feasible labelling ends the search.
  if (outcome.status == Status::unknown)
    outcome = search_.maximise(part_, {.scores = scores, .deadline = &deadline_}, found);
  if (outcome.status == Status::unknown || deadline_.passed()) throw Unsettled{};
  for (std::size_t g = 0; outcome.feasible() && !labels.empty() && g < groups_.size(); ++g)
    labels[groups_[g]] = found[g];
  return outcome.feasible();
}

}  // namespace amortix::detail
