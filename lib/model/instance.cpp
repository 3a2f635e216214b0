#include "model/instance.h"

#include <fmt/core.h>

#include <algorithm>
#include <cassert>

#include "model/argmax.h"

namespace amortix::detail {
namespace {

const ItemList& list_of(const Instance& instance, int group) {
  return *std::ranges::find_if(
      instance.lists, [group](const ItemList& list) { return group < list.first_group + list.groups(); });
}

bool is_named(const Instance& instance, int group) {
  return instance.names != nullptr && group < std::ssize(instance.names->groups);
}

std::string item_name(const ProblemData& problem, const ItemList& list, int item) {
  if (list.shape == ItemKind::Shape::pair)
    return fmt::format("{} ({}, {})", list.name, list.pair(item).head, list.pair(item).tail);
  if (list.shape != ItemKind::Shape::tuple) return fmt::format("{} {}", list.name, list.number(item));
  return fmt::format("{}{}", list.name, problem.symbols.written(list.tuples().row(item)));
}

/// Hands each row to a function, and ends a constraint's listing by an exception once the deadline has
/// passed.
class RowWalk final : public RowSink {
 public:
  struct TimeIsUp {};

  RowWalk(const std::function<void(RowId, const Row&)>& visit, const Deadline& deadline)
      : RowSink{WantsRows{}}, visit_{visit} {
    set_deadline(deadline);
  }

 private:
  static constexpr int kTermsBetweenLooks = 4096;

  Rows* begin_row(RowId /*id*/) override {
    terms_ += 1 + row_.nonzeros();
    if (terms_ > kTermsBetweenLooks && std::exchange(terms_, 0) > 0 && time_is_up()) throw TimeIsUp{};
    row_.clear();
    return &row_;
  }
  void end_row(RowId id) override { visit_(id, row_[0]); }

