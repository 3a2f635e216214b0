#include "search/propagation.h"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <limits>
#include <numeric>

namespace amortix::detail {
namespace {

constexpr std::int64_t kWorkPerLiteral = 4;
constexpr std::int64_t kWorkPerSide = 3;

}  // namespace

Propagation::Propagation(const Layout& layout, const Rows& rows)
    : layout_{layout}, members_(layout.variables()), struck_(layout.variables()) {
  std::iota(members_.begin(), members_.end(), 0);
  places_ = members_;
  for (int g = 0; g < layout.groups(); ++g) {
    groups_.insert(groups_.end(), layout.size(g), g);
    counts_.push_back(layout.size(g));
    if (layout.size(g) == 1) trail_.push_back(chosen(layout.variable(g, 0)));
  }
  for (int r = 0; r < rows.size(); ++r) {
    if (rows[r].upper < kInfinity) add_side(rows[r], 1, rows[r].upper);
    if (rows[r].lower > -kInfinity) add_side(rows[r], -1, -rows[r].lower);
  }
  sides_of_ = literals_.transposed(2 * layout.variables());
  for (Side& side : sides_) enforce(side);
}

/// Adds  `sign` × row ≤ `limit`.
void Propagation::add_side(const Row& row, double sign, double limit) {
  double magnitude = std::abs(limit);
  row.each_group([&](int group, std::span<const Term> terms) {
    const int size = layout_.size(group), first = layout_.variable(group, 0);
    double least = std::ssize(terms) < size ? 0 : kInfinity;
    int negatives = 0;
    for (const Term& term : terms) {
      least = std::min(least, sign * term.coefficient);
      negatives += sign * term.coefficient < 0 ? 1 : 0;
      magnitude += std::abs(term.coefficient);
    }
    // Measuring a group from its least coefficient says the most, but gives each of its labels a literal.
    constexpr int kMostLabelsPerTerm = 4;
    if (least == 0 || (negatives == 1 && size > 2) || size > kMostLabelsPerTerm * std::ssize(terms)) {
      for (const Term& term : terms) {
        const double weight = sign * term.coefficient;
        literals_.add(
            {weight > 0 ? chosen(first + term.label) : struck(first + term.label), std::abs(weight)});
        limit -= std::min(weight, 0.0);
      }
      return;
    }
    limit -= least;
    auto term = terms.begin();
    for (int label = 0; label < size; ++label) {
      const double weight =
          (term != terms.end() && term->label == label ? sign * term++->coefficient : 0) - least;
      if (weight > 0) literals_.add({chosen(first + label), weight});
    }
  });
  std::ranges::sort(literals_.close(), {}, [](const Weighted& own) {
    return std::pair{-own.weight, own.index};
  });
  const double rounding =
      4 * std::numeric_limits<double>::epsilon() * magnitude * static_cast<double>(row.terms.size());
  sides_.push_back({limit + rounding, 0, static_cast<int>(sides_.size())});
}

void Propagation::strike(int variable) {
  if (struck_[variable] != 0) return;
  const int group = groups_[variable], first = layout_.variable(group, 0);
  if (counts_[group] == 1) {
    failed_ = true;
    return;
  }
  const int last = first + --counts_[group], moved = members_[last];
  std::swap(members_[places_[variable]], members_[last]);
  std::swap(places_[variable], places_[moved]);
  struck_[variable] = 1;
  trail_.push_back(struck(variable));
  if (last == first + 1) trail_.push_back(chosen(members_[first]));
}

void Propagation::choose(int variable) {
  failed_ |= struck_[variable] != 0;
  const std::span<const int> own = allowed(groups_[variable]);
  for (auto i = own.size(); i-- > 0 && !failed_;) {
    if (own[i] != variable) strike(own[i]);
  }
}

bool Propagation::propagate() {
  for (; propagated_ < trail_.size() && !failed_; ++propagated_) {
    const auto sides = sides_of_[trail_[propagated_]];
    work_ += kWorkPerLiteral + kWorkPerSide * std::ssize(sides);
    for (const auto [index, weight] : sides) {
      Side& side = sides_[index];
      changed_sides_.push_back(side);
      side.slack -= weight;
      enforce(side);
    }
  }
  return !failed_;
}

/// Makes each literal false that weighs more than the slack. One that is true already has been counted, or
/// will make the slack negative when its turn comes.
inline void Propagation::enforce(Side& side) {
  failed_ |= side.slack < 0;
  const auto literals = literals_[side.index];
  for (; !failed_ && side.next < std::ssize(literals) && literals[side.next].weight > side.slack;
       ++side.next) {
    const int literal = literals[side.next].index, variable = literal / 2;
    ++work_;
    if (struck_[variable] != 0 || counts_[groups_[variable]] == 1) continue;
    if (literal == chosen(variable)) {
      strike(variable);
    } else {
      choose(variable);
    }
  }
}

void Propagation::undo(const Mark& mark) {
  assert(mark.literals <= trail_.size() && mark.sides <= changed_sides_.size());
  for (; trail_.size() > mark.literals; trail_.pop_back()) {
    const int variable = trail_.back() / 2;
    if (trail_.back() == chosen(variable)) continue;
    struck_[variable] = 0;
    ++counts_[groups_[variable]];
  }
  for (; changed_sides_.size() > mark.sides; changed_sides_.pop_back())
    sides_[changed_sides_.back().index] = changed_sides_.back();
  propagated_ = trail_.size();
  failed_ = false;
}

std::size_t Propagation::bytes() const {
  return literals_.bytes() + sides_of_.bytes() +
         sizeof(Side) * (sides_.capacity() + changed_sides_.capacity()) +
         sizeof(int) * (3 * members_.size() + counts_.size() + trail_.capacity()) + struck_.size();
}

Status dive(const Layout& layout, const Rows& rows, Objective scores, std::span<int> labels) {
  Propagation domains{layout, rows};
  for (int j = 0; j < layout.variables(); ++j) {
    if (scores[j] == kForbidden) domains.strike(j);
  }
  if (!domains.propagate()) return Status::infeasible;
  for (int g = 0; g < layout.groups(); ++g) {
    const int best = std::ranges::max(domains.allowed(g), {}, [&](int j) {
      return std::pair{scores[j], -j};
    });
    labels[g] = best - layout.variable(g, 0);
    domains.choose(best);
    if (!domains.propagate()) return Status::unknown;
  }
  return rows.hold(labels) ? Status::bounded : Status::unknown;
}

}  // namespace amortix::detail
