#include "constraints/pair_graph.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <numeric>
#include <set>

#include "amortix/error.h"
#include "base/disjoint_sets.h"

namespace amortix::detail {
namespace {

constexpr std::size_t kFewestSlots = 64;

// No diagram of more rows could be compiled. A step on a path counts as its length, which also limits that.
constexpr std::int64_t kMostListingSteps = 10'000'000;

// All pairs of 120 items have about this many, and their LP file has some 150 MB.
constexpr std::size_t kMostTriangles = 300'000;

}  // namespace

void PairGraph::assign(std::span<const Value> values) {
  names.clear();
  keys = {};
  slots_.assign(kFewestSlots, {});
  pairs.resize(values.size() / 2);
  for (auto value = values.begin(); Pair & pair : pairs) pair = {add(*value++), add(*value++)};
}

std::size_t PairGraph::slot_of(Value name) const {
  for (std::size_t at = mixed(1, std::rotl(name.bits, 32)) >> std::countl_zero(slots_.size() - 1);; ++at) {
    at &= slots_.size() - 1;
    if (slots_[at].item < 0 || slots_[at].name == name) return at;
  }
}

int PairGraph::add(Value name) {
  Slot& slot = slots_[slot_of(name)];
  if (slot.item >= 0) return slot.item;
  slot = {name, items()};
  names.push_back(name);
  if (2 * names.size() > slots_.size()) {
    slots_.assign(2 * slots_.size(), {});
    for (int item = 0; item < items(); ++item) slots_[slot_of(names[item])] = {names[item], item};
  }
  return items() - 1;
}

Lists<PairGraph::Link> PairGraph::links(std::span<const int> chosen, bool both_ways) const {
  Lists<Link> all;
  all.assign(items(), [&](const auto& put) {
    for (auto pair = chosen.rbegin(); pair != chosen.rend(); ++pair) {
      const auto [head, tail] = pairs[*pair];
      put(head, {tail, *pair});
      if (both_ways && head != tail) put(tail, {head, *pair});
    }
  });
  return all;
}

std::vector<int> PairGraph::clusters(Labels flags) const {
  DisjointSets sets{items()};
  for (int pair = 0; pair < size(); ++pair) {
    if (flags[pair] == 1) sets.join(pairs[pair].head, pairs[pair].tail);
  }
  std::vector<int> numbers = sets.roots();
  renumber(numbers);
  return numbers;
}

std::vector<int> clusters_of_pairs(const Tuples& pairs, Labels flags) {
  PairGraph graph;
  graph.assign(pairs.arguments);
  const std::vector<int> of_items = graph.clusters(flags);
  std::vector<int> clusters(pairs.arguments.size());
  for (auto next = clusters.begin(); const auto [head, tail] : graph.pairs) {
    *next++ = of_items[head];
    *next++ = of_items[tail];
  }
  return clusters;
}

void GraphConstraint::load() {
  if (source_->read(graph_)) prepare();
  dormant = graph_.size() == 0;
}

std::string GraphConstraint::class_key() const {
  std::string key = fmt::format("{} {} {} {} ", keyword(), list_.first_group, list_.width(), graph_.size());
  if (graph_.size() > 0) append_bytes(graph_.pairs, key);
  for (int item = 0; item < graph_.keys.size(); ++item)
    key += fmt::format("{};", fmt::join(graph_.keys[item], " "));
  return key;
}

std::span<const int> GraphConstraint::pairs_on(Labelling& labelling) {
  const auto choices = labelling.choices(list_, -1);
  on_.resize(choices.size());
  std::ranges::transform(choices, on_.begin(), &ItemLabel::item);
  return on_;
}

std::vector<int> GraphConstraint::all_pairs() const {
  std::vector<int> all(graph_.size());
  std::iota(all.begin(), all.end(), 0);
  return all;
}

std::vector<double> GraphConstraint::lengths_of(std::span<const double> shares,
                                                std::vector<int>& partly_on) const {
  constexpr double kShortest = 1e-4;
  std::vector<double> lengths(graph_.size(), 1);
  for (int pair = 0; pair < graph_.size(); ++pair) {
    for (int label = 0; label < list_.width(); ++label)
      lengths[pair] -= shares[instance_.layout.variable(group_of(pair, label), 1)];
    lengths[pair] = std::max(lengths[pair], kShortest);
    if (lengths[pair] < 1 - kLeastViolation) partly_on.push_back(pair);
  }
  return lengths;
}

std::optional<GraphConstraint::Count> GraphConstraint::count_in(const Row& row) const {
  if (row.terms.empty() || list_.width() != 1 || std::abs(row.terms[0].coefficient) != 1) return std::nullopt;
  const double sign = row.terms[0].coefficient;
  Count count{
      {}, std::ceil(sign > 0 ? row.lower : -row.upper), std::floor(sign > 0 ? row.upper : -row.lower)};
  for (const auto& [group, label, coefficient] : row.terms) {
    const int pair = group - list_.first_group;
    if (pair < 0 || pair >= graph_.size() || label != 1 || coefficient != sign) return std::nullopt;
    count.pairs.push_back(pair);
  }
  return count;
}

void GraphConstraint::add_terms(Rows& row, int pair, double coefficient) const {
  for (int label = 0; label < list_.width(); ++label) list_.add_term(row, pair, label, coefficient);
}

void GraphConstraint::add_terms(LinearProgram::Constraint& row, int pair, double coefficient) const {
  for (int label = 0; label < list_.width(); ++label)
    row.terms.push_back({coefficient, Variable{instance_.layout.variable(group_of(pair, label), 1)}});
}

std::string GraphConstraint::names_of(std::span<const int> items) const {
  constexpr std::size_t kShownAtEachEnd = 15;
  std::string text;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (i == kShownAtEachEnd && items.size() > 2 * kShownAtEachEnd + 1) {
      // Rows of one name count as one in a conflict, so the hash keeps two such lists apart.
      i = items.size() - kShownAtEachEnd;
      text += fmt::format(", {} more (#{:x})", i - kShownAtEachEnd, hash_of(items) >> 32U);
    }
    text.append(i > 0 ? ", " : "").append(name_of(items[i]));
  }
  return text;
}

