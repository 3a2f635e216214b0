#include "circuit/frontier.h"

#include <algorithm>
#include <bit>

namespace amortix::detail {
namespace {

constexpr int kBitsOfWord = 64;
// A structure is too wide if a layer has more nodes, or if all layers are on course for more arcs.
constexpr int kMostNodesOfLayer = 5000;
constexpr double kMostArcsOfFrontier = 30e6, kArcsBeforeForecast = 300'000;
constexpr std::size_t kMostWordsOfState = 256;

/// The factor that turns a row with one limit into  … ≤ limit.
double sign_of(const Row& row) { return row.upper < kInfinity ? 1 : -1; }

}  // namespace

bool has_exact_sums(const Row& row) {
  constexpr double kLargestCoefficientOfFrontier = 1e8;
  return std::ranges::all_of(row.terms, [](const Term& term) {
    return std::abs(term.coefficient) <= kLargestCoefficientOfFrontier &&
           term.coefficient == static_cast<int>(term.coefficient);
  });
}

bool has_exact_sums(const Rows& rows) {
  for (int r = 0; r < rows.size(); ++r) {
    if (!has_exact_sums(rows[r])) return false;
  }
  return true;
}

int Frontier::Slots::take() {
  if (free.empty()) return count++;
  const int slot = free.back();
  free.pop_back();
  return slot;
}

Frontier::Frontier(const Layout& layout, const Rows& rows, std::span<const int> order)
    : layout_{layout}, rows_{rows}, order_(order.begin(), order.end()), open_(rows.size()) {
  touches_.assign(layout.groups(), [&](const auto& put) {
    for (int r = 0; r < rows.size(); ++r)
      rows[r].each_group([&](int group, auto terms) { put(group, {r, terms}); });
  });
  for (int r = 0; r < rows.size(); ++r) read_row(r);
  states_.close();
}

/// A row is a clause if it fails exactly where every group presses against its limit as hard as it can.
void Frontier::read_row(int row) {
  const Row own = rows_[row];
  OpenRow& open = open_[row];
  const double sign = sign_of(own);
  double least_relief = kInfinity;
  own.each_group([&](int group, std::span<const Term> terms) {
    const Reach reach{layout_, terms};
    open.rest += reach;
    ++open.groups_left;
    const auto relieve = [&](double coefficient) {
      const double relief = sign > 0 ? reach.most - coefficient : coefficient - reach.least;
      if (relief > 0) least_relief = std::min(least_relief, relief);
    };
    if (std::ssize(terms) < layout_.size(group)) relieve(0);
    for (const Term& term : terms) relieve(term.coefficient);
  });
  const double miss =
      sign > 0 ? open.rest.most - std::floor(own.upper) : std::ceil(own.lower) - open.rest.least;
  open.is_clause = (own.lower == -kInfinity || own.upper == kInfinity) && miss > 0 && miss <= least_relief;
  if (own.terms.empty() && !own.holds({})) diagram_.root = kDead;
}

Frontier::State Frontier::advance(Budget& budget) {
  while (diagram_.layers.size() < order_.size() && diagram_.root != kDead) {
    if (budget.is_spent()) return State::unfinished;
    const int group = order_[diagram_.layers.size()], labels = layout_.size(group);
    const std::size_t words_before = words_;
    write_layer_rules(group);
    const std::size_t size = words_ + sums_.count;

    Diagram::Layer& layer = diagram_.layers.emplace_back(Diagram::Layer{group, labels, {}});
    layer.arcs.assign(static_cast<std::size_t>(states_.size()) * labels, kDead);
    next_states_.clear_for_as_many();
    std::vector<Word> widened(size);
    for (int node = 0; node < states_.size(); ++node) {
      std::span<const Word> state = states_[node];
      if (state.size() < size) {
        std::ranges::copy(state.first(words_before), widened.begin());
        std::ranges::copy(state.subspan(words_before), widened.begin() + static_cast<std::ptrdiff_t>(words_));
        state = widened;
      }
      // Most labels break one of the few clauses that are open, which the first word with any soon shows.
      std::size_t w = 0;
      while (w + 1 < words_ && state[w] == 0) ++w;
      const Word open = words_ > 0 ? state[w] : 0;
      for (const int label : allowed_) {
        if ((open == 0 || (open & masks_[label * words_ + w].broken) == 0) && step(state, label))
          layer.arcs[node * labels + label] = 1 + next_states_.add(state_).number;
      }
    }
    std::swap(states_, next_states_);

    arcs_ += layer.arcs.size();
    budget.add(layer.arcs.size() * (20 + 3 * size + 8 * additions_.size()) +
               (20 + 3 * labels) * touches_[group].size());
    const auto arcs = static_cast<double>(arcs_);
    const double forecast =
        arcs * static_cast<double>(order_.size()) / static_cast<double>(diagram_.layers.size());
    if (states_.size() > kMostNodesOfLayer || size > kMostWordsOfState ||
        (arcs > kArcsBeforeForecast && forecast > kMostArcsOfFrontier))
      return State::too_wide;
    if (states_.size() == 0) diagram_.root = kDead;
  }
  return State::finished;
}

void Frontier::write_layer_rules(int group) {
  const int labels = layout_.size(group);
  std::vector<bool> opens;
  for (const Touch& touch : touches_[group]) {
    OpenRow& open = open_[touch.row];
    opens.push_back(open.slot < 0);
    if (open.slot < 0) open.slot = (open.is_clause ? bits_ : sums_).take();
  }
  words_ = (bits_.count + kBitsOfWord - 1) / kBitsOfWord;
  state_.resize(words_ + sums_.count);
  masks_.assign((labels + 1) * words_, {});
  additions_.clear();

  for (std::size_t i = 0; const Touch& touch : touches_[group]) {
    OpenRow& open = open_[touch.row];
    const bool closes = --open.groups_left == 0, is_first = opens[i++];
    if (closes) (open.is_clause ? bits_ : sums_).free.push_back(open.slot);
    if (open.is_clause) {
      write_clause_rule(touch, is_first, labels);
      continue;
    }
    open.rest -= Reach{layout_, touch.terms};
    additions_.push_back({touch.row, static_cast<int>(words_) + open.slot, closes, touch.terms});
  }
  // Each label's masks have so far said where they differ from the usual ones, which come last.
  allowed_.clear();
  for (int label = 0; label < labels; ++label) {
    Word banned = 0;
    for (std::size_t w = 0; w < words_; ++w) {
      Masks& own = masks_[label * words_ + w];
      const Masks& usual = masks_[labels * words_ + w];
      own = {own.broken ^ usual.broken, own.cleared ^ usual.cleared, own.set ^ usual.set,
             own.banned ^ usual.banned};
      banned |= own.banned;
    }
    if (banned == 0) allowed_.push_back(label);
  }
}

/// A label that the clause has no term for gets the usual rule, so that a wide group costs only its terms.
void Frontier::write_clause_rule(const Touch& touch, bool opens, int labels) {
  const OpenRow& open = open_[touch.row];
  const Reach reach{layout_, touch.terms};
  const double hardest = sign_of(rows_[touch.row]) > 0 ? reach.most : reach.least;
  const Word bit = Word{1} << static_cast<unsigned>(open.slot % kBitsOfWord);
  const auto flip = [&](int label, double coefficient) {
    Masks& masks = masks_[label * words_ + open.slot / kBitsOfWord];
    if (coefficient != hardest) {
      masks.cleared ^= bit;
    } else if (open.groups_left > 0) {
      masks.set ^= opens ? bit : 0;
    } else {
      (opens ? masks.banned : masks.broken) ^= bit;
    }
  };
  flip(labels, 0);
  for (const Term& term : touch.terms) {
    flip(term.label, 0);
    flip(term.label, term.coefficient);
  }
}

/// Writes the state after this label, and returns false if there is none. A closed row leaves its slot at 0.
bool Frontier::step(std::span<const Word> state, int label) {
  for (std::size_t w = 0; w < words_; ++w) {
    const auto [broken, cleared, set, banned] = masks_[label * words_ + w];
    if ((state[w] & broken) != 0) return false;
    state_[w] = (state[w] & ~cleared) | set;
  }
  std::ranges::copy(state.subspan(words_), state_.begin() + static_cast<std::ptrdiff_t>(words_));
  for (const auto& [row, slot, closes, terms] : additions_) {
    const std::optional<double> sum = sum_to_remember(
        rows_[row], std::bit_cast<double>(state[slot]) + coefficient_of(terms, label), open_[row].rest);
    if (!sum) return false;
    state_[slot] = closes ? 0 : std::bit_cast<Word>(*sum + 0.0);
  }
  return true;
}

}  // namespace amortix::detail
