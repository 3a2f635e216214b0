#include "search/traced_search.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <tuple>
#include <utility>

#include "base/disjoint_sets.h"
#include "base/interner.h"
#include "circuit/elimination_order.h"
#include "circuit/frontier.h"
#include "search/trail.h"

namespace amortix::detail {
namespace {

class Tracer {
 public:
  Tracer(const Structure& structure, std::span<const char> early, Budget& budget)
      : layout_{structure.layout},
        rows_{structure.rows},
        early_{early},
        budget_{budget},
        made_{sum::Branches{layout_}, std::vector<char>(layout_.variables())},
        places_(layout_.groups()) {
    trail_.reset(layout_);
    trail_.cover(layout_.groups());
    for (int r = 0; r < rows_.size(); ++r) trail_.add(rows_[r]);
    rank_groups();
  }

  TracedSearch run() && {
    Component all;
    for (int g = 0; g < layout_.groups(); ++g) all.groups.push_back(g);
    for (int r = 0; r < rows_.size(); ++r) all.rows.push_back({r});
    std::vector<int> factors;
    if (trail_.propagate() && add_factors(all, 0, factors)) made_.circuit.add_term(factors);
    close_node(false);
    return std::move(made_);
  }

 private:
  static constexpr int kNoNode = -1;
  static constexpr int kMostDepth = 4000;  // A level takes some hundred bytes of the stack.
  static constexpr int kWorkPerTerm = 15, kWorkPerGroup = 25;

  struct OpenRow {
    int row;
    int group = -1;         // It is one of those whose label still matters to the row.
    bool is_begun = false;  // Some group's label no longer does.
    double sum = 0;         // Those groups add this much.
  };

  struct Component {
    std::vector<int> groups;
    std::vector<OpenRow> rows;
  };

  /// The groups that elimination would leave to the last separate the others best.
  void rank_groups() {
    constexpr std::size_t kMostGroupsOfScope = 8, kMostNeighbours = 64;
    Lists<int> scopes;
    std::vector<int> scope;
    for (int r = 0; r < rows_.size(); ++r, scope.clear()) {
      rows_[r].each_group([&](int group, auto /*terms*/) { scope.push_back(group); });
      if (scope.size() > kMostGroupsOfScope) continue;
      for (const int g : scope) scopes.add(g);
      scopes.close();
    }
    ranks_.assign(layout_.groups(), layout_.groups());
    for (int rank = 0;
         const int g : EliminationOrder::find(layout_, scopes, {kMostNeighbours}, budget_).groups)
      ranks_[g] = rank++;
  }

  [[nodiscard]] bool is_early(int group) const { return !early_.empty() && early_[group] != 0; }

  /// Keeps the rows that may still fail, and joins their groups. Returns false if one must.
  bool find_open_rows(const Component& whole, std::vector<OpenRow>& open) {
    for (const OpenRow& before : whole.rows) {
      const Row row = rows_[before.row];
      OpenRow own{before.row};
      Reach all;
      scope_.clear();
      row.each_group([&](int group, std::span<const Term> terms) {
        const Reach reach = trail_.reach_of(terms);
        all += reach;
        if (reach.least < reach.most) return scope_.push_back(own.group = group);
        own.is_begun = true;
        own.sum += reach.least;
      });
      budget_.add(kWorkPerTerm * row.terms.size());
      if (all.least > row.upper || all.most < row.lower) return false;
      if (all.least >= row.lower && all.most <= row.upper) continue;
      for (const int g : scope_) sets_.join(places_[g], places_[own.group]);
      open.push_back(own);
    }
    return true;
  }

  /// Appends the variables that the trail has chosen in a component, and a node for each part of the rest.
  /// Returns false if no labelling is feasible.
  bool add_factors(const Component& whole, int depth, std::vector<int>& factors) {
    const auto size = static_cast<int>(whole.groups.size());
    budget_.spend(trail_.take_work() + std::int64_t{kWorkPerGroup} * size);
    for (int place = 0; place < size; ++place) places_[whole.groups[place]] = place;
    sets_.reset(size);
    std::vector<OpenRow> open;
    if (!find_open_rows(whole, open)) return false;

    std::vector<Component> parts;
    part_of_root_.assign(size, -1);
    for (const int g : whole.groups) {
      if (trail_.allowed(g).size() == 1) {
        factors.push_back(trail_.allowed(g)[0]);
        continue;
      }
      int& part = part_of_root_[sets_.root(places_[g])];
      if (part < 0) part = static_cast<int>(parts.size());
      (part == std::ssize(parts) ? parts.emplace_back() : parts[part]).groups.push_back(g);
    }
    for (const OpenRow& row : open) parts[part_of_root_[sets_.root(places_[row.group])]].rows.push_back(row);
    return std::ranges::all_of(parts, [&](const Component& part) {
      return factors.emplace_back(node_of(part, depth + 1)) != kNoNode;
    });
  }

