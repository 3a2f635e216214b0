// Bucket elimination (Dechter, 1999), as far as it is cheap. A group with few neighbours is *eliminated*: for
// each choice of the neighbours' labels, a table gets the least that the group then has to lose. The table
// stands in for the group and its rows from then on. The groups that remain are the *core*. A pair of
// entities leaves a table over their two types in this way, and a chain or a tree leaves nothing.
//
// This is the plan, which no score enters. search/elimination.h carries it out.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "base/deadline.h"
#include "base/lists.h"
#include "model/structure.h"

namespace amortix::detail {

inline constexpr int kMostNeighbours = 3;

/// A few groups, in ascending order.
struct Scope {
  /// Returns false if there is no room.
  bool add(int group);

  [[nodiscard]] std::span<const int> all() const { return std::span{groups}.first(size); }
  [[nodiscard]] std::size_t cells(const Layout& layout) const;

  bool operator==(const Scope&) const = default;

  int size = 0;
  std::array<int, kMostNeighbours> groups{};
};

struct Buckets {
  /// It has an entry for each choice of its groups' labels. The last group's label varies fastest.
  struct Table {
    Scope scope;
    std::size_t start;  ///< Its entries start here in `entries`.
    bool consumed = false;
  };
  struct Step {
    int group;
    int result;  ///< This is the table that it writes.
  };

  [[nodiscard]] std::size_t bytes() const;

  /// The first tables are those of the rows, with 0 where the rows hold and infinity elsewhere.
  std::vector<Table> tables;
  std::vector<double> entries;
  std::vector<Step> steps;
  Lists<int> inputs;  ///< It lists the tables that each step consumes.

  /// The rows that remain. A step's table that remains has two groups at most.
  Structure core;
  std::vector<int> core_groups;  ///< It gives the structure's group for each of the core's.

  std::int64_t work = 0;
};

/// There is no plan if it would leave most of the rows to the core, or need more than `bytes`, or if the
/// deadline passes first.
[[nodiscard]] std::optional<Buckets> plan_buckets(const Structure& structure, std::size_t bytes,
                                                  const Deadline& deadline);

}  // namespace amortix::detail
