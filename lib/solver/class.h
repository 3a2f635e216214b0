#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "amortix/options.h"
#include "amortix/statistics.h"
#include "model/structure.h"
#include "model/user_component.h"
#include "oracle/oracle.h"
#include "reuse/cache.h"
#include "reuse/cached_oracle.h"
#include "solver/compiling_oracle.h"
#include "solver/race.h"

namespace amortix::detail {

/// The components that share a structure up to its order. A query goes to their cache, and on a miss to their
/// diagram or, until they have one, to the race of their ways.
class Class final : public Oracle {
 public:
  /// `setting` must outlive it.
  Class(Structure structure, std::string_view kind, const Options& options, const ClassSetting& setting,
        Probe* probe);

  /// The class of a user's component, whose structure has no rows to show.
  Class(const std::shared_ptr<const UserComponent>& component, const Options& options,
        const ClassSetting& setting, Probe* probe);

  Class(const Class&) = delete;
  Class& operator=(const Class&) = delete;

  /// The name of what answers a structure's first query.
  [[nodiscard]] static std::string_view first_oracle(const Structure& structure, BaseSolver choice);

  Outcome maximise(const Query& query, std::span<int> labels) override;
  std::optional<Labellings> rank(const Query& query, int count) override;

  /// Whether queries go straight to a diagram, since a pass costs no more than the cache has cost for a hit.
  [[nodiscard]] bool bypasses_cache() const;

  /// Adds queries that its diagram has answered in lanes.
  void count_answers(std::int64_t count);

  [[nodiscard]] const Lessons& lessons() const;
  void adopt(const Lessons& saved);

  /// Frees the tables of its ways. Returns whether there were any.
  bool release_ways();

  /// Null unless it is a user's.
  [[nodiscard]] const UserComponent* user() const { return user_; }

  [[nodiscard]] const Structure& structure() const { return *structure_; }
  [[nodiscard]] const std::string& kind() const { return kind_; }
  [[nodiscard]] CompilingOracle& compiler() { return compiler_; }
  [[nodiscard]] const std::shared_ptr<const Diagram>& diagram() const { return compiler_.diagram(); }
  [[nodiscard]] Cache& cache() { return cache_; }
  [[nodiscard]] const Cache& cache() const { return cache_; }
  [[nodiscard]] std::size_t bytes() const override;

  [[nodiscard]] CacheStatistics statistics() const;

  /// Adds the counts that outlive the class.
  void add_traffic(CacheStatistics& statistics) const;

 private:
  std::shared_ptr<const Structure> structure_;
  const UserComponent* user_ = nullptr;
  std::string kind_;
  const ClassSetting& setting_;
  std::unique_ptr<Race> race_;
  std::unique_ptr<Oracle> other_;  // A class with no rows, or a user's, has this in place of a race.
  CompilingOracle compiler_;
  Cache cache_;
  CachedOracle cached_;
  std::int64_t bypassing_queries_ = 0;
};

}  // namespace amortix::detail
