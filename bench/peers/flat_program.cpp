#include "bench/peers/flat_program.h"

#include <cmath>

namespace amortix::bench {

FlatProgram::FlatProgram(const detail::Structure& structure) {
  const detail::Layout& layout = structure.layout;
  std::vector<bool> in_row(layout.variables());
  for (int r = 0; r < structure.rows.size(); ++r) {
    for (const detail::Term& term : structure.rows[r].terms)
      in_row[layout.variable(term.group, term.label)] = true;
  }
  std::vector<int> column_of(layout.variables());
  for (int g = 0; g < layout.groups(); ++g) {
    const int first = layout.variable(g, 0);
    const bool binary = layout.size(g) == 2 && !in_row[first];
    Row one_of{{}, std::vector<double>(layout.size(g), 1), 1, 1};
    for (int j = binary ? first + 1 : first; j < first + layout.size(g); ++j) {
      column_of[j] = columns();
      one_of.columns.push_back(columns());
      ones_.push_back(j);
      zeros_.push_back(binary ? first : -1);
    }
    if (!binary) rows.push_back(std::move(one_of));
  }
  for (int r = 0; r < structure.rows.size(); ++r) {
    Row& row = rows.emplace_back(Row{{}, {}, structure.rows[r].lower, structure.rows[r].upper});
    for (const detail::Term& term : structure.rows[r].terms) {
      row.columns.push_back(column_of[layout.variable(term.group, term.label)]);
      row.values.push_back(term.coefficient);
    }
  }
}

FlatProgram::Objective FlatProgram::objective(detail::Objective scores) const {
  const auto finite = [](double score) { return std::isfinite(score) ? score : 0; };
  Objective objective;
  for (int column = 0; column < columns(); ++column) {
    const double one = scores[ones_[column]];
    const double zero = zeros_[column] < 0 ? 0 : scores[zeros_[column]];
    objective.costs.push_back(finite(one) - finite(zero));
    objective.lower.push_back(zero == kForbidden ? 1 : 0);
    objective.upper.push_back(one == kForbidden ? 0 : 1);
    objective.constant += finite(zero);
  }
  return objective;
}

}  // namespace amortix::bench
