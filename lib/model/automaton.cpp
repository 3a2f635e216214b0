#include "model/automaton.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <iterator>
#include <utility>

namespace amortix::detail {

Succession::Succession(std::vector<int> needed, std::vector<int> opened, int state_count, bool is_strict)
    : needs{std::move(needed)},
      opens{std::move(opened)},
      states{state_count},
      strict{is_strict},
      openers(states) {
  for (int label = 0; label < labels(); ++label) all.push_back({label, needs[label]});
  std::stable_partition(all.begin(), all.end(), [](Label own) { return own.needs == 0; });
  for (const Label own : all) openers[opens[own.label]].push_back(own);
}

Automaton::Automaton(int labels, std::vector<Arc> arcs, std::vector<bool> accepts, bool falls_back)
    : accepts_{std::move(accepts)}, falls_back_{falls_back}, succession_{labels} {
  std::ranges::sort(arcs, std::greater{}, &Arc::from);
  arcs_.assign(labels, [&](const auto& put) {
    for (const Arc& arc : arcs) put(arc.label, arc);
  });

  is_local_ =
      accepts_[0] && std::count(accepts_.begin(), accepts_.end(), true) == (falls_back ? states() : 1);
  const auto is_chunk_arc = [&](const Arc& arc) {
    return arc.from == 0 || arc.from == arc.to || (arc.to == 0 && !falls_back);
  };
  std::vector<int> needs, opens;
  for (int label = 0;
       label < labels && (is_local_ &= arcs_[label].size() == 1 && is_chunk_arc(arcs_[label][0])); ++label) {
    needs.push_back(arcs_[label][0].from);
    opens.push_back(arcs_[label][0].to);
  }
  if (is_local_) succession_ = {std::move(needs), std::move(opens), states(), !falls_back};
}

int Automaton::after(int state, int label) const {
  const std::span<const Arc> own = arcs_[label];
  const auto arc = std::ranges::lower_bound(own, state, {}, &Arc::from);
  if (arc != own.end() && arc->from == state) return arc->to;
  return falls_back_ && !own.empty() && own[0].from == 0 ? own[0].to : -1;
}

bool Automaton::accepts(std::span<const int> labels) const {
  int state = 0;
  for (auto label = labels.begin(); label != labels.end() && state >= 0; ++label)
    state = after(state, *label);
  return state >= 0 && may_end_in(state);
}

std::string Automaton::text() const {
  std::string text = falls_back_ ? "falls back" : "strict";
  for (const bool accepts : accepts_) text += accepts ? '+' : '-';
  for (int label = 0; label < labels(); ++label) {
    text += ';';
    for (const Arc& arc : arcs_[label]) fmt::format_to(std::back_inserter(text), " {}>{}", arc.from, arc.to);
  }
  return text;
}

}  // namespace amortix::detail
