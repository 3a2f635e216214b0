#include "model/preset.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "amortix/error.h"
#include "model/checker.h"
#include "model/linear_program.h"
#include "model/user_rows.h"

namespace amortix::detail {
namespace {

/// A sigmoid that has rounded to 1 counts as the nearest double below, so that it cannot rule out every
/// answer.
double log_odds(double p) {
  if (p <= 0) return kForbidden;
  p = std::min(p, std::nextafter(1.0, 0.0));
  return std::log(p / (1 - p));
}

[[noreturn]] void refuse_pair(const ItemList& list, int item, const ItemList& ends) {
  const auto [head, tail] = list.pair(item);
  const auto exists = [&](int index) { return index >= 0 && index < ends.size; };
  if (exists(head) && exists(tail)) {
    throw Error{
        fmt::format("{0}[{1}]: the pair with head {2} and tail {3} is listed twice, first as {0}[{4}]",
                    list.field, item, head, tail, list.pairs.find(head, tail))};
  }
  throw Error{fmt::format("{}[{}].{}: the index {} is out of range; there are {} {}, counted from 0",
                          list.field, item, exists(head) ? "tail" : "head", exists(head) ? tail : head,
                          ends.size, ends.field)};
}

}  // namespace

void Preset::load(const ProblemData& problem, Instance& instance) const {
  if (instance.preset != this || instance.preset_owner.expired()) take_over(instance);
  instance.problem = &problem;
  instance.scores = {};
  if (instance.tables.size() > 0) {
    instance.tables.scopes.clear();
    instance.tables.blocks.clear();
  }
  instance.derived = instance.penalties = 0;
  add_groups(problem, instance);
  static_cast<UserRows&>(*instance.constraints[0]).load();
  for (Constraint* constraint : instance.loading) constraint->load();
  if (!instance.loading.empty()) return adapt_plan(instance);
  for (const Tuples& tuples : problem.tables) {
    if (tuples.size() > 0)
      throw Error{fmt::format("{}: the task has no rules that declare it", tuples.predicate)};
  }
}

void Preset::adapt_plan(Instance& instance) const {
  Plan& plan = instance.plan;
  for (const Constraint* constraint : instance.loading) {
    const Constraint::Oracles oracles = constraint->oracles();
    if (oracles == Constraint::Oracles::none) continue;
    plan.split = Split::coarse;
    plan.structured = true;
    plan.parts |= oracles == Constraint::Oracles::standalone;
  }
}

[[gnu::noinline]] void Preset::take_over(Instance& instance) const {
  instance.preset = nullptr;
  instance.constraints.clear();
  instance.loading.clear();
  instance.variant = {};
  instance.lists.resize(kinds.size());
  for (int i = 0; i < std::ssize(kinds); ++i) instance.lists[i] = {kinds[i], i};
  instance.names = nullptr;
  instance.plan = {};
  instance.sign = 1;
  instance.constant = -0.0;
  instance.add<UserRows>(instance);
  add_constraints(instance);
  instance.preset = this;
  instance.preset_owner = weak_from_this();
}

void Preset::add_groups(const ProblemData& problem, Instance& instance) const {
  instance.layout.clear();
  instance.magnitude = 0;
  for (ItemList& list : instance.lists) {
    list.items = &items_of(problem, list, list.index);
    const ScoreTable& table = list.items->scores;
    if (list.has_open_labels) list.count_labels(list.width_in(*list.items));
    table.expect_width(list.field, list.width());
    list.size = table.rows();
    list.first_group = instance.layout.groups();
    instance.layout.add(list.groups(), list.multi_label ? 2 : list.width());
    instance.magnitude = std::max({instance.magnitude, table.magnitude(), std::abs(list.threshold)});
    const bool in_place =
        !list.multi_label && score_kind != ScoreKind::probabilities && instance.scores.empty();
    if (in_place) instance.scores = table.values();
    if (!in_place && list.size > 0) copy_scores(list, instance);
    if (list.shape == ItemKind::Shape::span) list.spans.bind(list.items->spans);
    if (list.shape != ItemKind::Shape::pair) continue;
    if (const int bad = list.pairs.assign(instance.lists[0].size, *list.items); bad >= 0)
      refuse_pair(list, bad, instance.lists[0]);
  }
  instance.decisions = instance.layout.groups();
}

void Preset::copy_scores(const ItemList& list, Instance& instance) const {
  const bool probabilities = score_kind == ScoreKind::probabilities;
  if (probabilities) list.items->scores.expect_probabilities(list.field);
  const Objective given = list.items->scores.values();
  const std::size_t count = (list.multi_label ? 2 : 1) * given.size();
  auto next = instance.extend_scores(count).last(count).begin();
  if (list.multi_label) {
    for (const double score : given) {
      *next++ = 0;
      *next++ = (probabilities ? log_odds(score) : score) - list.threshold;
    }
  } else if (probabilities) {
    std::ranges::transform(given, next, [](double p) { return p > 0 ? std::log(p) : kForbidden; });
  } else {
    std::copy(given.begin(), given.end(), next);  // Unlike `ranges::copy`, this becomes a `memmove`.
  }
}

void complete(const Instance& instance, std::vector<int>& labels) {
  expect_labels(labels.size(), instance.decisions);
  for (int k = 0; k < instance.tables.size(); ++k)
    labels.push_back(instance.tables.entry(k, instance.layout, labels));
  if (std::ssize(labels) == instance.layout.groups()) return;
  labels.resize(instance.layout.groups());
  derive(instance, labels);
}

std::vector<int> Preset::labels_of(const Instance& instance, const Result& answer) const {
  std::vector<int> labels = pack(instance, answer);
  if (instance.decisions < instance.layout.groups()) complete(instance, labels);
  return labels;
}

int Preset::variable_named(std::string_view name) const {
  throw Error{fmt::format("the model has no variable '{}'", name)};
}

std::vector<ScoreRow> Preset::score_rows(const Instance& instance) const {
  const Layout& layout = instance.layout;
  std::vector<ScoreRow> rows;
  for (const ItemList& list : instance.lists) {
    const std::size_t start = rows.size();
    rows.resize(start + list.items->scores.items(), {list.index, 0, 0});
    for (int item = 0; item < list.size; ++item) {
      const auto [group, label] = list.place(item, 0);
      rows[start + list.number(item)] = {list.index, layout.variable(group, label), list.width(),
                                         list.multi_label ? 2 : 1};
    }
  }
  for (int g = instance.decisions; g < instance.first_derived(); ++g)
    rows.push_back(
        {static_cast<int>(instance.lists.size()), layout.variable(g, 0), layout.size(g), 1, false});
  return rows;
}

std::vector<char> Preset::groups_named(const Instance& instance, std::span<const std::string> names) const {
  std::vector<char> flags(instance.layout.groups());
  for (const std::string& name : names) {
    const auto list = std::ranges::find(instance.lists, name, &ItemList::answer_field);
    if (list == instance.lists.end()) {
      std::string known;
      for (const ItemKind& kind : kinds)
        known += fmt::format("{}{}", known.empty() ? "" : ", ", kind.answer_field);
      throw Error{fmt::format("'{}' is not decided by this task, which has {}", name, known)};
    }
    std::fill_n(flags.begin() + list->first_group, list->groups(), 1);
  }
  return flags;
}

LinearProgram Preset::linear_program(const Instance& instance) const {
  const Layout& layout = instance.layout;
  LinearProgram program;
  for (int g = 0; g < layout.groups(); ++g) {
    auto& one_of =
        program.constraints.emplace_back(LinearProgram::Constraint{instance.group_name(g), {}, {1, 1}});
    for (int label = 0; label < layout.size(g); ++label) {
      const double score = layout.score(instance.scores, g, label);
      program.columns.push_back({fmt::format("{} {}", one_of.name, instance.label_name(g, label)),
                                 score == kForbidden ? 0 : score});
      if (score == kForbidden) program.columns.back().fixed = 0;
      one_of.terms.push_back({1, Variable{layout.variable(g, label)}});
    }
  }
  const auto add_row = [&](RowId id, const Row& row) {
    auto& constraint = program.constraints.emplace_back(
        LinearProgram::Constraint{instance.describe(id), {}, {row.lower, row.upper}});
    for (const Term& term : row.terms)
      constraint.terms.push_back({term.coefficient, Variable{layout.variable(term.group, term.label)}});
  };
  for (int c = 0; c < std::ssize(instance.constraints); ++c) {
    if (!instance.constraints[c]->export_to(program)) each_row_of(instance, c, add_row);
  }
  return program;
}

}  // namespace amortix::detail
