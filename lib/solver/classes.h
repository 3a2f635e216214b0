#pragma once

#include <cstddef>
#include <cstdint>
#include <list>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "oracle/renamed.h"
#include "search/search.h"
#include "solver/class.h"

namespace amortix::detail {

/// A solver's classes, within `Options::cache_memory`.
class Classes final : public ClassOracles {
 public:
  Classes(const Options& options, Probe* probe);

  /// An oracle for this structure, served by its class, which is made if it is new. Valid until `trim`.
  Oracle& oracle(Structure structure, std::string_view kind) override;
  Oracle& oracle(const std::shared_ptr<const UserComponent>& component) override;

  /// Adds a saved cache, whose structure is in canonical order.
  void merge(Structure structure, std::string_view kind, const Cache& cache);

  /// Evicts what was used least recently until the limit is kept.
  void trim() override;

  /// The least recently used first.
  [[nodiscard]] std::vector<const Class*> list() const;

  /// Sets the caches and the solver calls.
  void report(Statistics& statistics) const;

 private:
  /// A structure as a problem wrote it, before it was put in its class's order. It is kept since finding the
  /// canonical order is slow.
  struct Member {
    Member(Structure given, Class& owner, Renaming renaming)
        : structure{std::move(given)},
          oracle{owner.oracle(), owner.structure().layout, structure.layout, std::move(renaming)} {}

    Structure structure;
    RenamedOracle oracle;
  };
  struct Slot {
    template <class... Arguments>
    explicit Slot(std::in_place_t /*tag*/, Arguments&&... arguments)
        : item{std::forward<Arguments>(arguments)...} {}

    Class item;
    std::list<Member> members;
    std::size_t member_bytes = 0;
    std::size_t bytes = 0;  // `recount` sets this.
    bool in_use = false;    // The class has been used since the last `trim`.
  };
  using Handle = std::list<Slot>::iterator;

  Handle find_or_add(Structure canonical, std::string_view kind);
  void use(Handle slot);
  void recount(Slot& slot);
  void forget_members(Handle slot);
  void evict(Handle slot);

  Options options_;
  Probe* probe_;
  std::size_t limit_;
  std::list<Slot> slots_;  // The most recently used class comes first.
  std::unordered_multimap<std::uint64_t, Handle> classes_;
  std::unordered_multimap<std::uint64_t, std::pair<Handle, Member*>> members_;
  std::unordered_map<const UserComponent*, Handle> users_;
  std::size_t bytes_ = 0;
  CacheStatistics evicted_;
};

}  // namespace amortix::detail
