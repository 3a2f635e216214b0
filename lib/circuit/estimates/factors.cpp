#include "circuit/estimates/factors.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <queue>
#include <utility>

#include "base/interner.h"
#include "circuit/frontier.h"
#include "circuit/sweep.h"
#include "model/tables.h"

namespace amortix::detail::sum {
namespace {

// A wider row has no say in the order.
constexpr int kMostGroupsOfOrderingRow = 200;

// A factor's diagram may take this much work, and so much more for each variable of its groups.
constexpr std::int64_t kWorkOfFactor = 1'000'000, kWorkPerVariableOfFactor = 1000;

/// Gives all items of each range one slot, which no other range has while this one is open. Returns the
/// count.
template <class Item>
int assign_slots(std::span<const Factors::Range> given, std::span<const int> positions,
                 std::vector<Item>& items) {
  const auto position_of = [&](int item) { return positions[items[item].group]; };
  std::vector<Factors::Range> ranges(given.begin(), given.end());
  std::ranges::stable_sort(ranges, {}, [&](Factors::Range range) { return position_of(range.first); });
  std::priority_queue<std::pair<int, int>, std::vector<std::pair<int, int>>, std::greater<>> closings;
  for (const auto [first, end] : ranges) {
    auto slot = static_cast<int>(closings.size());
    if (!closings.empty() && closings.top().first < position_of(first)) {
      slot = closings.top().second;
      closings.pop();
    }
    closings.emplace(position_of(end - 1), slot);
    for (int item = first; item < end; ++item) items[item].slot = slot;
  }
  return static_cast<int>(closings.size());
}

template <class Item>
Lists<int> by_group(const std::vector<Item>& items, int groups) {
  Lists<int> lists;
  lists.assign(groups, [&](const auto& put) {
    for (int item = 0; item < std::ssize(items); ++item) put(items[item].group, item);
  });
  return lists;
}

/// Where the tables would be too large, only free groups and tables of scores go.
Buckets plan_for(const Structure& structure, Budget& budget) {
  constexpr std::int64_t kMostCellsOfStep = 4096, kMostEntries = 10'000'000;
  for (const std::size_t neighbours : {3, 0}) {
    std::optional<Buckets> plan =
        Buckets::plan(structure,
                      {.neighbours = neighbours,
                       .cells_of_step = kMostCellsOfStep,
                       .entries = kMostEntries,
                       .remaining_scope = 1 + static_cast<std::size_t>(structure.layout.groups()),
                       .suits_wide_rows = true},
                      budget.deadline());
    if (plan) return std::move(*plan);
  }
  throw Budget::Exhausted{Budget::Limit::memory};
}

}  // namespace

Factors::Factors(const Structure& structure, Objective scores, Budget& budget)
    : layout{structure.layout}, plan_{plan_for(structure, budget)} {
  pass_.weights.resize(scores.size());
  std::ranges::transform(scores, pass_.weights.begin(), Wide::of_score);
  plan_.prepare(pass_);
  std::vector<int> room;
  for (int step = 0; step < plan_.steps(); ++step) budget.spend(10 * plan_.carry_out(step, pass_, room));

  const Rows& rows = structure.rows;
  Interner<int> known;
  std::vector<std::pair<int, int>> scoped_rows;
  for (int r = 0; r < rows.size(); ++r) {
    is_infeasible |= rows[r].terms.empty() && !rows[r].holds({});
    if (rows[r].terms.empty() || !plan_.row_remains(r)) continue;
    rows[r].each_group([&](int group, auto /*terms*/) { known.push(group); });
    scoped_rows.emplace_back(known.close().number, r);
  }
  Lists<int> rows_of, scopes;
  rows_of.assign(known.size(), [&](const auto& put) {
    for (const auto& [scope, r] : scoped_rows) put(scope, r);
  });
  std::vector<int> tables;
  for (int table = plan_.tables_of_rows(); table < std::ssize(plan_.tables()); ++table) {
    if (plan_.tables()[table].remains) tables.push_back(table);
  }
  for (int k = 0; k < known.size() + std::ssize(tables); ++k, scopes.close()) {
    for (const int g : k < known.size() ? known[k] : plan_.scope(tables[k - known.size()])) scopes.add(g);
  }
  find_order(scopes);

  for (const int table : tables) add_table(plan_.scope(table), &pass_.inside[plan_.tables()[table].start]);
  is_infeasible |= constant == kForbidden;
  for (int scope = 0; scope < known.size(); ++scope) {
    const std::span<const int> own = rows_of[scope];
    if (add_rows(rows, own, known[scope], budget)) continue;
    for (const int r : own) {
      if (own.size() == 1 || !add_rows(rows, {&r, 1}, known[scope], budget))
        add_knapsack(rows[r], known[scope]);
    }
  }

  for (Layer& layer : layers) find_special_labels(layer);
  node_slots = assign_slots(factors, positions_, layers);
  sum_slots = assign_slots(ranges_of_knapsacks, positions_, addends);
  layers_of = by_group(layers, layout.groups());
  addends_of = by_group(addends, layout.groups());
  for (const int g : order) work += 30 + 10 * layout.size(g) * (1 + std::ssize(addends_of[g]));
  for (int k = 0; k < std::ssize(layers); ++k)
    work += 4 + (layers[k].usual < 0 ? layout.size(layers[k].group) : std::ssize(special_labels[k]));
}

/// A group that only one factor reads comes after that factor's shared groups, since it can then be drawn
/// exactly.
void Factors::find_order(const Lists<int>& scopes) {
  Rows links;
  for (int scope = 0; scope < scopes.size(); ++scope, links.close_at_most(0)) {
    for (const int g : scopes[scope]) links.add(g, 0, 1);
  }
  order = wide_sweep(layout, links, kMostGroupsOfOrderingRow);
  std::erase_if(order,
                [this](int group) { return !std::ranges::binary_search(plan_.remaining_groups(), group); });
  positions_.resize(layout.groups());
  const auto number = [this] {
    for (int position = 0; const int g : order) positions_[g] = position++;
  };
  number();
  std::vector<int> readers(layout.groups());
  for (int scope = 0; scope < scopes.size(); ++scope) {
    for (const int g : scopes[scope]) ++readers[g];
  }
  for (int scope = 0; scope < scopes.size(); ++scope) {
    int last = 0;
    for (const int g : scopes[scope]) last = std::max(last, readers[g] > 1 ? positions_[g] : 0);
    for (const int g : scopes[scope]) positions_[g] = std::max(positions_[g], readers[g] == 1 ? last : 0);
  }
  std::ranges::stable_sort(order, {}, [&](int g) { return std::pair{positions_[g], readers[g] == 1}; });
  number();
}

std::vector<int> Factors::in_order(std::span<const int> scope) const {
  std::vector<int> axes(scope.size());
  std::iota(axes.begin(), axes.end(), 0);
  std::ranges::sort(axes, {}, [&](int axis) { return positions_[scope[axis]]; });
  return axes;
}

/// Its nodes form a tree, with one for each choice of the labels so far.
void Factors::add_table(std::span<const int> scope, const Wide* entries) {
  if (scope.empty()) {
    constant += entries->score();
    return;
  }
  const auto first = static_cast<int>(layers.size());
  std::vector<int> offsets{0}, next;
  for (const int axis : in_order(scope)) {
    const int stride = entries_over(scope.subspan(axis + 1), layout);
    layers.push_back({scope[axis], static_cast<int>(offsets.size()), arcs.size()});
    const bool is_last = std::cmp_equal(layers.size() - first, scope.size());
    for (const int offset : offsets) {
      for (int label = 0; label < layout.size(scope[axis]); ++label) {
        const int entry = next.emplace_back(offset + label * stride);
        const double score = is_last ? entries[entry].score() : 0;
        arcs.push_back(score == kForbidden ? Arc{-1}
                                           : Arc{is_last ? 0 : static_cast<int>(next.size()) - 1, score});
      }
    }
    offsets = std::exchange(next, {});
  }
  factors.push_back({first, static_cast<int>(layers.size())});
}

/// Returns false if the rows have no small diagram.
bool Factors::add_rows(const Rows& rows, std::span<const int> chosen, std::span<const int> scope,
                       Budget& budget) {
  Structure own;
  for (const int g : scope) own.layout.add(1, layout.size(g));
  for (const int r : chosen) {
    if (!has_exact_sums(rows[r])) return false;
    for (const auto [group, label, coefficient] : rows[r].terms)
      own.rows.add(static_cast<int>(std::ranges::lower_bound(scope, group) - scope.begin()), label,
                   coefficient);
    own.rows.close(rows[r].lower, rows[r].upper);
  }
  Frontier frontier{own.layout, own.rows, in_order(scope)};
  Budget share;
  share.allow(kNoDeadline, kWorkOfFactor + kWorkPerVariableOfFactor * own.layout.variables(), kEndless);
  const Frontier::State state = frontier.advance(share);
  budget.spend(share.work() + 1000);
  if (state != Frontier::State::finished) return false;

  const Diagram diagram = std::move(frontier).finish();
  is_infeasible |= diagram.root == kDead;
  if (diagram.root == kDead) return true;
  factors.push_back({static_cast<int>(layers.size()), static_cast<int>(layers.size() + scope.size())});
  for (const Diagram::Layer& layer : diagram.layers) {
    layers.push_back({scope[layer.group], static_cast<int>(layer.width()), arcs.size()});
    for (const Node to : layer.arcs) arcs.push_back({static_cast<int>(to) - 1});
  }
  return true;
}

void Factors::find_special_labels(Layer& layer) {
  constexpr std::size_t kLabelsPerSpecialOne = 4;
  const std::size_t labels = layout.size(layer.group);
  std::vector<int> special;
  for (int usual = 0; labels >= 2 * kLabelsPerSpecialOne && usual < 3 && layer.usual < 0; ++usual) {
    const std::size_t candidate = usual * (labels - 1) / 2;
    special.clear();
    for (std::size_t label = 0; label < labels; ++label) {
      bool is_usual = true;
      for (std::size_t first = layer.first_arc; is_usual && first < layer.first_arc + layer.nodes * labels;
           first += labels)
        is_usual = arcs[first + label] == arcs[first + candidate];
      if (!is_usual) special.push_back(static_cast<int>(label));
    }
    if (kLabelsPerSpecialOne * special.size() <= labels) layer.usual = static_cast<int>(candidate);
  }
  for (const int label : layer.usual >= 0 ? special : std::span<const int>{}) special_labels.add(label);
  special_labels.close();
}

void Factors::add_knapsack(const Row& row, std::span<const int> scope) {
  const auto first = static_cast<int>(addends.size());
  for (const int axis : in_order(scope)) {
    const int group = scope[axis];
    const std::size_t start =
        addends.emplace_back(Addend{group, knapsacks.size(), amounts.size()}).first_amount;
    amounts.resize(start + layout.size(group));
    for (const Term& term : row.terms_of(group)) amounts[start + term.label] = term.coefficient;
  }
  addends.back().is_last = true;
  for (auto later = std::ssize(addends) - 1; later > first; --later)
    (addends[later - 1].rest = addends[later].rest) += Reach{layout, row.terms_of(addends[later].group)};
  ranges_of_knapsacks.push_back({first, static_cast<int>(addends.size())});
  knapsacks.append(row);
}

}  // namespace amortix::detail::sum
