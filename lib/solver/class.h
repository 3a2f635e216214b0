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

namespace amortix::detail {

/// The components that share a structure up to its order, with their base oracle and their cache.
class Class {
 public:
  Class(Structure structure, std::string_view kind, const Options& options, Probe* probe);

  /// The class of a user's component, whose structure has no rows to show.
  Class(const std::shared_ptr<const UserComponent>& component, const Options& options, Probe* probe);

  Class(const Class&) = delete;
  Class& operator=(const Class&) = delete;

  /// The base oracle that a structure gets: `argmax`, `table` or `glpk`.
  [[nodiscard]] static By base_for(const Structure& structure, BaseSolver choice);
  [[nodiscard]] static std::string_view oracle_name(By base);

  /// Null unless it is a user's.
  [[nodiscard]] const UserComponent* user() const { return user_; }

  [[nodiscard]] const Structure& structure() const { return *structure_; }
  [[nodiscard]] const std::string& kind() const { return kind_; }
  [[nodiscard]] Oracle& oracle() { return cached_; }
  [[nodiscard]] Cache& cache() { return cache_; }
  [[nodiscard]] const Cache& cache() const { return cache_; }
  [[nodiscard]] std::size_t bytes() const;

  [[nodiscard]] CacheStatistics statistics() const;

  /// Adds the counts that outlive the class.
  void add_traffic(CacheStatistics& statistics) const;

 private:
  struct Base {
    std::unique_ptr<Oracle> oracle;
    By by;
    std::size_t bytes = 0;
  };
  static Base choose_base(const std::shared_ptr<const Structure>& structure, BaseSolver choice);

  std::shared_ptr<const Structure> structure_;
  const UserComponent* user_ = nullptr;
  std::string kind_;
  Base base_;
  Cache cache_;
  CachedOracle cached_;
};

}  // namespace amortix::detail
