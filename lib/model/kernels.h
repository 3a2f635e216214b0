// The passes over all scores, in the widest vector instructions that the running processor has.
#pragma once

#include <cstddef>
#include <span>

namespace amortix::detail {

/// Writes the first best label of each of `labels.size()` groups of `width` scores. Returns whether every
/// group has one that is not forbidden. Their scores are added to `total`, one after the other.
bool argmax_of_groups(const double* scores, int width, std::span<int> labels, double& total);

/// Writes each of those groups' scores minus that of its label.
void subtract_labels(const double* scores, int width, std::span<const int> labels, double* out);

/// An item with its label.
struct ItemLabel {
  int item;
  int label;
};

/// Writes each item whose label is not `ignored`, in order, and returns the end of those. There must be at
/// least eight items.
ItemLabel* list_choices(std::span<const int> labels, int ignored, ItemLabel* out);

/// The largest magnitude of a score that is not forbidden; infinite if one is NaN or +Infinity.
[[nodiscard]] double magnitude_of(std::span<const double> scores);

/// Copies the scores to `out`, and returns their `magnitude_of`.
double copy_scores(std::span<const float> scores, double* out);
double copy_scores(std::span<const double> scores, double* out);

/// Viterbi's step: best[to] = max over from of before[from] + steps[from × to] + bans[from × to].
void best_steps(const double* before, const double* steps, const double* bans, std::span<double> best);

/// Rows of numbers that begin `stride` apart, which may be negative.
struct StridedRows {
  const double* first;
  std::ptrdiff_t stride;
};

/// least[i] = min over k < `terms` of a[k][i] + b[k][i].
void least_sums(StridedRows a, StridedRows b, int terms, std::span<double> least);

/// Some rows of a table, each of `width` numbers.
struct TableRows {
  const double* entries;
  std::size_t stride;
  std::span<const int> rows;
  std::size_t width;
};

/// Lowers least[c] to `constant` + of_rows[r] + the entry (r, c), for each of the rows and each column.
void lower_by_columns(const TableRows& table, const double* of_rows, double constant, double* least);

/// Lowers least[r] to `constant` + of_columns[c] + the entry (r, c), likewise.
void lower_by_rows(const TableRows& table, const double* of_columns, double constant, double* least);

struct Shift {
  int offset;
  double loss;
};

/// least[i] = min over the shifts of loss + values[i + offset].
void least_shifted(const double* values, std::span<const Shift> shifts, std::span<double> least);

}  // namespace amortix::detail
