#include "search/core/presolve.h"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <utility>

#include "model/argmax.h"
#include "search/core/equations.h"
#include "search/rewriting/tightening.h"

namespace amortix::detail {
namespace {

constexpr std::int64_t kWorkPerPresolvedTerm = 200;

}  // namespace

std::optional<Presolved> presolve(const Structure& structure, const Deadline& deadline) {
  const Layout& layout = structure.layout;
  const Rows rows = find_equations(layout, structure.rows, deadline);
  if (deadline.passed()) return std::nullopt;
  Trail trail;
  trail.reset(layout);
  trail.cover(layout.groups());
  for (int r = 0; r < rows.size(); ++r) trail.add(rows[r]);
  if (!trail.propagate() || deadline.passed()) return std::nullopt;

  Presolved result{{}, std::vector<int>(layout.groups())};
  PieceWriter writer{layout, trail};
  for (int g = 0; g < layout.groups(); ++g) {
    result.fixed[g] = trail.allowed(g)[0] - layout.variable(g, 0);
    if (writer.is_open(g)) writer.add_group(g, result.piece);
  }
  for (int r = 0; r < rows.size(); ++r) {
    if (writer.can_fail(rows[r])) writer.add_row(rows[r], result.piece);
  }
  Rows& own = result.piece.structure->rows;
  if (std::optional<Rows> merged = merge_twins(own)) own = std::move(*merged);
  return result;
}

PresolvedSearch::PresolvedSearch(const Structure& structure, const Deadline& deadline)
    : structure_{structure},
      presolved_{presolve(structure, deadline)},
      work_{kWorkPerPresolvedTerm * static_cast<std::int64_t>(structure.rows.nonzeros())},
      losses_(structure.layout.variables()) {
  if (presolved_ && !deadline.passed()) search_.emplace(*presolved_->piece.structure);
}

Outcome PresolvedSearch::maximise(const Query& query, std::span<int> labels) {
  const Layout& layout = structure_.layout;
  if (!presolved_) return {Status::infeasible, By::dual};
  const Piece& piece = presolved_->piece;
  if (!query.resumes) {
    if (!write_losses(layout, query.scores, losses_)) return {Status::infeasible, By::dual};
    long double least = piece.write_scores(layout, losses_, scores_);
    std::vector<bool> is_in_piece(layout.groups());
    for (const Piece::Image& image : piece.images) is_in_piece[image.outer.group] = true;
    for (int g = 0; g < layout.groups(); ++g)
      least += is_in_piece[g] ? 0 : losses_[layout.variable(g, presolved_->fixed[g])];
    least_loss_ = static_cast<double>(least);
    if (least_loss_ == kInfinity) return {Status::infeasible, By::dual};
  }

  const std::vector<int> incumbent = piece.inward(query.incumbent),
                         debug_solution = piece.inward(query.debug_solution);
  const Watch watch = [&](double bound, double value) {
    query.show(bound - least_loss_, value - least_loss_);
  };
  std::vector<int> found(piece.structure->layout.groups());
  Outcome outcome = search_->maximise({.scores = scores_,
                                       .incumbent = incumbent,
                                       .deadline = query.deadline,
                                       .resolution = query.resolution,
                                       .work = query.work,
                                       .resumes = query.resumes,
                                       .debug_solution = debug_solution,
                                       .watch = query.watch != nullptr ? &watch : nullptr,
                                       .threads = query.threads},
                                      found);
  outcome.bound -= least_loss_;
  outcome.work += std::exchange(work_, 0);
  if (!outcome.feasible()) return outcome;
  std::ranges::copy(presolved_->fixed, labels.begin());
  piece.outward(found, labels);
  if (!structure_.allows(labels)) outcome = {.status = Status::unknown, .by = By::dual, .work = outcome.work};
  return outcome;
}

void PresolvedSearch::rest() {
  if (search_) search_->rest();
}

std::size_t PresolvedSearch::bytes() const {
  if (!presolved_) return 0;
  return presolved_->piece.structure->bytes() + sizeof(Piece::Image) * presolved_->piece.images.size() +
         search_->bytes() + sizeof(double) * (losses_.size() + scores_.size());
}

}  // namespace amortix::detail
