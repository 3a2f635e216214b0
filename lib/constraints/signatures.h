// The types that a relation allows its head and its tail. Any union of signatures comes to a few *demands*,
// each of which asks that the head has one of some types, or the tail one of some others. With y for a pair's
// labels and x for an entity's types:
//
//     Σ y_r over the relations that make a demand  ≤  Σ x_t over the demand's head types and tail types
//
// One row for all those relations is tighter than a row for each. Pairs with several labels need a row for
// each.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "amortix/error.h"
#include "model/constraint.h"

namespace amortix::detail {

/// The demands of a schema's signatures.
struct Demands {
  using Types = std::vector<char>;     ///< A set, as a flag for each type.
  using Sides = std::array<Types, 2>;  ///< The head's and the tail's.

  struct Demand {
    Sides types;
    std::vector<int> relations;
  };

  Demands() = default;

  /// `signatures` has at least one for each relation, and one of them must hold. With `several_types`, an
  /// entity may have any set of types, and the relation `blank` is the only one that needs none.
  Demands(const std::vector<std::vector<Sides>>& signatures, bool several_types, int blank)
      : of_relation(signatures.size()) {
    std::map<Sides, int> known;
    for (std::size_t relation = 0; relation < signatures.size(); ++relation) {
      if (several_types && std::cmp_equal(relation, blank) && is_open(signatures[relation])) continue;
      for (const Sides& sides : (several_types ? demands_of_sets : demands_of)(signatures[relation])) {
        const auto [item, is_new] = known.try_emplace(sides, all.size());
        if (is_new) all.push_back({sides, {}});
        of_relation[relation].push_back(item->second);
      }
    }
    for (Demand& demand : all) {
      const auto meets = [&](const Sides& signature) {
        return within(signature[0], demand.types[0]) || within(signature[1], demand.types[1]);
      };
      for (int relation = 0; relation < std::ssize(signatures); ++relation) {
        const bool is_free = several_types && of_relation[relation].empty();
        if (!is_free && std::ranges::all_of(signatures[relation], meets))
          demand.relations.push_back(relation);
      }
    }
  }

  std::vector<Demand> all;
  std::vector<std::vector<int>> of_relation;  ///< The demands that together say all that a relation needs.

 private:
  static bool within(const Types& a, const Types& b) { return std::ranges::equal(a, b, std::less_equal{}); }
  static void unite(Types& a, const Types& b) { std::ranges::transform(a, b, a.begin(), std::bit_or{}); }

  static bool is_open(const std::vector<Sides>& signatures) {
    const Types all(signatures[0][0].size(), 1);
    return std::ranges::count(signatures, Sides{all, all}) > 0;
  }

  /// However the signatures are divided in two, the head fits one of the first or the tail one of the second.
  static std::vector<Sides> demands_of_sets(const std::vector<Sides>& signatures) {
    constexpr std::size_t kMostDemands = 256;
    std::vector<Sides> demands(1, {Types(signatures[0][0].size()), Types(signatures[0][0].size())});
    for (const Sides& signature : signatures) {
      std::set<Sides> next;
      for (const Sides& demand : demands) {
        const bool is_met = within(signature[0], demand[0]) || within(signature[1], demand[1]);
        for (const int side : {0, 1}) {
          Sides wider = demand;
          if (!is_met) unite(wider[side], signature[side]);
          next.insert(std::move(wider));
        }
      }
      if (next.size() > kMostDemands)
        throw Error{"signatures: under multi_type, a relation may have 8 unrelated signatures at most"};
      demands.assign(next.begin(), next.end());
    }
    return demands;
  }

  /// The head must have a type that some signature allows, and so must the tail. Each type of head also
  /// allows a set T of tails. For each such T, either the tail is in T, or the head allows some tail outside
  /// T.
  static std::vector<Sides> demands_of(const std::vector<Sides>& signatures) {
    const std::size_t types = signatures[0][0].size();
    const Types none(types, 0);
    Sides any{none, none};
    std::vector<Types> tails(signatures.size() > 1 ? types : 0, none);  // One signature needs only `any`.
    for (const auto& [head, tail] : signatures) {
      unite(any[0], head);
      unite(any[1], tail);
      for (std::size_t type = 0; type < tails.size(); ++type) {
        if (head[type] != 0) unite(tails[type], tail);
      }
    }
    std::vector<Sides> demands;
    if (any[0] != Types(types, 1)) demands.push_back({any[0], none});
    if (any[1] != Types(types, 1)) demands.push_back({none, any[1]});
    for (const Types& own : tails) {
      if (own == none || own == any[1]) continue;
      Sides demand{none, own};
      for (std::size_t type = 0; type < types; ++type) demand[0][type] = within(tails[type], own) ? 0 : 1;
      if (std::ranges::find(demands, demand) == demands.end()) demands.push_back(std::move(demand));
    }
    return demands;
  }
};

class Signatures final : public Constraint {
 public:
  /// `demands` must outlive the constraint.
  Signatures(const ItemList& entities, const ItemList& pairs, const Demands& demands)
      : entities_{entities}, pairs_{pairs}, demands_{demands} {
    if (pairs.blank >= 0 && demands.of_relation[pairs.blank].empty()) ignored_ = pairs.blank;
  }

