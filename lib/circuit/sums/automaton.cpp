#include "circuit/sums/automaton.h"

#include <algorithm>

#include "base/interner.h"

namespace amortix::detail::sum {
namespace {

constexpr std::size_t kMostTransitions = 2'000'000;

// A need remembers whether its needed label has come, and whether one is still owed.
constexpr int kHad = 1, kOwed = 2;

/// A state has a number for each count, and then one for each need. Returns false if the label breaks one.
bool advance(const Outline& outline, int label, std::vector<int>& state) {
  auto own = state.begin();
  for (const auto [counted, least, most] : outline.counts) {
    int& count = *own++;
    if (label != counted) continue;
    if (count == most) return false;
    count = std::min(count + 1, std::max(least, most));
  }
  for (const auto [needy, needed, earlier] : outline.needs) {
    int& memory = *own++;
    const bool lacks = label == needy && (memory & kHad) == 0;
    if (lacks && earlier == 1) return false;
    memory = (label == needed ? kHad : memory) | (lacks ? kOwed : 0);
  }
  return true;
}

bool may_end(const Outline& outline, std::span<const int> state) {
  const auto is_enough = [](const Outline::Count& count, int uses) { return uses >= count.least; };
  return std::ranges::equal(outline.counts, state.first(outline.counts.size()), is_enough) &&
         std::ranges::none_of(state.last(outline.needs.size()),
                              [](int memory) { return (memory & kOwed) != 0; });
}

}  // namespace

/// The states are numbered breadth first.
std::optional<Automaton> Automaton::of(const Outline& outline) {
  Automaton result{outline.list->width()};
  Interner<int> states;
  std::vector<int> state(outline.counts.size() + outline.needs.size());
  states.add(state);
  for (int number = 0; number < states.size(); ++number) {
    if (result.reached.empty() || number == result.reached.back()) result.reached.push_back(states.size());
    if (static_cast<std::size_t>(states.size()) * result.width > kMostTransitions) return std::nullopt;
    result.accepts.push_back(may_end(outline, states[number]));
    for (int label = 0; label < result.width; ++label) {
      std::ranges::copy(states[number], state.begin());
      result.next.push_back(advance(outline, label, state) ? states.add(state).number : -1);
    }
  }
  return result;
}

}  // namespace amortix::detail::sum
