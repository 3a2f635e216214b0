#include "decompose/split.h"

#include <algorithm>

namespace amortix::detail {

Structure whole_structure(const View& view) {
  Structure structure{view.layout(), {}};
  std::vector<RowKey> keys;
  view.list_rows(keys);
  for (const RowKey key : keys) view.write_row(key, structure.rows);
  return structure;
}

std::vector<Part> fine_parts(const View& view) {
  std::vector<Part> parts;
  parts.reserve(view.layout().groups());
  for (int g = 0; g < view.layout().groups(); ++g) parts.push_back({view.group_kind(g), {g}});
  return parts;
}

Division divide(const View& view, std::span<const Part> parts) {
  const Layout& layout = view.layout();
  Division division{std::vector<Structure>(parts.size()), {}};
  std::vector<int> part_of(layout.groups(), -1);
  std::vector<int> place(layout.groups());
  for (int k = 0; k < std::ssize(parts); ++k) {
    for (const int g : parts[k].groups) {
      part_of[g] = k;
      place[g] = division.structures[k].layout.groups();
      division.structures[k].layout.add(1, layout.size(g));
    }
  }

  std::vector<RowKey> keys;
  view.list_rows(keys);
  Rows scratch;
  for (const RowKey key : keys) {
    scratch.clear();
    view.write_row(key, scratch);
    const Row row = scratch[0];
    // A row without terms holds or fails whatever the labels; any part can carry it.
    const int k = row.terms.empty() ? static_cast<int>(parts.size()) - 1 : part_of[row.terms.front().group];
    if (k < 0 ||
        !std::ranges::all_of(row.terms, [&](const Term& term) { return part_of[term.group] == k; })) {
      division.coupling.push_back(key);
      continue;
    }
    Rows& rows = division.structures[k].rows;
    for (const Term& term : row.terms) rows.add(place[term.group], term.label, term.coefficient);
    rows.close(row.lower, row.upper);
  }
  return division;
}

}  // namespace amortix::detail
