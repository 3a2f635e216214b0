#include "rules/soft_rules.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <utility>

namespace amortix::detail::rules {
namespace {

// These keep grounding within a few seconds, and a problem within about a gigabyte.
constexpr std::int64_t kMostGroundingSteps = 200'000'000;
constexpr std::size_t kMostSoftTerms = 6'000'000;

}  // namespace

void SoftRules::load() {
  instance_.penalties = 0;
  if (hard_.has_new_tuples()) ground();
  if (costs_.empty()) return;
  if (std::ssize(instance_.scores) < instance_.layout.variables()) {
    const std::vector<double> shared(instance_.scores.begin(), instance_.scores.end());
    instance_.layout.expand(shared, instance_.room);
    instance_.scores = instance_.room;
  }
  auto next = instance_.extend_scores(2 * costs_.size()).last(2 * costs_.size()).begin();
  for (const double cost : costs_) {
    *next++ = 0;
    *next++ = -cost;
    instance_.magnitude = std::max(instance_.magnitude, cost);
  }
  instance_.penalties = static_cast<int>(costs_.size());
  instance_.layout.add(instance_.penalties, 2);
}

void SoftRules::separate(Labelling& labelling, RowSink& sink) {
  const Labels labels = labelling.labels();
  const Rows& all = written_.rows;
  const auto suspect = [&](int row) {
    if (std::exchange(is_listed_[row], 1) == 0) violated_.push_back(row);
  };
  if (last_labels_.empty()) {
    violated_.resize(all.size());
    std::iota(violated_.begin(), violated_.end(), 0);
    is_listed_.assign(all.size(), 1);
    rows_of_group_.assign(instance_.layout.groups(), [&](const auto& put) {
      for (int r = 0; r < all.size(); ++r) {
        for (const Term& term : all[r].terms) put(term.group, r);
      }
    });
  } else {
    each_change(last_labels_, labels,
                [&](int group) { std::ranges::for_each(rows_of_group_[group], suspect); });
  }
  last_labels_.assign(labels.begin(), labels.end());
  for (const int row : violated_) is_listed_[row] = all[row].holds(labels) ? 0 : 1;
  std::erase_if(violated_, [this](int row) { return is_listed_[row] == 0; });
  std::ranges::sort(violated_);
  for (const int row : violated_) sink.offer({row}, [&](Rows& out) { out.append(all[row]); });
}

void SoftRules::ground() try {
  last_labels_.clear();
  written_.clear();
  penalty_of_row_.clear();
  costs_.clear();
  groundings_.clear();
  penalty_of_grounding_.clear();
  Join& join = hard_.grounder().join;
  join.begin({}, kMostGroundingSteps, nullptr);
  try {
    for (const Clause* clause : program_.soft) {
      join.run(*clause, Join::Matches::possible, [this, clause] {
        add_grounding(*clause);
        if (written_.rows.nonzeros() > kMostSoftTerms) throw Join::Stopped{false};
        return false;
      });
    }
  } catch (const Join::Stopped&) {
    join.fail(
        "the groundings of the rules with a cost are too many; narrow them with guards, or drop the cost");
  }
} catch (...) {
  hard_.grounder().facts.forget();
  throw;
}

void SoftRules::add_grounding(const Clause& clause) {
  Grounder& grounder = hard_.grounder();
  const double cost = grounder.number(clause.cost.value_or(0), "cost");
  if (cost < 0) grounder.join.fail(fmt::format("expected a cost of 0 or more, but found {}", cost));
  if (cost == 0) return;

  const int fresh = instance_.layout.groups() + static_cast<int>(costs_.size());
  int* shared = nullptr;
  const bool has_wildcard = !clause.variables.empty() && clause.variables.back().name == "_";
  const bool is_one_of_several = !clause.head.empty();
  if (is_one_of_several || has_wildcard) {
    groundings_.push(Value::of_number(clause.rule));
    for (const auto& [name, slot] : clause.variables) {
      if (name != "_") groundings_.push(grounder.join.value(slot));
    }
    const auto [number, is_new] = groundings_.close();
    if (is_new) penalty_of_grounding_.push_back(-1);
    shared = &penalty_of_grounding_[number];
  }
  const int penalty = shared != nullptr && *shared >= 0 ? *shared : fresh;
  grounder.write_all(clause, penalty, kMostSoftTerms, written_);
  if (written_.rows.size() == std::ssize(penalty_of_row_)) return;
  penalty_of_row_.resize(written_.rows.size(), penalty);
  if (shared != nullptr) *shared = penalty;
  if (penalty == fresh) costs_.push_back(cost);
}

void SoftRules::derive(std::span<int> labels) const {
  std::ranges::fill(labels.last(costs_.size()), 0);
  for (int r = 0; r < written_.rows.size(); ++r) {
    if (!written_.rows[r].holds(labels)) labels[penalty_of_row_[r]] = 1;
  }
}

}  // namespace amortix::detail::rules
