#include "oracle/renamed.h"

#include <algorithm>
#include <utility>

namespace amortix::detail {

RenamedOracle::RenamedOracle(Oracle& oracle, const Layout& inner, const Layout& outer, Renaming renaming)
    : oracle_{oracle},
      inner_{inner},
      outer_{outer},
      renaming_{std::move(renaming)},
      scores_(inner.variables()),
      labels_(inner.groups()) {}

Outcome RenamedOracle::maximise(const Query& query, std::span<int> labels) {
  Objective scores = query.scores;
  std::vector<double> expanded;
  if (scores.size() < scores_.size()) {
    outer_.expand(scores, expanded);
    scores = expanded;
  }
  for (std::size_t j = 0; j < scores_.size(); ++j) scores_[j] = scores[renaming_.variables[j]];
  const std::vector<int> incumbent = inward(query.incumbent), excluded = inward(query.excluded);
  const Outcome outcome = oracle_.maximise({.scores = scores_,
                                            .incumbent = incumbent,
                                            .deadline = query.deadline,
                                            .excluded = excluded,
                                            .epsilon = query.epsilon,
                                            .pool = query.pool},
                                           labels_);
  for (int g = 0; outcome.feasible() && g < inner_.groups(); ++g) {
    const int group = renaming_.groups[g];
    labels[group] = renaming_.variables[inner_.variable(g, labels_[g])] - outer_.variable(group, 0);
  }
  return outcome;
}

std::vector<int> RenamedOracle::inward(Labels labels) const {
  std::vector<int> renamed(labels.size());
  for (int g = 0; g < std::ssize(labels); ++g) {
    const int group = renaming_.groups[g];
    const auto variables = inner_.of(renaming_.variables, g);
    renamed[g] = static_cast<int>(std::ranges::find(variables, outer_.variable(group, labels[group])) -
                                  variables.begin());
  }
  return renamed;
}

std::size_t RenamedOracle::bytes() const {
  return (renaming_.groups.capacity() + renaming_.variables.capacity() + labels_.size()) * sizeof(int) +
         scores_.size() * sizeof(double);
}

}  // namespace amortix::detail
