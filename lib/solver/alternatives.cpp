#include "solver/alternatives.h"

#include <algorithm>
#include <cmath>

#include "model/argmax.h"
#include "model/literals.h"
#include "model/status.h"
#include "model/written_rows.h"
#include "search/strategy.h"

namespace amortix::detail {
namespace {

/// Forbids what a literal rules out. Returns false if it contradicts a fixed variable.
bool impose(const EntryLiteral& literal, const Layout& layout, std::span<double> scores) {
  const auto& [entry, label, holds] = literal;
  if (entry.variable < 0) return entry.is_one == holds;
  const auto [group, own] = layout.place_of(entry.variable + (entry.is_switch ? 0 : label));
  for (int other = 0; other < layout.size(group); ++other) {
    if ((other == own) != holds) scores[layout.variable(group, other)] = kForbidden;
  }
  return true;
}

/// The optimum with only the literals' parts changed. A part that must lose its label takes the one that it
/// has in `other`, or else the best of its `scores`. A network's variable changes its state as a whole.
LabelLists changed_lists(const Instance& instance, std::span<const EntryLiteral> literals,
                         std::vector<int> optimum, Labels other, Objective scores) {
  const auto is_whole = [&](const ListEntry& entry) {
    return !entry.is_switch || instance.preset->is_network();
  };
  for (const auto& [entry, label, holds] : literals) {
    if (entry.variable < 0 || !is_whole(entry)) continue;
    const int group = instance.layout.place_of(entry.variable).group;
    if (instance.layout.score(scores, group, optimum[group]) != kForbidden) continue;
    optimum[group] = other.empty() ? argmax(instance.layout.of(scores, group)) : other[group];
    if (holds && !entry.is_switch) optimum[group] = label;
  }
  LabelLists lists = lists_of(instance, optimum);
  for (const auto& [entry, label, holds] : literals) {
    if (entry.variable >= 0 && !is_whole(entry)) lists[entry.list][entry.index] = holds ? 1 : 0;
  }
  return lists;
}

/// Keeps an answer away from the earlier ones.
class Distances final : public WrittenRows {
 public:
  /// A change within a model's one-of group is one of two variables.
  Distances(const Instance& instance, int differ) : parts_(instance.decisions), differ_{differ} {
    for (const ListEntry& entry : list_entries(instance)) {
      if (entry.variable < 0) continue;
      int& parts = parts_[instance.layout.place_of(entry.variable).group];
      parts = std::min(parts + 1, instance.preset->is_network() ? 1 : 2);
    }
  }

  void keep_from(Labels labels) {
    double all = 0;
    for (int g = 0; const int parts : parts_) {
      rows_.add(g, labels[g], parts);
      all += parts;
      ++g;
    }
    rows_.close_at_most(all - differ_);
  }

  [[nodiscard]] std::string describe(RowKey /*key*/) const override {
    return "differ: an earlier answer is too near";
  }
  [[nodiscard]] bool is_coupling(RowKey /*key*/) const override { return true; }

 private:
  [[nodiscard]] const Rows& rows() const override { return rows_; }

  std::vector<int> parts_;
  int differ_;
  Rows rows_;
};

}  // namespace

Reasons what_if(const Instance& instance, std::string_view text, Worker& worker, const GiveAnswer& give) {
  if (!can_fix(instance)) throw Error{"a what-if needs to fix variables, which Fixing::never rules out"};
  const std::vector<EntryLiteral> literals = read_literals(instance, text);
  Reasons reasons{std::nan(""), {}};
  std::vector<double> scores(instance.scores.begin(), instance.scores.end());
  for (const EntryLiteral& literal : literals) {
    if (!impose(literal, instance.layout, scores))
      reasons.because.push_back("fixed: variable " + std::to_string(literal.entry.index) +
                                " has the other value");
  }

  Result best, own{.status = Status::infeasible};
  Worker::SharedTime shared{worker};
  shared.allow(0.5);
  const Labels found = worker.solve(instance, best);
  shared.allow(1);
  const std::vector<int> optimum(found.begin(), found.end());
  const bool stays = best.feasible() && total_score(instance.layout, scores, optimum) != kForbidden;
  Labels labels;
  if (reasons.because.empty()) {
    own = best;
    labels = stays || best.status == Status::infeasible ? optimum
                                                        : worker.solve(instance, {.scores = scores}, own);
  }
  if (best.status == Status::optimal && is_proven(own.status))
    reasons.loss = own.feasible() ? std::max(0.0, instance.sign * (best.score - own.score)) : kInfinity;
  if (best.feasible() && !stays) {
    for (std::string& broken :
         audit(instance, changed_lists(instance, literals, optimum, labels, scores)).broken)
      reasons.because.push_back(std::move(broken));
  }
  give(own, labels);
  return reasons;
}

void solve_diverse(const Instance& instance, int count, int differ, Worker& worker, const GiveAnswer& give) {
  if (differ < 1) throw Error{"answers must differ in 1 part or more"};
  if (differ == 1) return worker.solve_best(instance, count, give);
  worker.expect_rankable(count);
  Instance own;
  load({*instance.preset, *instance.problem}, own);
  Distances& distances = own.add<Distances>(own, differ);
  const Worker::SharedTime shared{worker};
  Result result;
  for (int found = 0; found < count; ++found) {
    const Labels labels = worker.solve(own, result);
    if (found == 0 || result.status != Status::infeasible) give(result, labels);
    if (result.status != Status::optimal) return;
    distances.keep_from(labels);
    own.plan.one_class = own.plan.blocks = false;
  }
}

}  // namespace amortix::detail