  /// A row that is not begun follows from the groups and their labels, and so needs no place in the key.
  Interner<int>::Numbered number_of(const Component& part) {
    constexpr int kLabelsPerWord = 30;
    key_.assign(1, static_cast<int>(part.groups.size()));
    for (const int g : part.groups) {
      const bool is_whole = std::ssize(trail_.allowed(g)) == layout_.size(g);
      key_.push_back(is_whole ? g : -1 - g);
      for (int label = 0; !is_whole && label < layout_.size(g); ++label) {
        if (label % kLabelsPerWord == 0) key_.push_back(0);
        key_.back() = 2 * key_.back() + (trail_.is_allowed(layout_.variable(g, label)) ? 1 : 0);
      }
    }
    for (const OpenRow& row : part.rows) {
      const auto words = std::bit_cast<std::array<int, 2>>(row.sum + 0.0);
      if (row.is_begun) key_.insert(key_.end(), {row.row, words[0], words[1]});
    }
    budget_.add(kWorkPerGroup * 4 + 2 * key_.size());
    const Interner<int>::Numbered found = keys_.add(key_);
    key_bytes_ += found.is_new ? sizeof(int) * (key_.size() + 8) : 0;
    if (2 * key_bytes_ + made_.circuit.bytes() > budget_.most_bytes())
      throw Budget::Exhausted{Budget::Limit::memory};
    return found;
  }

  int group_to_branch_on(const Component& part) {
    for (const int g : part.groups) places_[g] = 0;
    for (const OpenRow& row : part.rows) {
      for (const Term& term : rows_[row.row].terms) ++places_[term.group];
    }
    return std::ranges::max(part.groups, {}, [this](int g) {
      return std::tuple{is_early(g), ranks_[g], places_[g]};
    });
  }

  int node_of(const Component& part, int depth) {
    const auto [number, is_new] = number_of(part);
    if (!is_new) return nodes_[number];
    if (depth > kMostDepth) throw Budget::Exhausted{Budget::Limit::memory};
    nodes_.push_back(kNoNode);
    const int group = group_to_branch_on(part);
    std::vector<int> variables(trail_.allowed(group).begin(), trail_.allowed(group).end());
    std::ranges::sort(variables);
    std::vector<std::vector<int>> terms;
    for (const int variable : variables) {
      if (part.rows.empty()) {
        terms.push_back({variable});
        continue;
      }
      const Trail::Mark mark = trail_.mark();
      trail_.choose(variable);
      if (std::vector<int> factors; trail_.propagate() && add_factors(part, depth, factors))
        terms.push_back(std::move(factors));
      trail_.undo(mark);
    }
    if (terms.empty()) return kNoNode;
    for (const std::vector<int>& term : terms) made_.circuit.add_term(term);
    return nodes_[number] = close_node(is_early(group));
  }

  int close_node(bool is_early) {
    made_.is_early.push_back(is_early ? 1 : 0);
    return made_.circuit.close_node();
  }

  const Layout& layout_;
  const Rows& rows_;
  std::span<const char> early_;
  Budget& budget_;
  TracedSearch made_;
  Trail trail_;
  std::vector<int> ranks_;

  Interner<int> keys_;
  std::vector<int> nodes_;  // It has one for each key.
  std::size_t key_bytes_ = 0;

  // No recursion lies between the writing and the reading of these.
  std::vector<int> places_;
  DisjointSets sets_;
  std::vector<int> part_of_root_;
  std::vector<int> scope_;
  std::vector<int> key_;
};

}  // namespace

std::optional<TracedSearch> trace_search(const Structure& structure, std::span<const char> early,
                                         Budget& budget) try {
  if (!has_exact_sums(structure.rows)) return std::nullopt;
  return Tracer{structure, early, budget}.run();
} catch (const Budget::Exhausted&) {
  return std::nullopt;
}

}  // namespace amortix::detail
