// A *piece* is what some rows come to once a trail has struck labels out: a structure of its own, without the
// groups that have one label left and the rows that can no longer fail.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "model/structure.h"
#include "search/trail.h"

namespace amortix::detail {

struct Piece {
  /// A label of the whole problem, and the piece's label that stands for it.
  struct Image {
    Place outer;
    Place inner;
  };

  /// Writes the piece's scores for the whole problem's losses, with each group's best at 0. Returns what
  /// those best labels lose, which is infinite if a group has only forbidden ones.
  double write_scores(const Layout& whole, std::span<const double> losses, std::vector<double>& scores) const;

  /// The piece's labels for the whole problem's; none if it has no image of some of them.
  [[nodiscard]] std::vector<int> inward(Labels labels) const;

  /// Writes the labels of the piece's own groups.
  void outward(Labels inner, std::span<int> labels) const;

  /// A row with fractions is widened by the rounding of the terms that have become constant. So a labelling
  /// of the piece must still be checked against the whole problem's rows.
  std::shared_ptr<Structure> structure = std::make_shared<Structure>();
  std::vector<Image> images;
};

/// Writes pieces of one problem under one state of a trail.
class PieceWriter {
 public:
  /// The arguments must outlive it.
  PieceWriter(const Layout& layout, const Trail& trail)
      : layout_{layout}, trail_{trail}, inner_(layout.variables()) {}

  [[nodiscard]] bool is_open(int group) const { return trail_.allowed(group).size() > 1; }
  [[nodiscard]] bool can_fail(const Row& row) const;

  /// Adds an open group with its allowed labels.
  void add_group(int group, Piece& piece);

  /// The piece must have all the row's open groups.
  void add_row(const Row& row, Piece& piece) const;

 private:
  const Layout& layout_;
  const Trail& trail_;
  std::vector<Place> inner_;  // It has the image of each variable that has been added.
};

/// The connected pieces of those rows that `is_kept` marks, or of all if it is empty. A group that no such
/// row can still fail on is in none.
[[nodiscard]] std::vector<Piece> cut_into_pieces(const Structure& structure, const std::vector<bool>& is_kept,
                                                 const Trail& trail);

}  // namespace amortix::detail
