#pragma once

#include <cstddef>
#include <cstdint>
#include <list>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "amortix/options.h"
#include "amortix/statistics.h"
#include "model/structure.h"
#include "oracle/oracle.h"
#include "reuse/cache.h"
#include "reuse/cached_oracle.h"

namespace amortix::detail {

/// The components that share a structure, with their base oracle and their cache.
class Class {
 public:
  Class(Structure structure, std::string_view kind, const Options& options);
  Class(const Class&) = delete;
  Class& operator=(const Class&) = delete;

  [[nodiscard]] const Structure& structure() const { return *structure_; }
  [[nodiscard]] Oracle& oracle() { return cached_; }
  [[nodiscard]] Cache& cache() { return cache_; }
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
  std::string kind_;
  Base base_;
  Cache cache_;
  CachedOracle cached_;
};

/// A solver's classes, within `Options::cache_memory`.
class Classes {
 public:
  explicit Classes(Options options) : options_{std::move(options)} {}

  /// The oracle of the class with this structure, which is made if it is new. Valid until `trim`.
  Oracle& oracle(Structure structure, std::string_view kind);

  /// Evicts the least recently used classes, and then entries, until the limit is kept.
  void trim();

  /// Sets the caches and the solver calls.
  void report(Statistics& statistics) const;

 private:
  struct Slot {
    std::unique_ptr<Class> item;
    std::uint64_t hash;
    std::size_t bytes = 0;  // as last counted
    bool in_use = false;    // since the last `trim`
  };
  using Handle = std::list<Slot>::iterator;

  void recount(Slot& slot);
  void evict_last();

  Options options_;
  std::list<Slot> slots_;  // the most recently used first
  std::unordered_multimap<std::uint64_t, Handle> by_hash_;
  std::size_t bytes_ = 0;
  CacheStatistics evicted_;
};

}  // namespace amortix::detail
