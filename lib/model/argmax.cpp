#include "model/argmax.h"

#include <algorithm>
#include <utility>

namespace amortix::detail {

namespace {

/// Calls `visit(first variable, width, labels, shared)` for each run of groups. The labels are those of the
/// groups with scores of their own, and `shared` those of the rest.
template <class Label, class Visit>
[[gnu::always_inline]] inline void each_run(const Layout& layout, Objective scores, std::span<Label> labels,
                                            const Visit& visit) {
  int first = 0;
  for (const auto [groups, size] : layout.runs()) {
    const int left = static_cast<int>(scores.size()) - first;
    if (left < groups * size) [[unlikely]]  // Only groups of the last run can share their scores.
      return visit(first, size, labels.first(left / size), labels.first(groups).subspan(left / size));
    visit(first, size, labels.first(groups), std::span<Label>{});
    labels = labels.subspan(groups);
    first += groups * size;
  }
}

}  // namespace

bool write_argmax(const Layout& layout, Objective scores, std::span<int> labels, double& total) {
  bool allowed = true;
  each_run(layout, scores, labels, [&](int first, int width, std::span<int> own, std::span<int> shared) {
    allowed &= argmax_of_groups(&scores[first], width, own, total);
    for (int& label : shared) {
      label = own.back();
      total += scores[scores.size() - width + label];
    }
  });
  return allowed;
}

void measure_from_best(const Layout& layout, Objective scores, Labels argmax, std::span<double> relative) {
  each_run(layout, scores, argmax, [&](int first, int width, Labels own, Labels /*shared*/) {
    subtract_labels(&scores[first], width, own, &relative[first]);
  });
}

double total_score(const Layout& layout, Objective scores, Labels labels) {
  double total = 0;
  each_run(layout, scores, labels, [&](int first, int width, Labels own, Labels shared) {
    for (const int label : own) total += scores[std::exchange(first, first + width) + label];
    for (const int label : shared) total += scores[first - width + label];
  });
  return total;
}

double loss_of(const Layout& layout, Objective scores, Labels argmax, Labels labels) {
  double loss = 0;
  for (int g = 0; g < layout.groups(); ++g) {
    if (argmax[g] != labels[g])
      loss += layout.score(scores, g, argmax[g]) - layout.score(scores, g, labels[g]);
  }
  return loss;
}

double lead_of(const Layout& layout, Objective scores, Labels better, Labels worse) {
  std::vector<double> terms;
  for (int g = 0; g < layout.groups(); ++g) {
    if (better[g] != worse[g])
      terms.insert(terms.end(), {layout.score(scores, g, better[g]), -layout.score(scores, g, worse[g])});
  }
  std::ranges::sort(terms, std::greater{}, [](double term) { return std::abs(term); });
  double sum = 0;
  for (std::size_t first = 0, last = 0; first < terms.size(); first = last) {
    const double size = std::abs(terms[first]);
    int times = 0;
    for (; last < terms.size() && std::abs(terms[last]) == size; ++last) times += terms[last] > 0 ? 1 : -1;
    sum += times * size;
  }
  return sum;
}

bool write_losses(const Layout& layout, Objective scores, std::span<double> losses) {
  for (int g = 0; g < layout.groups(); ++g) {
    const auto group = layout.of(scores, g);
    const double top = std::ranges::max(group);
    if (top == kForbidden) return false;
    std::ranges::transform(group, layout.of(losses, g).begin(), [top](double score) { return top - score; });
  }
  return true;
}

double usual_loss(std::span<const double> losses) {
  std::vector<double> positive;
  std::ranges::copy_if(losses, std::back_inserter(positive),
                       [](double loss) { return loss > 0 && loss < kInfinity; });
  if (positive.empty()) return 1;
  const auto median = positive.begin() + std::ssize(positive) / 2;
  std::ranges::nth_element(positive, median);
  return *median;
}

double ceiling_of(const Layout& layout, std::span<const double> losses, double more) {
  double worst = more;
  for (int g = 0; g < layout.groups(); ++g) {
    double own = 0;
    for (const double loss : layout.of(losses, g)) own = std::max(own, loss < kInfinity ? loss : 0);
    worst += own;
  }
  return worst > 0 ? 2 * worst : 1;
}

}  // namespace amortix::detail
