#include "search/core/piece.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/disjoint_sets.h"
#include "model/unit.h"

namespace amortix::detail {
namespace {

/// The most by which a sum of the row's terms and limits can be rounded.
double rounding_of(const Row& row) {
  double size = 0;
  bool is_whole = true;
  const auto count = [&](double number) {
    if (std::isinf(number)) return;
    size += std::abs(number);
    is_whole &= number == std::trunc(number);
  };
  for (const Term& term : row.terms) count(term.coefficient);
  for (const double limit : {row.lower, row.upper}) count(limit);
  if (is_whole && size < kLargestWhole) return 0;
  return static_cast<double>(2 * row.terms.size() + 2) * std::numeric_limits<double>::epsilon() * size;
}

}  // namespace

double Piece::write_scores(const Layout& whole, std::span<const double> losses,
                           std::vector<double>& scores) const {
  const Layout& layout = structure->layout;
  scores.assign(layout.variables(), 0);
  for (const auto [outer, inner] : images)
    scores[layout.variable(inner.group, inner.label)] -= losses[whole.variable(outer.group, outer.label)];
  long double least = 0;
  for (int g = 0; g < layout.groups(); ++g) {
    const double best = std::ranges::max(layout.of(scores, g));
    if (best == kForbidden) return kInfinity;
    for (double& score : layout.of(scores, g)) score -= best;
    least -= best;
  }
  return static_cast<double>(least);
}

std::vector<int> Piece::inward(Labels labels) const {
  if (labels.empty()) return {};
  std::vector<int> own(structure->layout.groups(), -1);
  for (const auto [outer, inner] : images) {
    if (labels[outer.group] == outer.label) own[inner.group] = inner.label;
  }
  if (std::ranges::count(own, -1) > 0) own.clear();
  return own;
}

void Piece::outward(Labels inner, std::span<int> labels) const {
  for (const Image& image : images) {
    if (inner[image.inner.group] == image.inner.label) labels[image.outer.group] = image.outer.label;
  }
}

bool PieceWriter::can_fail(const Row& row) const {
  Reach reach;
  row.each_group([&](int /*group*/, std::span<const Term> terms) { reach += trail_.reach_of(terms); });
  return reach.least < row.lower || reach.most > row.upper;
}

void PieceWriter::add_group(int group, Piece& piece) {
  Layout& own = piece.structure->layout;
  Place inner{own.groups(), 0};
  for (int label = 0; label < layout_.size(group); ++label) {
    if (!trail_.is_allowed(layout_.variable(group, label))) continue;
    piece.images.push_back({{group, label}, inner_[layout_.variable(group, label)] = inner});
    ++inner.label;
  }
  own.add(1, inner.label);
}

void PieceWriter::add_row(const Row& row, Piece& piece) const {
  Rows& rows = piece.structure->rows;
  double constant = 0;
  for (const auto& [group, label, coefficient] : row.terms) {
    const int variable = layout_.variable(group, label);
    if (!trail_.is_allowed(variable)) continue;
    if (is_open(group)) rows.add(inner_[variable].group, inner_[variable].label, coefficient);
    if (!is_open(group)) constant += coefficient;
  }
  const double rounding = row.is_weighted() ? rounding_of(row) : 0;
  rows.close(row.lower - constant - rounding, row.upper - constant + rounding);
}

std::vector<Piece> cut_into_pieces(const Structure& structure, const std::vector<bool>& is_kept,
                                   const Trail& trail) {
  const Layout& layout = structure.layout;
  PieceWriter writer{layout, trail};
  DisjointSets sets{layout.groups()};
  std::vector<bool> is_touched(layout.groups());
  std::vector<std::pair<int, int>> rows;  // Each is a row, and one of its open groups.
  for (int r = 0; r < structure.rows.size(); ++r) {
    if (!is_kept.empty() && !is_kept[r]) continue;
    const Row row = structure.rows[r];
    const auto open =
        std::ranges::find_if(row.terms, [&](const Term& term) { return writer.is_open(term.group); });
    if (open == row.terms.end() || !writer.can_fail(row)) continue;
    rows.emplace_back(r, open->group);
    for (const Term& term : row.terms) {
      if (!writer.is_open(term.group)) continue;
      sets.join(open->group, term.group);
      is_touched[term.group] = true;
    }
  }

  std::vector<Piece> pieces;
  std::vector<int> piece_of_root(layout.groups(), -1);
  for (int g = 0; g < layout.groups(); ++g) {
    if (!is_touched[g]) continue;
    int& piece = piece_of_root[sets.root(g)];
    if (piece < 0) {
      piece = static_cast<int>(pieces.size());
      pieces.emplace_back();
    }
    writer.add_group(g, pieces[piece]);
  }
  for (const auto& [r, group] : rows)
    writer.add_row(structure.rows[r], pieces[piece_of_root[sets.root(group)]]);
  return pieces;
}

}  // namespace amortix::detail
