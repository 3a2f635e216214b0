#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "model/structure.h"

namespace amortix::detail {

/// Restricts a problem to some disjoint sets of its groups, its *parts*. Each becomes a structure of its own,
/// which numbers its groups from 0.
class Restriction {
 public:
  /// `layout` must outlive it.
  explicit Restriction(const Layout& layout)
      : layout_{layout}, parts_(layout.groups(), -1), places_(layout.groups()) {}

  void add_part(std::span<const int> groups) {
    Layout& own = structures.emplace_back().layout;
    for (const int g : groups) {
      parts_[g] = static_cast<int>(structures.size()) - 1;
      places_[g] = own.groups();
      own.add(1, layout_.size(g));
    }
  }

  /// Gives the row to the part that has all its groups. Returns false if there is no such part.
  bool add_row(const Row& row) {
    const int part = row.terms.empty() ? -1 : parts_[row.terms.front().group];
    const auto is_within = [&](const Term& term) { return parts_[term.group] == part; };
    if (part < 0 || !std::ranges::all_of(row.terms, is_within)) return false;
    Rows& rows = structures[part].rows;
    for (const Term& term : row.terms) rows.add(places_[term.group], term.label, term.coefficient);
    rows.close(row.lower, row.upper);
    return true;
  }

  std::vector<Structure> structures;  ///< One for each part.

 private:
  const Layout& layout_;
  std::vector<int> parts_;   // It has a part for each group, or −1.
  std::vector<int> places_;  // It has each group's number within its part.
};

}  // namespace amortix::detail
