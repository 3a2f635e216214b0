// The one pass over the scores that every answer costs, and what is measured from it.
#pragma once

#include <optional>
#include <span>

#include "model/kernels.h"
#include "model/layout.h"

namespace amortix::detail {

/// A plain loop over fewer numbers is done before a kernel would have been called. The second limit is for
/// loops whose steps do not wait for each other.
inline constexpr std::size_t kLeastForVectors = 8, kLeastForVectorsInPass = 16;

/// The first of the best labels of one group, which must not be empty.
[[nodiscard]] inline int argmax(std::span<const double> scores) {
  int best = 0;
  double top = scores[0];
  if (scores.size() >= kLeastForVectors) {
    argmax_of_groups(scores.data(), static_cast<int>(scores.size()), {&best, 1}, top);
    return best;
  }
  for (int label = 1; label < std::ssize(scores); ++label) {
    best = scores[label] > top ? label : best;
    top = scores[label] > top ? scores[label] : top;
  }
  return best;
}

/// Writes each of one group's scores minus that of its label.
inline void subtract_label(std::span<const double> scores, int label, double* out) {
  if (scores.size() >= kLeastForVectorsInPass)
    return subtract_labels(scores.data(), static_cast<int>(scores.size()), {&label, 1}, out);
  for (const double own = scores[label]; const double score : scores) *out++ = score - own;
}

/// Writes each group's best label, and adds their scores to `total`. It returns false if some group has only
/// forbidden labels.
bool write_argmax(const Layout& layout, Objective scores, std::span<int> labels, double& total);

/// The same, which returns their `total_score`, or else nothing.
inline std::optional<double> argmax(const Layout& layout, Objective scores, std::span<int> labels) {
  double total = 0;
  return write_argmax(layout, scores, labels, total) ? std::optional{total} : std::nullopt;
}

/// Writes each score minus its group's best, so that a large constant costs their sums no digits. `relative`
/// ends where `scores` does.
void measure_from_best(const Layout& layout, Objective scores, Labels argmax, std::span<double> relative);

[[nodiscard]] double total_score(const Layout& layout, Objective scores, Labels labels);

/// How far `labels` trails `argmax`, summed group by group.
[[nodiscard]] double loss_of(const Layout& layout, Objective scores, Labels argmax, Labels labels);

/// The same for any two labellings. Equal masks cancel before the other scores are added, so they cost no
/// digits.
[[nodiscard]] double lead_of(const Layout& layout, Objective scores, Labels better, Labels worse);

/// Writes how far each variable trails its group's best (infinity if forbidden). Sums of these keep
/// the digits that a large constant would take from sums of scores. Returns false if some group has
/// only forbidden labels.
bool write_losses(const Layout& layout, Objective scores, std::span<double> losses);

/// The median of the positive, finite losses, which no mask affects; or 1 if there are none.
[[nodiscard]] double usual_loss(std::span<const double> losses);

/// A number above the loss of every labelling without a forbidden label, with `more` added to that loss.
[[nodiscard]] double ceiling_of(const Layout& layout, std::span<const double> losses, double more = 0);

}  // namespace amortix::detail
