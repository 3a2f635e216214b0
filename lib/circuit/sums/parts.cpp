#include "circuit/sums/parts.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

#include "amortix/error.h"
#include "base/disjoint_sets.h"
#include "base/parameters.h"
#include "circuit/sums/stated_list.h"
#include "model/automaton.h"
#include "model/preset.h"
#include "model/restriction.h"

namespace amortix::detail::sum {
namespace {

/// Whether the row says that one arc comes from the tree's root, as at least one must anyway.
bool says_one_root(const Row& row, const Outline::Tree& tree) {
  const std::size_t width = tree.groups.size() / tree.arcs.size();
  auto term = row.terms.begin();
  for (std::size_t g = 0; g < tree.groups.size(); ++g) {
    if (tree.arcs[g / width].head != tree.items) continue;
    if (term == row.terms.end() || *term++ != Term{tree.groups[g], 1, 1}) return false;
  }
  return term == row.terms.end() && row.lower <= 1 && row.upper == 1;
}

}  // namespace

void Part::gather(const Instance& instance, Objective scores, std::vector<double>& own,
                  bool is_summed) const {
  own.resize(structure.layout.variables());
  each_stretch(instance.layout, scores.size(),
               [&](int place, int first, int count) { std::copy_n(&scores[place], count, &own[first]); });
  for (auto g = std::ssize(groups) - 1; is_summed && g >= 0 && groups[g] >= instance.first_penalty(); --g) {
    const std::span<double> penalty = structure.layout.of(own, static_cast<int>(g));
    penalty[0] = std::log(-std::expm1(penalty[1]));
  }
}

std::int64_t most_work_for(const Instance& instance) {
  return instance.plan.one_class && instance.variant.empty() ? kMostWorkOfModel : kMostWorkOfPart;
}

Part whole_part(Structure structure) {
  std::vector<int> groups(structure.layout.groups());
  std::iota(groups.begin(), groups.end(), 0);
  return {Part::Kind::rows, std::move(groups), std::move(structure)};
}

bool append_rows(const Instance& instance, int constraint, const Deadline& deadline, Rows& rows,
                 const std::function<bool()>& is_too_many) try {
  const auto keep = [&](RowId /*id*/, const Row& row) {
    if (!row.always_holds()) rows.append(row);
  };
  const std::function<bool()> must_stop = [&] {
    return deadline.passed() || rows.nonzeros() > kMostTermsToSum || (is_too_many && is_too_many());
  };
  return each_row_of(instance, constraint, std::cref(keep), Deadline{kInfinity, &must_stop});
} catch (const Error&) {  // The constraint has refused to list so many rows.
  return false;
}

bool Parts::divide(const Instance& instance, const Deadline& deadline) {
  if (instance.plan.user_components) return false;
  const bool recur =
      instance.plan.one_class && preset_.lock().get() == instance.preset && variant_ == instance.variant;
  recurrences_ = recur ? recurrences_ + 1 : 0;
  if (recur) return true;
  preset_.reset();
  has_events_ = instance.preset->has_chunks();
  outline_ = {};
  rows_.clear();
  parts_.clear();
  infeasible_ = false;
  if (const Structure* whole = circuits_.compiled_model(instance, deadline)) {
    add_outlined(instance);
    parts_.push_back(whole_part(*whole));
  } else if (!find_parts(instance, deadline)) {
    return false;
  }
  if (instance.plan.one_class) preset_ = instance.preset_owner;
  variant_ = instance.plan.one_class ? instance.variant : "";
  return true;
}

bool Parts::find_parts(const Instance& instance, const Deadline& deadline) {
  std::vector<int> outlined, others;
  for (int c = 0; const auto& constraint : instance.constraints) {
    if (!constraint->dormant) (constraint->add_to(outline_) ? outlined : others).push_back(c);
    ++c;
  }
  if (!list_rows(instance, others, deadline)) return infeasible_;
  add_outlined(instance);
  if (overlap_ || !rows_spare_outlined()) {
    outline_ = {};
    add_outlined(instance);
    if (!list_rows(instance, outlined, deadline)) return infeasible_;
  }
  add_others(instance.layout);
  return true;
}

/// Returns false if there is no need to go on, since the rows are too many or one without terms fails.
bool Parts::list_rows(const Instance& instance, std::span<const int> constraints, const Deadline& deadline) {
  const int known = rows_.size();
  if (!std::ranges::all_of(constraints, [&](int c) { return append_rows(instance, c, deadline, rows_); }))
    return false;
  for (int r = known; r < rows_.size(); ++r) infeasible_ |= rows_[r].terms.empty();
  return !infeasible_;
}

Part& Parts::add(Part::Kind kind, std::vector<int> groups, const Layout& layout) {
  Part& part = parts_.emplace_back(Part{kind, std::move(groups)});
  for (const int g : part.groups) {
    part.structure.layout.add(1, layout.size(g));
    overlap_ |= std::exchange(part_of_[g], static_cast<int>(parts_.size()) - 1) >= 0;
  }
  return part;
}

/// Replaces all parts.
void Parts::add_outlined(const Instance& instance) {
  parts_.clear();
  overlap_ = false;
  part_of_.assign(instance.layout.groups(), -1);
  for (const Outline::Tree& tree : outline_.trees)
    add(Part::Kind::tree, tree.groups, instance.layout).trees = {&tree};
  for (const auto& [graph, groups, first_state] : outline_.runs) {
    add(Part::Kind::run, {groups.begin(), groups.end()}, instance.layout).graph = graph;
    std::fill_n(part_of_.begin() + first_state, groups.size(), static_cast<int>(parts_.size()) - 1);
  }
  const ItemList* list = outline_.list;
  if (list == nullptr) return;
  if (list->size == 0) {
    infeasible_ |=
        std::ranges::any_of(outline_.counts, [](const Outline::Count& count) { return count.least > 0; }) ||
        (outline_.automaton != nullptr && !outline_.automaton->may_end_in(0));
    return;
  }
  const int tables = outline_.has_table ? instance.tables.size() : 0;
  std::vector<int> groups(list->size + std::min(tables, 1));
  std::iota(groups.begin(), groups.end(), list->first_group);
  add(Part::Kind::list, std::move(groups), instance.layout).tables = tables;
  std::fill_n(part_of_.begin() + instance.decisions, tables, static_cast<int>(parts_.size()) - 1);
}

/// Whether no row touches the parts so far, but for those that give a tree one root.
bool Parts::rows_spare_outlined() {
  for (int r = 0; r < rows_.size() && !parts_.empty(); ++r) {
    const Row row = rows_[r];
    const int first = part_of_[row.terms[0].group];
    if (first >= 0 && parts_[first].kind == Part::Kind::tree &&
        says_one_root(row, *parts_[first].trees.tree)) {
      parts_[first].trees.has_one_root = true;
    } else if (std::ranges::any_of(row.terms,
                                   [this](const Term& term) { return part_of_[term.group] >= 0; })) {
      return false;
    }
  }
  return true;
}

/// The groups that no row touches are one part, which is quicker than one for each.
void Parts::add_others(const Layout& layout) {
  DisjointSets sets{layout.groups()};
  std::vector<bool> is_touched(layout.groups());
  for (int r = 0; r < rows_.size(); ++r) {
    for (const Term& term : rows_[r].terms) {
      sets.join(rows_[r].terms[0].group, term.group);
      is_touched[term.group] = true;
    }
  }
  std::vector<int> lone, component_of_root(layout.groups(), -1);
  std::vector<std::vector<int>> components;
  for (int g = 0; g < layout.groups(); ++g) {
    if (part_of_[g] >= 0) continue;  // An outline has it.
    int& own = component_of_root[sets.root(g)];
    if (is_touched[g] && own < 0) own = static_cast<int>(components.size());
    if (own == std::ssize(components)) components.emplace_back();
    (is_touched[g] ? components[own] : lone).push_back(g);
  }
  Restriction restriction{layout};
  for (const std::vector<int>& groups : components) restriction.add_part(groups);
  for (int r = 0; r < rows_.size(); ++r) restriction.add_row(rows_[r]);
  for (std::size_t k = 0; k < components.size(); ++k)
    parts_.push_back({Part::Kind::rows, std::move(components[k]), std::move(restriction.structures[k])});
  if (!lone.empty()) add(Part::Kind::free_groups, std::move(lone), layout);
}

/// The method of rows that state a list or an assignment, which needs no compiling.
Method Parts::read_back(const Structure& structure, std::int64_t most_work) {
  const auto fits = [&](const ListShape& list, const Outline& outline) {
    return lists_.write(list, outline, trellis_) && trellis_.work() <= most_work;
  };
  if (const std::optional<StatedList> list = StatedList::read(structure)) {
    const Layout& layout = structure.layout;
    return fits({layout.groups(), layout.size(0), list->blank, list->spans}, list->outline) ? &trellis_
                                                                                            : Method{};
  }
  assignment_ = has_events_ ? std::nullopt : Assignment::read(structure);
  if (!assignment_ || !fits(assignment_->list, assignment_->outline)) return {};
  assignment_->trellis = &trellis_;
  return &*assignment_;
}

const Circuit* Parts::circuit_of(const Part& part, std::int64_t most_work, bool for_lanes,
                                 const Deadline& deadline) {
  const bool is_whole = part.groups.size() == part_of_.size();
  return circuits_.circuit_of(part.structure, is_whole ? "whole" : "part", most_work, for_lanes, deadline);
}

const Circuit* Parts::circuit_for_lanes(const Part& part, std::int64_t most_work, const Deadline& deadline) {
  // A larger trellis fills the vectors with its own states.
  constexpr std::int64_t kMostWorkOfSmallTrellis = 20'000;
  if (part.kind != Part::Kind::rows) return nullptr;
  if (read_back(part.structure, most_work).index() > 0 && trellis_.work() > kMostWorkOfSmallTrellis)
    return nullptr;
  return circuit_of(part, most_work, true, deadline);
}

Method Parts::method_for(const Part& part, std::int64_t most_work, const Deadline& deadline,
                         bool is_amortized) {
  const auto trellis_if = [&](bool fits) {
    return fits && trellis_.work() <= most_work ? &trellis_ : Method{};
  };
  switch (part.kind) {
    case Part::Kind::free_groups:
      free_groups_.layout = &part.structure.layout;
      return &free_groups_;
    case Part::Kind::list: {
      const ItemList& list = *outline_.list;
      const auto spans = list.shape == ItemKind::Shape::span ? list.items->spans : std::span<const Span>{};
      return trellis_if(lists_.write({list.size, list.width(), list.blank, spans}, outline_, trellis_));
    }
    case Part::Kind::tree:
      if (part.trees.tree->items > Trees::kMostItems) return {};
      return Trees{part.trees.tree, part.trees.has_one_root, &deadline};
    case Part::Kind::run:
      return trellis_if(write_run(*part.graph, static_cast<int>(part.groups.size()), trellis_));
    case Part::Kind::rows:
      break;
  }
  if (const Method method = read_back(part.structure, most_work); method.index() > 0) return method;
  // The effort doubles, so all attempts together cost at most twice the last.
  const auto problems = static_cast<double>(is_amortized ? std::bit_floor(1 + recurrences_) : 1);
  const double effort =
      std::min<double>(problems * static_cast<double>(most_work), std::max(most_work, kMostWorkOfPart));
  const Circuit* circuit = circuit_of(part, static_cast<std::int64_t>(effort), false, deadline);
  return circuit != nullptr ? circuit->method(most_work) : Method{};
}

}  // namespace amortix::detail::sum
