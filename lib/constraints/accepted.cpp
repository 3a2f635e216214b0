#include "constraints/accepted.h"

#include <fmt/core.h>

#include <set>
#include <utility>

#include "amortix/error.h"
#include "model/outline.h"

namespace amortix::detail {
namespace {

// On a list of up to this many items, a multiplier or two settle a need sooner than a stateful pass does.
constexpr int kMostItemsOfSentence = 40;

// The ways to a rejection grow exponentially, and are not listed beyond this many states in all.
constexpr std::size_t kMostListedStates = 10'000'000;

}  // namespace

Accepted::Accepted(const Instance& instance, const ItemList& list, const Automaton& automaton,
                   std::string_view name, const LabelNeeds* needs)
    : tables_{instance.tables},
      list_{list},
      automaton_{automaton},
      succession_{automaton.succession()},
      text_{automaton.text()},
      name_{name},
      has_needs_{needs != nullptr},
      oracle_{succession_},
      stateful_oracle_{automaton, needs} {}

void Accepted::separate(Labelling& labelling, RowSink& sink) {
  const Labels labels = labelling.labels().subspan(list_.first_group, list_.size);
  if (!automaton_.is_local()) [[unlikely]] {
    states_.clear();
    int state = 0;
    for (int t = 0; t < list_.size && state >= 0; ++t)
      states_.push_back(state = automaton_.after(state, labels[t]));
    if (state < 0 || !automaton_.may_end_in(state)) offer_rejection(states_, sink);
    return;
  }
  const std::span<const int> opens = succession_.opens, needs = succession_.needs;
  bool all_join = true;
  int open = 0;
  for (const int label : labels)
    all_join &= succession_.joins(std::exchange(open, opens[label]), needs[label]);
  if ((all_join && succession_.joins(open, 0)) || sink.settle_for_verdict()) return;
  open = 0;
  for (int t = 0; const int label : labels) {
    if (!succession_.joins(open, needs[label])) [[unlikely]]
      offer_boundary(t, needs[label] != 0 ? needs[label] : open, sink);
    open = opens[label];
    ++t;
  }
  if (!succession_.joins(open, 0)) offer_boundary(list_.size, open, sink);
}

void Accepted::list(RowSink& sink) {
  if (!automaton_.is_local()) return list_rejections(sink);
  const int boundaries = list_.size > 0 && succession_.strict ? list_.size + 1 : list_.size;
  for (int t = 0; t < boundaries; ++t) {
    for (int state = 1; state < succession_.states; ++state) offer_boundary(t, state, sink);
  }
}

void Accepted::list_rejections(RowSink& sink) const {
  std::vector<std::vector<int>> ways(1);
  for (std::size_t listed = 0; !ways.empty();) {
    const std::vector<int> way = std::move(ways.back());
    ways.pop_back();
    const int state = way.empty() ? 0 : way.back();
    if (state < 0 || std::ssize(way) == list_.size) {
      if (state < 0 || !automaton_.may_end_in(state)) offer_rejection(way, sink);
      continue;
    }
    std::set<int> successors;
    for (int label = 0; label < list_.width(); ++label) successors.insert(automaton_.after(state, label));
    for (const int next : successors) ways.emplace_back(way).push_back(next);
    if ((listed += successors.size() * (way.size() + 1)) > kMostListedStates)
      throw Error{fmt::format("{}: its rows for {} {} are too many to list", name_, list_.size, list_.field)};
  }
}

/// The row of one state at the boundary before an item, which may be the end of the list.
void Accepted::offer_boundary(int item, int state, RowSink& sink) const {
  sink.offer({item, state}, [&](Rows& row) {
    for (int label = 0; label < list_.width(); ++label) {
      if (item > 0 && succession_.opens[label] == state) list_.add_term(row, item - 1, label, -1);
      if (item < list_.size && succession_.needs[label] == state) list_.add_term(row, item, label, 1);
    }
    row.close(succession_.strict ? 0 : -kInfinity, 0);
  });
}

/// `states` has the state after each of the first items.
void Accepted::offer_rejection(std::span<const int> states, RowSink& sink) const {
  sink.offer(states, [&](Rows& row) {
    for (int t = 0; t < std::ssize(states); ++t) {
      for (int label = 0; label < list_.width(); ++label) {
        if (automaton_.after(t > 0 ? states[t - 1] : 0, label) == states[t]) list_.add_term(row, t, label, 1);
      }
    }
    row.close_at_most(static_cast<double>(states.size()) - 1);
  });
}

std::string Accepted::describe(RowKey key) const {
  const auto item = [this](int t) { return fmt::format("{} {}", list_.name, list_.number(t)); };
  if (!automaton_.is_local()) {
    if (key.empty() || key.back() >= 0)
      return fmt::format("{}: the {} may not end like this", name_, list_.field);
    return fmt::format("{}: {} may not go on like this", name_, item(static_cast<int>(key.size()) - 1));
  }
  const int t = key[0];
  const std::string needing = labels_with(succession_.needs, key[1]),
                    opening = labels_with(succession_.opens, key[1]);
  if (t == 0) return fmt::format("{}: {} may not be {}", name_, item(0), needing);
  if (t == list_.size) return fmt::format("{}: the last {} may not be {}", name_, list_.name, opening);
  return fmt::format("{}: {} is {} {} {} is {}", name_, item(t), needing,
                     succession_.strict ? "exactly if" : "only if", item(t - 1), opening);
}

std::string Accepted::labels_with(const std::vector<int>& states, int state) const {
  std::string text;
  for (int label = 0; label < list_.width(); ++label) {
    if (states[label] == state) text.append(text.empty() ? "" : " or ").append(list_.labels[label]);
  }
  return text.empty() ? "a label that the schema lacks" : text;
}

std::string Accepted::class_key() const {
  return automaton_.is_local() ? "" : fmt::format("automaton {} {} {}", list_.first_group, list_.size, text_);
}

void Accepted::offer_components(Objective /*scores*/, Subproblems& components) {
  if (list_.size == 0) return;
  const int tables = tables_.is_chain_over(list_.first_group, list_.size) ? tables_.size() : 0;
  Subproblem& component = components.add("chain", list_.first_group, list_.size + tables);
  component.oracle_name = to_string(By::viterbi);
  if (!automaton_.is_local() || (has_needs_ && list_.size > kMostItemsOfSentence)) {
    stateful_oracle_.bind(list_.size);
    component.oracle = &stateful_oracle_;
  } else {
    oracle_.bind(list_.size);
    component.oracle = &oracle_;
  }
}

bool Accepted::add_to(Outline& outline) const {
  if (outline.list != nullptr) return false;
  outline.list = &list_;
  outline.automaton = &automaton_;
  outline.automaton_text = text_;
  return true;
}

}  // namespace amortix::detail
