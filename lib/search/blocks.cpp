#include "search/blocks.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

namespace amortix::detail {
namespace {

// A linked group doubles the branching, while a group in a block adds far less to its solver's time.
constexpr int kCostOfLink = 3;
constexpr std::size_t kLengthsTried = 8;
constexpr std::size_t kMostDenseLinks = 4;

// A piece this many times smaller than its only neighbour is part of it.
constexpr int kAppendage = 4;

/// Disjoint sets of groups.
class Pieces {
 public:
  Pieces(const Structure& structure, const std::vector<bool>& linking)
      : rows_{&structure.rows}, parent_(structure.layout.groups()), size_(parent_.size(), 1) {
    std::iota(parent_.begin(), parent_.end(), 0);
    for (int r = 0; r < rows_->size(); ++r) {
      if (linking[r]) continue;
      for (const Term& term : (*rows_)[r].terms) join((*rows_)[r].terms[0].group, term.group);
    }
  }

  void absorb_appendages() {
    constexpr int kSeveral = -1;
    std::map<int, int> neighbour;
    for (int r = 0; r < rows_->size(); ++r) {
      const std::set<int> touched = pieces_of(r);
      for (const int piece : touched) {
        if (touched.size() == 1) break;
        const int other = touched.size() > 2 ? kSeveral : *touched.begin() + *touched.rbegin() - piece;
        if (int& known = neighbour.try_emplace(piece, other).first->second; known != other) known = kSeveral;
      }
    }
    std::erase_if(neighbour, [&](const auto& link) {
      return link.second == kSeveral || kAppendage * size_[link.first] > size_[link.second];
    });
    for (const auto& [piece, other] : neighbour) join(piece, other);
  }

  [[nodiscard]] int largest() const { return size_.empty() ? 0 : std::ranges::max(size_); }

  [[nodiscard]] int linked_groups() const {
    std::vector<bool> linked(parent_.size());
    for (int r = 0; r < rows_->size(); ++r) {
      if (pieces_of(r).size() == 1) continue;
      for (const Term& term : (*rows_)[r].terms) linked[term.group] = true;
    }
    return static_cast<int>(std::count(linked.begin(), linked.end(), true));
  }

  [[nodiscard]] std::vector<std::vector<int>> blocks() const {
    std::vector<std::vector<int>> blocks;
    std::map<int, std::size_t> index;
    for (int g = 0; g < std::ssize(parent_); ++g) {
      if (size_[root(g)] == 1) continue;
      const auto [item, is_new] = index.try_emplace(root(g), blocks.size());
      if (is_new) blocks.emplace_back();
      blocks[item->second].push_back(g);
    }
    return blocks;
  }

 private:
  [[nodiscard]] int root(int group) const {
    while (parent_[group] != group) group = parent_[group];
    return group;
  }

  void join(int a, int b) {
    a = root(a);
    b = root(b);
    if (a == b) return;
    if (size_[a] < size_[b]) std::swap(a, b);
    parent_[b] = a;
    size_[a] += size_[b];
  }

  [[nodiscard]] std::set<int> pieces_of(int row) const {
    std::set<int> pieces;
    for (const Term& term : (*rows_)[row].terms) pieces.insert(root(term.group));
    return pieces;
  }

  const Rows* rows_;
  std::vector<int> parent_;
  std::vector<int> size_;  // A piece's size is kept at its root.
};

}  // namespace

Blocks blocks_without(const Structure& structure, const std::vector<bool>& linking) {
  return {Pieces{structure, linking}.blocks(), true};
}

Blocks find_blocks(const Structure& structure) {
  std::vector<int> lengths(structure.rows.size());
  for (int r = 0; r < structure.rows.size(); ++r)
    structure.rows[r].each_group([&](int, auto) { ++lengths[r]; });
  const auto without = [&](const auto& is_link) {
    std::vector<bool> linking(lengths.size());
    std::transform(lengths.begin(), lengths.end(), linking.begin(), is_link);
    Pieces pieces{structure, linking};
    pieces.absorb_appendages();
    return pieces;
  };

  Pieces best = without([](int) { return false; });
  const int whole = best.largest();
  const auto worthwhile = [whole](const Pieces& pieces) { return 4 * pieces.largest() <= 3 * whole; };
  int least_cost = whole;
  std::set<int> shortest(lengths.begin(), lengths.end());
  while (shortest.size() > kLengthsTried) shortest.erase(*shortest.rbegin());
  for (const int limit : shortest) {
    Pieces pieces = without([limit](int length) { return length <= limit; });
    const int cost = pieces.largest() + kCostOfLink * pieces.linked_groups();
    if (cost >= least_cost || !worthwhile(pieces)) continue;
    least_cost = cost;
    best = std::move(pieces);
  }
  if (auto blocks = best.blocks(); blocks.size() > 1) return {std::move(blocks), true};

  // Otherwise a few dense rows, such as a shared budget, may be all that joins the blocks.
  std::vector<int> longest = lengths;
  std::ranges::sort(longest, std::greater{});
  for (std::size_t links = 1; links <= kMostDenseLinks && links < longest.size(); ++links) {
    const Pieces pieces = without([limit = longest[links]](int length) { return length > limit; });
    if (auto blocks = pieces.blocks(); blocks.size() > 1 && worthwhile(pieces))
      return {std::move(blocks), false};
  }
  return {best.blocks(), false};
}

}  // namespace amortix::detail
