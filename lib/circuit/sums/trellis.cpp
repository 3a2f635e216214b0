#include "circuit/sums/trellis.h"

#include <utility>

namespace amortix::detail::sum {

void Trellis::reset(int groups, std::shared_ptr<const void> arcs) {
  owner_ = std::move(arcs);
  layers_.clear();
  moves_.clear();
  layer_of_group_.resize(groups);
  last_layer_ = 0;
  nodes_ = 1;
  work_ = 0;
}

void Trellis::begin_layer(int group, int weights, int labels) {
  if (group >= 0) layer_of_group_[group] = static_cast<int>(layers_.size());
  layers_.push_back({group, weights, labels, last_layer_, static_cast<int>(moves_.size())});
}

void Trellis::add_move(const Arcs& arcs, int nodes, int from, int to, bool is_dense) {
  if (nodes == 0) return;
  moves_.push_back({&arcs, nodes, last_layer_ + from, nodes_ + to, is_dense});
  ++layers_.back().moves;
  work_ += nodes + (arcs[nodes - 1].end() - arcs[0].begin());
}

bool Trellis::end_layer(std::int64_t nodes) {
  if (nodes_ + nodes + std::ssize(moves_) > kMostNodes) return false;
  // A layer that no path reaches still gets a node, so that every block has a place.
  last_layer_ = std::exchange(nodes_, nodes_ + std::max(1, static_cast<int>(nodes)));
  return true;
}

}  // namespace amortix::detail::sum
