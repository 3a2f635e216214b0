// The exactly solved problems of one class, grouped by solution. This is data alone: it knows
// neither the conditions nor the base solver.
#pragma once

#include <cstddef>
#include <cstdint>
#include <list>
#include <span>
#include <unordered_map>
#include <vector>

#include "cache/leads.h"
#include "model/layout.h"

namespace amortix::detail {

struct Solution {
  std::vector<int> labels;
  std::vector<Entry> entries;  ///< The most recently useful first.
};

class Cache {
 public:
  using Handle = std::list<Solution>::iterator;

  Cache() = default;
  Cache(Cache&&) = default;  // It cannot be copied, since a copy's handles would point into the original.
  Cache& operator=(Cache&&) = default;

  /// Gives the cached solutions of least loss, which alone can be optimal. It looks at a bounded
  /// number: those that `hints` name, `likely` and, with `scan`, the most recently useful. Returns the work.
  std::int64_t find_best(const Layout& layout, std::span<const double> losses, const Hints& hints,
                         Labels likely, bool scan, std::vector<Handle>& best);

  /// Records that `labels` is optimal for `entry`. With `prune`, drops the entries that follow from
  /// it by dominance. Returns the work.
  std::int64_t add(Labels labels, Entry entry, bool prune);

  /// Adds what another cache of the same class holds, and keeps its order of use.
  void merge(const Cache& other);

  /// Marks a solution, and one of its entries, as just used.
  void touch(Handle solution, std::size_t entry = 0);

  /// A dead end is a set of variables, one of which every feasible labelling uses.
  [[nodiscard]] bool forbids_dead_end(Objective scores, std::int64_t& work) const;
  void add_dead_end(std::vector<int> variables);

  /// Drops the least recently useful entries until at most `bytes` are held.
  void shrink_to(std::size_t bytes);

  [[nodiscard]] const std::list<Solution>& solutions() const { return solutions_; }
  [[nodiscard]] const std::vector<std::vector<int>>& dead_ends() const { return dead_ends_; }
  [[nodiscard]] std::size_t entries() const { return entries_; }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  Handle find(Labels labels);
  Handle find_or_insert(Labels labels);
  void erase(Handle solution, std::size_t entry);
  void drop_oldest_dead_end();

  std::list<Solution> solutions_;  // The most recently useful solution comes first, and each has an entry.
  std::unordered_multimap<std::uint64_t, Handle> by_labels_;
  std::unordered_map<std::uint64_t, Handle> by_hint_;
  std::vector<std::vector<int>> dead_ends_;  // The oldest comes first.
  std::size_t entries_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace amortix::detail