void GraphConstraint::count_listing_step(std::int64_t& steps) const {
  if (++steps <= kMostListingSteps) return;
  throw Error{
      fmt::format("{}: its {} pairs have too many cycles to write a row for each, as a diagram or a "
                  "comparison with another solver needs",
                  title_, graph_.size())};
}

/// It takes out an item with the fewest neighbours, joins those to each other, and goes on with the rest.
std::vector<GraphConstraint::Side> GraphConstraint::triangulate(
    std::span<const Pair> edges, std::string_view relation, LinearProgram& program,
    const std::function<void(const Side&, const Side&, const Side&)>& on_triangle) const {
  std::vector<std::set<int>> neighbours(graph_.items());
  for (const auto [a, b] : edges) {
    if (a != b && neighbours[a].insert(b).second) neighbours[b].insert(a);
  }
  std::set<std::pair<std::size_t, int>> left;
  for (int item = 0; item < graph_.items(); ++item) left.emplace(neighbours[item].size(), item);
  std::vector<std::array<int, 3>> triangles;
  while (auto next = left.empty() ? decltype(left)::node_type{} : left.extract(left.begin())) {
    const auto [count, item] = next.value();
    if (triangles.size() + count * (count - 1) / 2 > kMostTriangles) {
      throw Error{
          fmt::format("{}: a complete program for its {} items and {} pairs needs rows for over {} "
                      "triangles, which is too large to export; export a smaller part",
                      title_, graph_.items(), graph_.size(), kMostTriangles)};
    }
    for (const int a : neighbours[item]) {
      left.erase({neighbours[a].size(), a});
      neighbours[a].erase(item);
      for (const int b : neighbours[item]) {
        if (a != b) neighbours[a].insert(b);
        if (a < b) std::ranges::sort(triangles.emplace_back(std::array{item, a, b}));
      }
      left.emplace(neighbours[a].size(), a);
    }
  }

  std::map<std::pair<int, int>, Variable> variables;
  const auto side = [&](int a, int b) {
    const auto [known, is_new] =
        variables.try_emplace({a, b}, Variable{static_cast<int>(program.columns.size())});
    if (is_new)
      program.columns.push_back({fmt::format("{} {}({}, {})", list_.name, relation, name_of(a), name_of(b))});
    return Side{{a, b}, known->second};
  };
  std::vector<Side> sides(edges.size());
  std::ranges::transform(edges, sides.begin(), [&](Pair edge) {
    return edge.head == edge.tail ? Side{edge, {-1}}
                                  : side(std::min(edge.head, edge.tail), std::max(edge.head, edge.tail));
  });
  for (const auto [a, b, c] : triangles) {
    const Side first = side(a, b), second = side(b, c);
    on_triangle(first, second, side(a, c));
  }
  return sides;
}

}  // namespace amortix::detail
