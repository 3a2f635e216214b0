// One pass over a diagram for several problems of its class, with one problem in each lane of a vector. Each
// lane gets the very path that `Paths` would find.
#pragma once

#include <bitset>
#include <cstddef>
#include <span>
#include <vector>

#include "circuit/vectors/lane_kernels.h"
#include "model/canonical.h"

namespace amortix::detail {

class Lanes {
 public:
  /// `structure` is the class's. The problems have `layout`, and `renaming` leads from the class's order to
  /// it. Only `solve` reads `structure` and `diagram`.
  Lanes(const Structure& structure, const Diagram& diagram, const Layout& layout, const Renaming& renaming);

  /// Takes up to `kLanes` objectives, each with a score for every variable.
  void solve(std::span<const Objective> objectives);

  /// Whether a lane has a proven optimum other than the argmax. If not, its problem has to be solved by
  /// itself: its argmax may be feasible, or it may have no path, or its path may break a row or be swamped by
  /// a mask.
  [[nodiscard]] bool is_settled(std::size_t lane) const { return settled_[lane]; }
  [[nodiscard]] int settled() const { return static_cast<int>(settled_.count()); }

  /// The optimum of a lane that is settled.
  [[nodiscard]] Labels labels(std::size_t lane) const {
    return std::span{labels_}.subspan(lane * groups_.size(), groups_.size());
  }

  [[nodiscard]] static std::size_t bytes_for(const Diagram& diagram, const Layout& layout);

 private:
  [[nodiscard]] LaneNumbers measure();
  void follow();

  const Structure& structure_;
  const Diagram& diagram_;

  // These give the problems' group for each layer, and their variable and label for each label of each layer.
  std::vector<int> groups_;
  std::vector<int> variables_;
  std::vector<int> outer_labels_;

  std::vector<LaneNumbers> scores_;     // They are in the order of `variables_`.
  std::vector<LaneNumbers> distances_;  // It has room for two layers, which take turns.
  std::vector<std::uint8_t> improvements_;
  std::vector<LaneNumbers> class_labels_;  // It is indexed by the class's groups.
  std::vector<int> labels_;
  std::bitset<kLanes> settled_;
};

}  // namespace amortix::detail
