#include "search/split.h"

#include <algorithm>

#include "search/blocks.h"

namespace amortix::detail {

namespace {

/// As `View::each_row`, until the deadline passes.
template <class Visit>
void each_row(const View& view, const Deadline& deadline, const Visit& visit) {
  constexpr int kRowsBetweenLooks = 256;
  int count = 0;
  view.each_row(visit, [&] { return ++count % kRowsBetweenLooks == 0 && deadline.passed(); });
}

}  // namespace

Structure whole_structure(const View& view, const Deadline& deadline) {
  Structure structure{view.layout(), {}};
  each_row(view, deadline, [&](RowKey /*key*/, const Row& row) { structure.rows.append(row); });
  return structure;
}

std::vector<Part> fine_parts(const View& view) {
  std::vector<Part> parts;
  parts.reserve(view.layout().groups());
  for (int g = 0; g < view.layout().groups(); ++g) parts.push_back({view.group_kind(g), {g}});
  return parts;
}

std::vector<Part> conflict_parts(const View& view, std::span<const RowKey> keys) {
  constexpr int kSmallShare = 4;
  Structure conflicts{view.layout(), {}};
  for (const RowKey key : keys) view.write_row(key, conflicts.rows);
  std::vector<Part> parts;
  for (std::vector<int>& groups : blocks_without(conflicts, std::vector<bool>(keys.size())).groups) {
    if (kSmallShare * std::ssize(groups) > view.layout().groups()) return {};
    parts.push_back({"conflict", std::move(groups)});
  }
  return parts.size() > 1 ? parts : std::vector<Part>{};
}

Division divide(const View& view, std::span<const Part> parts, const Deadline& deadline) {
  const Layout& layout = view.layout();
  Division division{std::vector<Structure>(parts.size()), {}};
  std::vector<Structure>& structures = division.structures;
  std::vector<int> part_of(layout.groups(), -1);
  std::vector<int> place(layout.groups());
  for (int k = 0; k < std::ssize(parts); ++k) {
    for (const int g : parts[k].groups) {
      part_of[g] = k;
      place[g] = structures[k].layout.groups();
      structures[k].layout.add(1, layout.size(g));
    }
  }
  each_row(view, deadline, [&](RowKey key, const Row& row) {
    const int k = row.terms.empty() || view.is_coupling(key) ? -1 : part_of[row.terms.front().group];
    if (k < 0 || !std::ranges::all_of(row.terms, [&](const Term& term) { return part_of[term.group] == k; }))
      return division.coupling.push_back(key);
    for (const Term& term : row.terms)
      structures[k].rows.add(place[term.group], term.label, term.coefficient);
    structures[k].rows.close(row.lower, row.upper);
  });
  return division;
}

}  // namespace amortix::detail