  const std::function<void(RowId, const Row&)>& visit_;
  std::size_t terms_ = 0;
  Rows row_;
};

}  // namespace

std::span<double> Instance::extend_scores(std::size_t count) {
  const bool in_room = scores.data() == room.data();
  const std::span<double> extended = room_for(scores.size() + count, room);
  if (!in_room) std::copy(scores.begin(), scores.end(), extended.begin());
  scores = extended;
  return extended;
}

void Instance::add_tables(Tables::Block block, Objective entries) {
  block.first = layout.groups() - decisions;
  block.size = tables.size() - block.first;
  assert(block.size > 0);
  unshare_scores();
  tables.is_chain = block.first == 0;
  for (int k = block.first; k < tables.size(); ++k) {
    const std::span<const int> scope = tables.scopes[k];
    layout.add(1, entries_over(scope, layout));
    tables.is_chain &= scope.size() == 2 && scope[1] == decisions - tables.size() + k &&
                       scope[0] == scope[1] - 1 && layout.size(scope[0]) == layout.size(scope[1]);
  }
  tables.blocks.push_back(block);
  std::copy(entries.begin(), entries.end(), extend_scores(entries.size()).last(entries.size()).begin());
  assert(block.is_shared ? layout.runs().back().groups >= block.size
                         : std::ssize(scores) == layout.variables());
}

void Instance::unshare_scores() {
  if (std::ssize(scores) == layout.variables()) return;
  const std::size_t known = scores.size(), width = layout.runs().back().size;
  const std::span<double> all = extend_scores(layout.variables() - known);
  for (std::size_t j = known; j < all.size(); ++j) all[j] = all[j - width];
}

void Instance::add_derived(std::span<const Layout::Run> runs) {
  assert(penalties == 0);
  if (runs.empty()) return;
  unshare_scores();
  const int before = layout.variables();
  for (const auto [groups, size] : runs) {
    layout.add(groups, size);
    derived += groups;
  }
  std::ranges::fill(extend_scores(layout.variables() - before).subspan(before), 0);
}

void Instance::add_alike_derived(Layout::Run run) {
  add_derived(std::array{Layout::Run{1, run.size}});
  layout.add(run.groups - 1, run.size);
  derived += run.groups - 1;
}

std::string_view Instance::group_kind(int group) const {
  if (is_named(*this, group)) return names->kinds[group];
  if (group >= first_derived()) return group < first_penalty() ? "derived" : "penalty";
  return group < decisions ? list_of(*this, group).name : tables.block_of(group - decisions).name;
}

int Instance::off_label(int group) const {
  if (lists.empty()) return off_labels.empty() ? 0 : off_labels[group];
  const ItemList& list = list_of(*this, group);
  return list.multi_label ? 0 : list.blank;
}

std::string Instance::group_name(int group) const {
  if (is_named(*this, group)) return std::string{names->groups[group]};
  if (group >= first_penalty()) return fmt::format("penalty {}", group - first_penalty());
  if (group >= first_derived()) return fmt::format("derived {}", group - first_derived());
  if (group >= decisions) {
    const int table = group - decisions;
    const Tables::Block& block = tables.block_of(table);
    return tables.is_chain ? fmt::format("{} into {}", block.name, group_name(tables.scopes[table][1]))
                           : fmt::format("{} {}", block.name, table - block.first);
  }
  const ItemList& list = list_of(*this, group);
  const int offset = group - list.first_group;
  const int item = list.multi_label ? offset / list.width() : offset;
  std::string name = item_name(*problem, list, item);
  if (list.multi_label && !list.is_flag) name.append(" ").append(list.labels[offset % list.width()]);
  return name;
}

std::string Instance::label_name(int group, int label) const {
  if (is_named(*this, group)) return std::string{names->labels[layout.variable(group, label)]};
  if (group >= first_penalty()) return label == 0 ? "off" : "on";
  if (group >= first_derived()) return std::to_string(label);
  if (const int table = group - decisions; table >= 0) {
    std::string name;
    for (int axis = 0; const int g : tables.scopes[table]) {
      name.append(axis > 0 ? " to " : "").append(label_name(g, tables.label_in(label, table, axis, layout)));
      ++axis;
    }
    return name;
  }
  const ItemList& list = list_of(*this, group);
  return list.multi_label ? (label == 0 ? "off" : "on") : list.labels[label];
}

[[gnu::noinline]] void Labelling::search(const ItemList& list, int ignored) {
  const Labels own = labels_.subspan(list.first_group, list.groups());
  Found& found = room_for(list.index + 1, found_).back();
  ItemLabel* const first = room_for(own.size(), found.room).data();
  ItemLabel* next = first;
  if (list.is_flag && ignored != 0) {
    for (int item = 0; const int label : own) {
      *next = {item++, 0};
      next += label == 1 ? 1 : 0;
    }
  } else if (list.multi_label) {
    for (auto on = std::ranges::find(own, 1); on != own.end(); on = std::find(on + 1, own.end(), 1)) {
      const auto group = static_cast<int>(on - own.begin());
      *next = {group / list.width(), group % list.width()};
      next += next->label != ignored ? 1 : 0;
    }
  } else if (own.size() >= kLeastForVectorsInPass) {
    next = list_choices(own, ignored, first);
  } else {
    // A branch on each label would often be mispredicted.
    for (int item = 0; const int label : own) {
      *next = {item++, label};
      next += label != ignored ? 1 : 0;
    }
  }
  found.serial = serial_;
  found.ignored = ignored;
  found.choices = {first, next};
}

bool RowSink::separate(const Instance& instance, Labels labels) {
  labelling_.reset(labels);
  offered_ = false;
  constraint_ = 0;
  for (const auto& constraint : instance.constraints) {
    if (!constraint->dormant) constraint->separate(labelling_, *this);
    if (offered_ && !wants_rows_) break;
    ++constraint_;
  }
  return !offered_;
}

void RowSink::separate(const Instance& instance, int constraint, Labels labels) {
  labelling_.reset(labels);
  constraint_ = constraint;
  instance.constraints[constraint]->separate(labelling_, *this);
}

void RowSink::separate_shares(const Instance& instance, std::span<const double> shares) {
  for (constraint_ = 0; const auto& constraint : instance.constraints) {
    if (!constraint->dormant) constraint->separate_shares(shares, *this);
    ++constraint_;
  }
}

void RowSink::list(const Instance& instance, int constraint) {
  constraint_ = constraint;
  instance.constraints[constraint]->list(*this);
}

bool reconcile(const Instance& instance, Objective scores, std::span<int> labels, const Deadline& deadline) {
  return std::ranges::all_of(instance.constraints,
                             [&](const auto& own) { return own->reconcile(scores, deadline, labels); });
}

void derive(const Instance& instance, std::span<int> labels) {
  for (const auto& constraint : instance.constraints) constraint->derive(labels);
}

std::optional<UnconstrainedBest> unconstrained_best(const Instance& instance, const Deadline& deadline) {
  std::vector<double> scores(instance.scores.begin(), instance.scores.end());
  for (double& score : scores) score *= instance.scale();
  UnconstrainedBest best{std::vector<int>(instance.layout.groups())};
  if (!argmax(instance.layout, scores, best.labels)) return std::nullopt;
  for (Constraint* constraint : instance.loading)
    best.is_proven &= constraint->find_unconstrained_best(scores, deadline, best.labels);
  return reconcile(instance, scores, best.labels) ? std::optional{best} : std::nullopt;
}

bool each_row_of(const Instance& instance, int constraint,
                 const std::function<void(RowId, const Row&)>& visit, const Deadline& deadline) try {
  RowWalk{visit, deadline}.list(instance, constraint);
  return !deadline.passed();
} catch (const RowWalk::TimeIsUp&) {
  return false;
}

bool each_row(const Instance& instance, Listing listing, const std::function<void(RowId, const Row&)>& visit,
              const Deadline& deadline) {
  for (int c = 0; c < std::ssize(instance.constraints); ++c) {
    const bool is_listed = listing == Listing::all || instance.constraints[c]->class_key().empty();
    if (is_listed && !each_row_of(instance, c, visit, deadline)) return false;
  }
  return true;
}

}  // namespace amortix::detail
