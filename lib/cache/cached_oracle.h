#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "amortix/options.h"
#include "amortix/statistics.h"
#include "cache/cache.h"
#include "cache/conditions.h"
#include "cache/leads.h"
#include "cache/probe.h"
#include "model/names.h"
#include "model/oracle.h"

namespace amortix::detail {

/// Which conditions a cache tests.
struct ReusePolicy {
  explicit ReusePolicy(const Options& options);

  [[nodiscard]] bool uses(Condition condition) const { return enabled.at(static_cast<int>(condition)); }
  [[nodiscard]] bool uses_any() const;

  /// Whether an entry that follows from another by dominance is of no further use.
  [[nodiscard]] bool prunes() const;

  std::array<bool, kConditionNames.size()> enabled{};
  /// Whether to pause a condition, or the whole cache, while it costs more than it saves.
  bool pause_unprofitable;
  bool buys_margins = false;  ///< A margin doubles the cost of a miss, so it takes an explicit request.
  bool approximates;          ///< Whether queries may come with an epsilon.
};

/// A cache in front of any oracle. It answers from the cache where a condition holds, and otherwise
/// asks the base oracle and keeps its answer, if that is exact.
class CachedOracle final : public Oracle {
 public:
  /// `layout`, `base` and `cache` must outlive it.
  CachedOracle(const Layout& layout, Oracle& base, Cache& cache, const ReusePolicy& policy,
               Probe* probe = nullptr)
      : layout_{layout}, base_{base}, cache_{cache}, policy_{policy}, probe_{probe} {}

  Outcome maximise(const Query& query, std::span<int> labels) override;

  /// Adds the queries, the hits and each condition's counts.
  void report(CacheStatistics& statistics) const;

  /// Whether nothing is lost by going around the cache, to an oracle whose queries cost `work`. Conditions
  /// that were asked for are always tested.
  [[nodiscard]] bool is_idle_beside(std::int64_t work) const {
    return policy_.pause_unprofitable ? hits_ * work <= work_ : !policy_.uses_any();
  }

 private:
  Outcome answer(const Query& query, std::span<int> labels);
  Outcome consult(const Query& query, std::span<int> labels);
  std::optional<double> look_up(const Query& query, std::span<int> labels);
  [[nodiscard]] bool worth_testing(Condition condition) const;
  bool holds(Condition condition, Cache::Handle solution, std::int64_t& work);
  std::optional<double> least_gap(const Query& query, const Solution& solution, std::int64_t& work) const;
  Outcome ask_base(const Query& query, std::span<int> labels);
  void remember(const Query& query, Status status, Labels labels);
  double solve_margin(const Query& query, Labels labels);
  [[nodiscard]] Labels better_incumbent(Labels given) const;
  [[nodiscard]] bool pays(std::int64_t work, std::int64_t hits, double share) const;
  [[nodiscard]] double mean_base_work() const;
  [[nodiscard]] std::int64_t cone_budget() const;

  const Layout& layout_;
  Oracle& base_;
  Cache& cache_;
  ReusePolicy policy_;
  Probe* probe_;

  std::int64_t queries_ = 0;
  std::int64_t hits_ = 0;
  std::int64_t work_ = 0;  // This is all that the cache has cost.
  std::int64_t paused_hits_ = 0;
  std::int64_t paused_work_ = 0;
  std::int64_t base_calls_ = 0;
  std::int64_t base_work_ = 0;
  std::array<ConditionStatistics, kConditionNames.size()> conditions_{};
  ConditionStatistics approximate_;

  // The current query.
  bool paused_ = false;
  std::vector<double> losses_;
  Hints hints_{};
  std::vector<Cache::Handle> best_;
  Leads leads_;
  Dominance dominance_;
};

}  // namespace amortix::detail
