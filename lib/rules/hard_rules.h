// The rules without a cost, as one constraint. Its first pass over a problem joins every clause against the
// labelling. A later pass keeps the rows that are still violated, and joins only from the labels that have
// changed. Some clauses are instead written out before solving (written_rules.h).
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "oracles/matching.h"
#include "rules/score_tables.h"
#include "rules/written_rules.h"

namespace amortix::detail::rules {

/// Calls `visit(group)` for each group of `before` that has another label in `after`.
template <class Visit>
void each_change(Labels before, Labels after, const Visit& visit) {
  constexpr std::size_t kBlock = 32;  // Most blocks have no change, which one call of `memcmp` tells.
  for (std::size_t first = 0; first < before.size(); first += kBlock) {
    const std::size_t last = std::min(first + kBlock, before.size());
    if (std::equal(before.begin() + first, before.begin() + last, after.begin() + first)) continue;
    for (std::size_t g = first; g < last; ++g) {
      if (before[g] != after[g]) visit(static_cast<int>(g));
    }
  }
}

class HardRules final : public Constraint {
 public:
  /// The arguments must outlive it. `derived` is null unless the program derives groups, and must be loaded
  /// next.
  HardRules(const Program& program, Instance& instance, Derived* derived);

  void load() override;
  void separate(Labelling& labelling, RowSink& sink) override;
  void list(RowSink& sink) override;
  [[nodiscard]] std::string describe(RowKey key) const override { return grounder_->describe(key); }
  void append_slacks(Labels labels, std::vector<Slack>& slacks) override;
  [[nodiscard]] bool is_restriction(RowKey /*key*/) const override { return true; }

  /// It is empty if the rows are few enough to be listed, so that the problem's class gets a diagram, every
  /// way of the race, and a place in saved caches.
  [[nodiscard]] std::string class_key() const override;
  [[nodiscard]] Oracles oracles() const override {
    return is_matching_ == true ? Oracles::standalone : Oracles::none;
  }

  void offer_components(Objective scores, Subproblems& components) override;

  // The soft rules, the patterns and the structures share these. Tuples are not new for values that only lazy
  // rules and remainders use.
  [[nodiscard]] Grounder& grounder() { return *grounder_; }
  [[nodiscard]] bool has_new_tuples() const { return has_new_tuples_; }

 private:
  void sort_clauses();
  [[nodiscard]] bool may_fail_by_kinds(const Clause& clause) const;
  [[nodiscard]] bool may_repeat_terms(const Clause& clause) const;
  void look_for_faults(const Clause& clause);
  void join_all(Labels labels);
  bool join_changes(Labels labels);
  bool join_change(int predicate, Entry entry, bool on, Labels labels);
  bool add_violated(const Clause& clause, Labels labels);
  [[nodiscard]] bool has_few_rows() const;
  [[nodiscard]] bool binds_matching();

  const Program& program_;
  Instance& instance_;
  Derived* derived_;
  std::unique_ptr<Facts> facts_;
  std::unique_ptr<Grounder> grounder_;
  bool has_new_tuples_ = true;

  ScoreTables tables_;  // Their groups come before any that the rules derive.
  WrittenRules written_;
  std::vector<const Clause*> joined_;    // These are the other hard clauses.
  std::vector<const Clause*> suspects_;  // These of them may be faulty, which each problem then has to tell.
  bool was_plain_ = false;
  std::vector<int> watched_;  // These are the decided predicates, in the order of their groups.

  // Unless `last_labels_` is empty, `violated_` has all the rows that it violates.
  std::vector<int> last_labels_;
  std::vector<int> changed_;
  KeyedRows violated_;
  KeyedRows spare_;
  std::int64_t steps_of_all_ = 0;  // The last pass over all clauses took this many.

  // These are worked out when they are first needed, and hold for as long as the tuples stay.
  mutable std::optional<bool> has_few_rows_;
  mutable KeyedRows listed_;
  std::optional<bool> is_matching_;
  MatchingOracle matching_;
};

}  // namespace amortix::detail::rules
