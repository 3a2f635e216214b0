#include "io/store/cache_upgrade.h"

#include <fmt/core.h>

#include <cmath>
#include <limits>

#include "base/hash.h"
#include "base/text.h"
#include "model/argmax.h"
#include "model/canonical.h"
#include "model/row_rule.h"

namespace amortix::detail {
namespace {

/// The row with the limits that its user wrote.
Row before_widening(Row row) {
  double smallest = 1, sum = 0;
  bool whole = true;
  for (const Term& term : row.terms) {
    smallest = std::min(smallest, std::abs(term.coefficient));
    sum += std::abs(term.coefficient);
    whole &= term.coefficient == std::floor(term.coefficient);
  }
  if (whole || row.lower == row.upper) return row;
  const double slack =
      1e-9 * smallest + std::min(4 * std::numeric_limits<double>::epsilon() * sum, 1e-3 * smallest);

  // Widening may have rounded. Of the numbers that lead to this limit, the one with the fewest digits is
  // likeliest.
  const auto written = [](double limit, double widening) {
    const double near = limit - widening;
    for (int digits = 1; digits <= std::numeric_limits<double>::max_digits10; ++digits) {
      const double shorter = std::abs(near) < std::abs(widening) / 2
                                 ? 0
                                 : to_number(fmt::format("{:.{}g}", near, digits)).value_or(near);
      if (shorter + widening == limit) return shorter;
    }
    return near;
  };
  return {row.terms, written(row.lower, -slack), written(row.upper, slack)};
}

Entry renamed(const Entry& old, const Layout& layout, const Renaming& renaming) {
  Entry entry{.leads = {{}, old.leads.loss}, .margin = old.margin};
  std::vector<double> scores;  // These have the same leads.
  for (const int j : renaming.variables) {
    entry.leads.values.push_back(old.leads.values[j]);
    scores.push_back(0 - old.leads.values[j]);
  }
  std::vector<double> losses(scores.size());
  std::vector<int> best(layout.groups());
  write_losses(layout, scores, losses);
  argmax(layout, scores, best);
  entry.hints = {hash_of(losses), hash_of(best)};
  return entry;
}

}  // namespace

void upgrade_from_version_1(Structure& structure, Cache& cache) {
  Structure judged{structure.layout, {}};
  for (int r = 0; r < structure.rows.size(); ++r)
    append_judged(before_widening(structure.rows[r]), judged.rows);
  if (judged == structure) return;

  Canonical ordered = canonical(judged);
  const Layout& layout = ordered.structure.layout;
  std::vector<int> new_variable(layout.variables());
  for (int j = 0; j < layout.variables(); ++j) new_variable[ordered.renaming.variables[j]] = j;

  Cache upgraded;
  for (std::vector<int> variables : cache.dead_ends()) {
    for (int& j : variables) j = new_variable[j];
    upgraded.add_dead_end(std::move(variables));
  }
  std::vector<int> labels(layout.groups());
  std::for_each(cache.solutions().rbegin(), cache.solutions().rend(), [&](const Solution& solution) {
    if (!judged.allows(solution.labels)) return;
    for (int g = 0; const int old : ordered.renaming.groups) {
      labels[g] = new_variable[judged.layout.variable(old, solution.labels[old])] - layout.variable(g, 0);
      ++g;
    }
    std::for_each(solution.entries.rbegin(), solution.entries.rend(), [&](const Entry& entry) {
      upgraded.add(labels, renamed(entry, layout, ordered.renaming), false);
    });
  });
  structure = std::move(ordered.structure);
  cache = std::move(upgraded);
}

}  // namespace amortix::detail
