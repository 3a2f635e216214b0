#include "circuit/builder.h"

#include <algorithm>
#include <bit>
#include <tuple>

#include "base/hash.h"
#include "circuit/whole_row.h"

namespace amortix::detail {
namespace {

// Work, fitted to timings of small and large diagrams.
constexpr std::int64_t kWorkPerNewLayer = 150;
constexpr std::int64_t kWorkPerLayerOfRow = 30;
constexpr std::int64_t kWorkPerVisit = 20;
constexpr std::int64_t kWorkPerVisitedArc = 8;

constexpr std::size_t kFewestNodeSlots = 8;

/// What becomes of `node`, which lies below all of a row's layers, once the row's sum is known.
Interval at_end_of_row(Node node, std::int64_t sum, std::int64_t lower, std::int64_t upper) {
  if (sum < lower) return {-kBeyondSums, lower - 1, kDead};
  if (sum > upper) return {std::max(lower, upper + 1), kBeyondSums, kDead};
  return {lower, upper, node};
}

}  // namespace

DiagramBuilder::Layer::Layer(int own_group, int label_count, Budget& budget)
    : group{own_group},
      labels{label_count},
      arcs(labels, 1, &budget),
      coefficients(labels, &budget),
      new_arcs{&budget},
      slots{&budget},
      outcomes{&budget},
      children(labels, &budget) {}

inline void DiagramBuilder::Layer::enter(Node entered, std::int64_t sum_above) {
  node = entered;
  sum = sum_above;
  label = 0;
  interval = {-kBeyondSums, kBeyondSums, kDead};
}

inline void DiagramBuilder::Layer::take(const Interval& child) {
  interval.least = std::max(interval.least, child.least - coefficients[label]);
  interval.most = std::min(interval.most, child.most - coefficients[label]);
  children[label++] = child.node;
}

inline Node& DiagramBuilder::Layer::slot_of(const Node* wanted) {
  std::uint64_t hash = 0;
  for (int l = 0; l < labels; ++l) hash = mixed(hash, wanted[l]);
  for (std::size_t at = hash >> 32U;; ++at) {
    Node& slot = slots[at & (slots.size() - 1)];
    if (slot == kDead ||
        std::equal(wanted, wanted + labels, &new_arcs[std::size_t{slot - 1} * labels], std::equal_to{}))
      return slot;
  }
}

inline Node DiagramBuilder::Layer::intern() {
  if (std::ranges::all_of(children, [](Node child) { return child == kDead; })) return kDead;
  if (2 * new_arcs.size() >= slots.size() * labels) {
    slots.assign(2 * slots.size(), kDead);
    Node next = 1;
    for (std::size_t first = 0; first < new_arcs.size(); first += labels) slot_of(&new_arcs[first]) = next++;
  }
  Node& slot = slot_of(children.data());
  if (slot != kDead) return slot;
  for (const Node child : children) new_arcs.push_back(child);
  return slot = static_cast<Node>(new_arcs.size()) / labels;
}

DiagramBuilder::DiagramBuilder(const Structure& structure, const std::vector<int>& order, Budget& budget)
    : structure_{structure}, budget_{budget}, layer_of_(order.size()), layers_{&budget}, intervals_{budget} {
  budget.spend(kWorkPerNewLayer * std::ssize(order) + static_cast<std::int64_t>(structure.rows.nonzeros()));
  layers_.reserve(order.size());
  for (const int g : order) {
    layer_of_[g] = static_cast<int>(layers_.size());
    layers_.emplace_back(g, structure.layout.size(g), budget);
  }
  for (int r = 0; r < structure.rows.size(); ++r) {
    const Row row = structure.rows[r];
    if (row.terms.empty()) {
      root_ = row.holds({}) ? root_ : kDead;
      continue;
    }
    Extent& extent = rows_.emplace_back(Extent{r, static_cast<int>(order.size()), 0});
    for (const Term& term : row.terms) {
      extent.first = std::min(extent.first, layer_of_[term.group]);
      extent.last = std::max(extent.last, layer_of_[term.group]);
    }
  }
  // Rows are added from the bottom up, so a row's first layer still has one node, and those above it need no
  // change. Of rows that begin together, the short ones come first, since they prune at little cost.
  std::ranges::sort(rows_, {}, [](const Extent& own) { return std::tuple{own.first, -own.last, own.row}; });
  if (root_ == kDead) rows_.clear();
}

void DiagramBuilder::advance(std::int64_t work) {
  for (const std::int64_t until = budget_.work() + work; !done() && budget_.work() < until;) {
    if (at_ == nullptr) begin_row();
    walk(until);
    if (at_ == nullptr) end_row();
  }
}

std::span<DiagramBuilder::Layer> DiagramBuilder::layers_of_row() {
  return std::span{layers_}.subspan(rows_.back().first, rows_.back().last - rows_.back().first + 1);
}

void DiagramBuilder::begin_row() {
  for (Layer& layer : layers_of_row()) {
    const std::size_t width = layer.arcs.size() / layer.labels;
    budget_.spend(kWorkPerLayerOfRow + layer.labels);
    std::ranges::fill(layer.coefficients, 0);
    layer.new_arcs.clear();
    layer.slots.assign(std::max(kFewestNodeSlots, std::bit_ceil(2 * width)), kDead);
    layer.outcomes.assign(width + 1, 0);
  }
  const Row row = structure_.rows[rows_.back().row];
  const WholeRow whole{row};
  for (std::size_t t = 0; const Term& term : row.terms)
    layers_[layer_of_[term.group]].coefficients[term.label] = whole.coefficients[t++];
  lower_ = whole.lower;
  upper_ = whole.upper;
  intervals_.clear();
  at_ = &layers_of_row().front();
  at_->enter(1, 0);
}

/// Writes the new nodes of the row's layers. Those layers are the walk's stack, so it can pause at any node.
void DiagramBuilder::walk(std::int64_t until_work) {
  const std::span<Layer> own = layers_of_row();
  for (Layer* layer = at_;;) {
    if (layer->label == layer->labels) {
      budget_.spend(kWorkPerVisit + kWorkPerVisitedArc * layer->labels + intervals_.take_work());
      layer->interval.node = layer->intern();
      if (layer == &own.front()) break;
      intervals_.insert(layer->outcomes[layer->node], layer->interval);
      layer[-1].take(layer->interval);
      at_ = --layer;
      if (budget_.work() >= until_work) return;
      continue;
    }
    const Node child = layer->arcs[std::size_t{layer->node - 1} * layer->labels + layer->label];
    const std::int64_t sum = layer->sum + layer->coefficients[layer->label];
    if (child == kDead) {
      layer->children[layer->label++] = kDead;
    } else if (layer == &own.back()) {
      layer->take(at_end_of_row(child, sum, lower_, upper_));
    } else if (const Interval* known = intervals_.find(layer[1].outcomes[child], sum)) {
      layer->take(*known);
    } else {
      (++layer)->enter(child, sum);
    }
  }
  at_ = nullptr;
}

void DiagramBuilder::end_row() {
  for (Layer& layer : layers_of_row()) layer.arcs.swap(layer.new_arcs);
  root_ = layers_of_row().front().interval.node;
  rows_.resize(root_ == kDead ? 0 : rows_.size() - 1);
}

std::size_t DiagramBuilder::nodes() const {
  std::size_t count = 0;
  for (const Layer& layer : layers_)
    count += std::max(layer.arcs.size(), layer.new_arcs.size()) / layer.labels;
  return count;
}

/// A later row may have cut off nodes of the layers below it. So only the nodes that the root reaches are
/// copied, numbered in the order in which they are met.
Diagram DiagramBuilder::finish() && {
  Diagram diagram{.layers = {}, .root = root_};
  diagram.layers.reserve(layers_.size());
  std::vector<Node> reached(root_ == kDead ? 0 : 1, root_), next, numbers;
  for (Layer& layer : layers_) {
    const Layer done = std::move(layer);  // Its memory is given back before the next layer is copied.
    std::vector<Node> arcs;
    arcs.reserve(reached.size() * done.labels);
    numbers.assign(std::size_t{done.arcs.empty() ? kDead : std::ranges::max(done.arcs)} + 1, kDead);
    for (const Node node : reached) {
      for (const Node child :
           std::span{done.arcs}.subspan(std::size_t{node - 1} * done.labels, done.labels)) {
        if (child != kDead && numbers[child] == kDead) {
          next.push_back(child);
          numbers[child] = static_cast<Node>(next.size());
        }
        arcs.push_back(numbers[child]);
      }
    }
    diagram.layers.push_back({done.group, done.labels, std::move(arcs)});
    reached.swap(next);
    next.clear();
  }
  return diagram;
}

}  // namespace amortix::detail
