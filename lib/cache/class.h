#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "amortix/options.h"
#include "amortix/statistics.h"
#include "cache/cached_oracle.h"
#include "cache/class_record.h"
#include "cache/compiling_oracle.h"
#include "model/oracle.h"
#include "model/structure.h"
#include "model/user_component.h"
#include "search/portfolio.h"

namespace amortix::detail {

/// The components that share a structure up to its order. A query goes to their cache, and on a miss to their
/// diagram or, until they have one, to their portfolio.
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

  /// Adds what another record of this class has.
  void merge(const ClassRecord& other);

  /// Frees the tables of its subsolvers. Returns whether there were any.
  bool release_subsolvers();

  /// Null unless it is a user's.
  [[nodiscard]] const UserComponent* user() const { return user_; }

  [[nodiscard]] const Structure& structure() const { return *structure_; }
  [[nodiscard]] const std::string& kind() const { return kind_; }
  [[nodiscard]] CompilingOracle& compiler() { return compiler_; }
  [[nodiscard]] const ClassRecord& record() const { return record_; }
  [[nodiscard]] Cache& cache() { return record_.cache; }
  [[nodiscard]] std::size_t bytes() const override;

  [[nodiscard]] CacheStatistics statistics() const;

  /// Adds the counts that outlive the class.
  void add_traffic(CacheStatistics& statistics) const;

 private:
  std::shared_ptr<const Structure> structure_;
  const UserComponent* user_ = nullptr;
  std::string kind_;
  const ClassSetting& setting_;
  ClassRecord record_;
  std::string_view oracle_name_;
  std::unique_ptr<Portfolio> portfolio_;
  std::unique_ptr<Oracle> other_;  // A class with no rows, or a user's, has this in place of a portfolio.
  CompilingOracle compiler_;
  CachedOracle cached_;
  std::int64_t bypassing_queries_ = 0;
};

}  // namespace amortix::detail