  void separate(Labelling& labelling, RowSink& sink) override {
    if (entities_.multi_label) [[unlikely]]
      return separate_sets(labelling, sink);
    const Labels types = labelling.labels().subspan(entities_.first_group);
    const std::span<const Pair> ends = pairs_.items->pairs;
    for (const auto [pair, relation] : labelling.choices(pairs_, ignored_)) {
      const int head = types[ends[pair].head], tail = types[ends[pair].tail];
      for (const int d : demands_.of_relation[relation]) {
        const Demands::Sides& allowed = demands_.all[d].types;
        if ((allowed[0][head] | allowed[1][tail]) == 0) [[unlikely]]
          offer(pair, pairs_.multi_label ? relation : kAllRelations, d, sink);
      }
    }
  }

  void list(RowSink& sink) override {
    for (int pair = 0; pair < pairs_.size; ++pair) {
      for (int d = 0; !pairs_.multi_label && d < std::ssize(demands_.all); ++d)
        offer(pair, kAllRelations, d, sink);
      for (int relation = 0; pairs_.multi_label && relation < pairs_.width(); ++relation) {
        for (const int d : demands_.of_relation[relation]) offer(pair, relation, d, sink);
      }
    }
  }

  [[nodiscard]] std::string describe(RowKey key) const override {
    const auto [head, tail] = pairs_.pair(key[0]);
    std::vector<std::string_view> relations;
    for (const int relation : relations_in_row(key[1], key[2]))
      relations.emplace_back(pairs_.labels[relation]);
    std::vector<std::string> needs;
    for (const int side : {0, 1}) {
      std::vector<std::string_view> types;
      for (int type = 0; type < entities_.width(); ++type) {
        if (demands_.all[key[2]].types[side][type] != 0) types.emplace_back(entities_.labels[type]);
      }
      if (!types.empty())
        needs.push_back(fmt::format("entity {} to be {}", side == 0 ? head : tail, fmt::join(types, " or ")));
    }
    if (needs.empty()) needs.emplace_back("a type that the schema lacks");
    return fmt::format("signature: {} from entity {} to {} needs {}", fmt::join(relations, " or "), head,
                       tail, fmt::join(needs, ", or "));
  }

 private:
  static constexpr int kAllRelations = -1;

  [[nodiscard]] std::span<const int> relations_in_row(const int& relation, int d) const {
    return relation == kAllRelations ? demands_.all[d].relations : std::span{&relation, 1};
  }

  void separate_sets(Labelling& labelling, RowSink& sink) const {
    const auto has_any = [&](int entity, const Demands::Types& types) {
      bool any = false;
      for (int type = 0; type < entities_.width(); ++type)
        any |= types[type] != 0 && entities_.has(labelling.labels(), entity, type);
      return any;
    };
    for (const auto [pair, relation] : labelling.choices(pairs_, ignored_)) {
      for (const int d : demands_.of_relation[relation]) {
        const Demands::Sides& allowed = demands_.all[d].types;
        if (!has_any(pairs_.pair(pair).head, allowed[0]) && !has_any(pairs_.pair(pair).tail, allowed[1]))
          offer(pair, pairs_.multi_label ? relation : kAllRelations, d, sink);
      }
    }
  }

  void offer(int pair, int relation, int d, RowSink& sink) const {
    sink.offer({pair, relation, d}, [&](Rows& row) {
      const auto [head, tail] = pairs_.pair(pair);
      for (const int side : {0, 1}) {
        for (int type = 0; const char allowed : demands_.all[d].types[side]) {
          if (allowed != 0) entities_.add_term(row, side == 0 ? head : tail, type, -1);
          ++type;
        }
      }
      for (const int own : relations_in_row(relation, d)) pairs_.add_term(row, pair, own, 1);
      row.close_at_most(0);
    });
  }

  const ItemList& entities_;
  const ItemList& pairs_;
  const Demands& demands_;
  int ignored_ = -1;
};

}  // namespace amortix::detail
