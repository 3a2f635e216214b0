#include "oracle/table.h"

#include <utility>

#include "model/argmax.h"

namespace amortix::detail {
namespace {

// Scoring this many labellings takes about as long as GLPK's quickest warm solve.
constexpr double kMostLabellings = 1024;

/// Counts like an odometer; returns false on wrapping round.
bool next_labelling(const Layout& layout, std::span<int> labels) {
  for (int g = layout.groups() - 1; g >= 0; --g) {
    if (++labels[g] < layout.size(g)) return true;
    labels[g] = 0;
  }
  return false;
}

}  // namespace

bool TableOracle::fits(const Structure& structure) {
  double labellings = 1;
  for (int g = 0; g < structure.layout.groups(); ++g) labellings *= structure.layout.size(g);
  return labellings <= kMostLabellings;
}

TableOracle::TableOracle(std::shared_ptr<const Structure> structure)
    : structure_{std::move(structure)}, losses_(structure_->layout.variables()) {
  const Layout& layout = structure_->layout;
  std::vector<int> labels(layout.groups());
  do {
    if (!structure_->allows(labels)) continue;
    for (int g = 0; g < layout.groups(); ++g) ones_.push_back(layout.variable(g, labels[g]));
    ++solutions_;
  } while (next_labelling(layout, labels));
}

Outcome TableOracle::maximise(const Query& query, std::span<int> labels) {
  const Layout& layout = structure_->layout;
  const int groups = layout.groups();
  Outcome outcome{
      .status = Status::infeasible, .by = By::table, .work = std::ssize(ones_) + std::ssize(losses_)};
  if (!write_losses(layout, query.scores, losses_)) return outcome;

  const auto is_excluded = [&](int s) {
    bool same = !query.excluded.empty();
    for (int g = 0; same && g < groups; ++g)
      same = ones_[s * groups + g] == layout.variable(g, query.excluded[g]);
    return same;
  };
  int best = -1;
  double least = kInfinity;
  for (int s = 0; s < solutions_; ++s) {
    double loss = 0;
    for (int g = 0; g < groups; ++g) loss += losses_[ones_[s * groups + g]];
    if (loss < least && !is_excluded(s)) {
      least = loss;
      best = s;
    }
  }
  if (best < 0) return outcome;
  for (int g = 0; g < groups; ++g) labels[g] = ones_[best * groups + g] - layout.variable(g, 0);
  outcome.status = Status::optimal;
  return outcome;
}

std::size_t TableOracle::bytes() const {
  return ones_.capacity() * sizeof(int) + losses_.capacity() * sizeof(double);
}

}  // namespace amortix::detail
