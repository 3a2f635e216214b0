#include "circuit/row_tables.h"

#include <algorithm>

#include "base/interner.h"
#include "model/reach.h"

namespace amortix::detail {
namespace {

// A wider row is better left to a diagram or a search, which need only remember its sum.
constexpr std::int64_t kMostEntriesOfRow = 100'000;

/// Whether the row says that a label of one group is chosen exactly if one of some labels of a later group
/// is.
bool is_link(const Row& row) {
  if (row.lower != 0 || row.upper != 0 || row.terms.size() < 2 || row.terms[0].coefficient != -1)
    return false;
  const int later = row.terms.back().group;
  return later != row.terms[0].group && std::ranges::all_of(row.terms.subspan(1), [later](const Term& term) {
           return term.group == later && term.coefficient == 1;
         });
}

/// For each group that is the later one of links, and in no other row, these are those links.
Lists<int> links_by_group(const Structure& structure) {
  const Rows& rows = structure.rows;
  std::vector<char> has_other_rows(structure.layout.groups());
  for (int r = 0; r < rows.size(); ++r) {
    for (const Term& term : rows[r].terms.first(is_link(rows[r]) ? 1 : rows[r].terms.size()))
      has_other_rows[term.group] = 1;
  }
  Lists<int> links;
  links.assign(structure.layout.groups(), [&](const auto& put) {
    for (int r = 0; r < rows.size(); ++r) {
      if (!rows[r].terms.empty() && has_other_rows[rows[r].terms.back().group] == 0)
        put(rows[r].terms.back().group, r);
    }
  });
  return links;
}

/// Clears the entries that violate a row, in a table over the row's groups. `sum` is what any earlier groups
/// have added. Most labels of the first group keep the row whatever follows, and cost one look. Returns the
/// work.
std::int64_t strike_violations(const Layout& layout, const Row& row, double sum, std::span<char> entries) {
  constexpr std::int64_t kWorkPerLook = 4;
  Reach reach;
  reach.least = reach.most = sum;
  row.each_group([&](int /*group*/, auto terms) { reach += Reach{layout, terms}; });
  std::int64_t work = kWorkPerLook + std::ssize(row.terms);
  if (row.lower <= reach.least && reach.most <= row.upper) return work;
  if (reach.most < row.lower || reach.least > row.upper) {
    std::ranges::fill(entries, 0);
    return work;
  }
  const std::span<const Term> own = row.terms_of(row.terms[0].group);
  const Row rest{row.terms.subspan(own.size()), row.lower, row.upper};
  const int labels = layout.size(own[0].group);
  const std::size_t stride = entries.size() / labels;
  auto term = own.begin();
  for (int label = 0; label < labels; ++label) {
    const double coefficient = term != own.end() && term->label == label ? (term++)->coefficient : 0;
    work += strike_violations(layout, rest, sum + coefficient, entries.subspan(label * stride, stride));
  }
  return work;
}

}  // namespace

/// Returns false unless the links give each label of the group a combination of its own.
bool RowTables::add_table_group(int group, const Rows& rows, std::span<const int> links,
                                Lists<int>& own_scopes) {
  std::vector<int> scope;
  for (const int r : links) scope.push_back(rows[r].terms[0].group);
  std::ranges::sort(scope);
  scope.erase(std::unique(scope.begin(), scope.end()), scope.end());
  double entries = 1;
  for (const int g : scope) entries *= layout_.size(g);
  if (entries > 2.0 * layout_.size(group)) return false;

  std::vector<int> entry_of(layout_.size(group)), axes_of(entry_of.size());
  for (int axis = 0; const int g : scope) {
    std::vector<char> has_link(layout_.size(g));
    for (const int r : links) {
      const std::span<const Term> terms = rows[r].terms;
      if (terms[0].group != g) continue;
      if (std::exchange(has_link[terms[0].label], 1) != 0) return false;
      for (const Term& term : terms.subspan(1)) {
        if (axes_of[term.label]++ != axis) return false;
        entry_of[term.label] = entry_of[term.label] * layout_.size(g) + terms[0].label;
      }
    }
    ++axis;
  }
  std::vector<int> variables(static_cast<std::size_t>(entries), -1);
  for (int label = 0; label < layout_.size(group); ++label) {
    if (axes_of[label] != std::ssize(scope) ||
        std::exchange(variables[entry_of[label]], layout_.variable(group, label)) >= 0)
      return false;
  }
  table_groups_.push_back({group, variables_.size()});
  variables_.insert(variables_.end(), variables.begin(), variables.end());
  for (const int g : scope) own_scopes.add(g);
  own_scopes.close();
  return true;
}

std::optional<RowTables> RowTables::of(const Structure& structure, std::size_t most_groups,
                                       std::int64_t most_entries, bool allows_wide_rows, Budget& budget) {
  const Layout& layout = structure.layout;
  const Rows& rows = structure.rows;
  RowTables tables;
  tables.layout_ = layout;
  tables.is_table_.resize(layout.groups());
  const Lists<int> links = links_by_group(structure);
  Lists<int> later_scopes;
  for (int g = 0; g < layout.groups(); ++g)
    tables.is_table_[g] =
        !links[g].empty() && tables.add_table_group(g, rows, links[g], later_scopes) ? 1 : 0;
  tables.stays = tables.is_table_;

  Interner<int> known;
  std::vector<int> scope;
  std::int64_t all_entries = 0;
  for (int r = 0; r < rows.size(); ++r) {
    const Row row = rows[r];
    int& table = tables.table_of_row.emplace_back(-1);
    if (!row.terms.empty() && tables.stands_for_table(row.terms.back().group)) continue;
    double entries = 1;
    scope.clear();
    row.each_group([&](int group, auto /*terms*/) { entries *= layout.size(scope.emplace_back(group)); });
    if (scope.size() <= most_groups && entries <= kMostEntriesOfRow) {
      const auto [number, is_new] = known.add(scope);
      table = number;
      all_entries += is_new ? static_cast<std::int64_t>(entries) : 0;
      budget.add(entries * static_cast<double>(row.terms.size()));
    } else {
      for (const int g : scope) tables.stays[g] = 1;
      tables.wide_terms += row.terms.size();
    }
    if (all_entries > most_entries || budget.is_spent() || (tables.wide_terms > 0 && !allows_wide_rows))
      return std::nullopt;
  }
  tables.holds_.assign(all_entries, 1);
  for (int t = 0; t < known.size() + later_scopes.size(); ++t, tables.scopes.close()) {
    for (const int g : t < known.size() ? known[t] : later_scopes[t - known.size()]) tables.scopes.add(g);
  }
  for (int t = known.size(); const TableGroup& own : tables.table_groups_) {
    for (const int r : links[own.group]) tables.table_of_row[r] = t;
    ++t;
  }
  return tables;
}

bool RowTables::tabulate(const Structure& structure, Budget& budget) {
  std::vector<std::size_t> starts{0};
  for (int t = 0; t < constant_tables(); ++t) {
    std::size_t entries = 1;
    for (const int g : scopes[t]) entries *= layout_.size(g);
    starts.push_back(starts.back() + entries);
  }
  for (int r = 0; r < structure.rows.size() && !budget.is_spent(); ++r) {
    const int table = table_of_row[r];
    if (table < 0 || table >= constant_tables()) continue;
    const std::span entries = std::span{holds_}.subspan(starts[table], starts[table + 1] - starts[table]);
    budget.add(strike_violations(layout_, structure.rows[r], 0, entries));
  }
  return !budget.is_spent();
}

void RowTables::complete(std::span<int> labels) const {
  for (int t = constant_tables(); const auto [group, start] : table_groups_) {
    std::size_t entry = 0;
    for (const int g : scopes[t++]) entry = entry * layout_.size(g) + labels[g];
    labels[group] = std::max(0, variables_[start + entry] - layout_.variable(group, 0));
  }
}

std::size_t RowTables::bytes() const {
  return scopes.bytes() + holds_.size() + 2 * stays.size() + sizeof(TableGroup) * table_groups_.size() +
         sizeof(int) * (table_of_row.size() + variables_.size() + stays.size());
}

}  // namespace amortix::detail
