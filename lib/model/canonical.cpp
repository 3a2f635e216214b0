#include "model/canonical.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <numeric>
#include <utility>

namespace amortix::detail {
namespace {

using Colour = std::uint64_t;

// Symmetric structures need a refinement for each tie. Past this work, ties keep their given order.
constexpr std::int64_t kLeastWork = 2'000'000;
constexpr std::int64_t kMostRounds = 64;

constexpr std::int64_t kWorkWorthALook = 10'000;

/// Fixed for good, unlike a library's hash, since it orders what saved caches hold.
Colour mix(Colour a, Colour b) {
  Colour x = (a ^ std::rotl(b, 29)) * 0x9E3779B97F4A7C15 + b + 1;
  x = (x ^ x >> 32U) * 0xD6E8FEB86659FD93;
  return x ^ x >> 29U;
}

Colour bits(double number) { return std::bit_cast<Colour>(number + 0.0); }

/// Colours groups, rows and variables by what they touch, until no two groups or rows look alike.
class Colouring {
 public:
  Colouring(const Structure& structure, const Deadline& deadline)
      : deadline_{deadline},
        layout_{structure.layout},
        rows_{structure.rows},
        nodes_(layout_.groups() + rows_.size()),
        variables_(layout_.variables()),
        in_row_(layout_.groups()),
        firsts_(std::bit_ceil(4 * nodes_.size())),
        round_work_{layout_.variables() + std::ssize(nodes_) + static_cast<std::int64_t>(rows_.nonzeros())},
        work_left_{kLeastWork + kMostRounds * round_work_} {
    for (int g = 0; g < layout_.groups(); ++g) nodes_[g] = mix(0, layout_.size(g));
    for (int r = 0; r < rows_.size(); ++r) {
      nodes_[layout_.groups() + r] = mix(bits(rows_[r].lower), bits(rows_[r].upper));
      for (const Term& term : rows_[r].terms) in_row_[term.group] = true;
    }
    for (Colour step = 1; refine() && work_left_ > 0; ++step) nodes_[tied_] = mix(nodes_[tied_], step);
  }

  [[nodiscard]] Colour group(int g) const { return nodes_[g]; }
  [[nodiscard]] Colour row(int r) const { return nodes_[layout_.groups() + r]; }

  /// 0 for a variable in no row, so that the "off" label of a binary stays first.
  [[nodiscard]] Colour variable(int j) const { return variables_[j]; }

 private:
  /// Refines until the number of colours stays. Returns whether `tied_` still has a twin.
  bool refine() {
    for (int before = 0, count = count_colours(); count > before && work_left_ > 0;) {
      spread();
      before = std::exchange(count, count_colours());
    }
    return tied_ >= 0;
  }

  /// One round: variables take in their rows, groups their variables, and rows both.
  void spread() {
    work_left_ = round_work_ > kWorkWorthALook && deadline_.passed() ? 0 : work_left_ - round_work_;
    std::ranges::fill(variables_, 0);
    for (int r = 0; r < rows_.size(); ++r) {
      for (const Term& term : rows_[r].terms)
        variables_[layout_.variable(term.group, term.label)] += mix(row(r), bits(term.coefficient));
    }
    for (int g = 0; g < layout_.groups(); ++g) {
      Colour sum = 0;
      for (const Colour colour : layout_.of(variables_, g)) sum += mix(colour, 0);
      nodes_[g] = mix(nodes_[g], sum);
    }
    for (int r = 0; r < rows_.size(); ++r) {
      Colour sum = 0;
      for (const Term& term : rows_[r].terms) {
        sum += mix(mix(group(term.group), variable(layout_.variable(term.group, term.label))),
                   bits(term.coefficient));
      }
      nodes_[layout_.groups() + r] = mix(row(r), sum);
    }
  }

  /// Also finds the first node of the least colour that several share. Groups in no row are
  /// interchangeable, and are left out.
  int count_colours() {
    std::ranges::fill(firsts_, -1);
    int count = 0;
    tied_ = -1;
    for (int node = 0; node < std::ssize(nodes_); ++node) {
      if (node < layout_.groups() && !in_row_[node]) continue;
      const Colour colour = nodes_[node];
      std::size_t at = colour & (firsts_.size() - 1);
      while (firsts_[at] >= 0 && nodes_[firsts_[at]] != colour) at = (at + 1) & (firsts_.size() - 1);
      if (firsts_[at] < 0) {
        firsts_[at] = node;
        ++count;
      } else if (tied_ < 0 || colour < nodes_[tied_]) {
        tied_ = firsts_[at];
      }
    }
    return count;
  }

  const Deadline& deadline_;
  const Layout& layout_;
  const Rows& rows_;
  std::vector<Colour> nodes_;  // The groups come first, and then the rows.
  std::vector<Colour> variables_;
  std::vector<bool> in_row_;
  std::vector<int> firsts_;  // It is a hash table of the first node of each colour.
  int tied_ = -1;
  std::int64_t round_work_;
  std::int64_t work_left_;
};

template <class Key>
std::vector<int> order_by(int count, const Key& key) {
  std::vector<int> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](int i) { return std::pair{key(i), i}; });
  return order;
}

}  // namespace

Canonical as_given(const Structure& structure) {
  Renaming same{std::vector<int>(structure.layout.groups()), std::vector<int>(structure.layout.variables())};
  std::iota(same.groups.begin(), same.groups.end(), 0);
  std::iota(same.variables.begin(), same.variables.end(), 0);
  return {structure, std::move(same)};
}

Canonical canonical(const Structure& structure, const Deadline& deadline) {
  const Layout& layout = structure.layout;
  if (!structure.class_key.empty()) return as_given(structure);
  const Colouring colours{structure, deadline};
  Canonical result;
  if (deadline.passed()) return result;
  result.renaming.groups = order_by(layout.groups(), [&](int g) { return colours.group(g); });

  std::vector<Term> places(layout.variables());
  for (const int g : result.renaming.groups) {
    Term place{result.structure.layout.groups(), 0, 0};
    result.structure.layout.add(1, layout.size(g));
    for (const int label :
         order_by(layout.size(g), [&](int l) { return colours.variable(layout.variable(g, l)); })) {
      result.renaming.variables.push_back(layout.variable(g, label));
      places[layout.variable(g, label)] = place;
      ++place.label;
    }
  }
  for (const int r : order_by(structure.rows.size(), [&](int row) { return colours.row(row); })) {
    const Row row = structure.rows[r];
    for (const Term& term : row.terms) {
      const Term& place = places[layout.variable(term.group, term.label)];
      result.structure.rows.add(place.group, place.label, term.coefficient);
    }
    result.structure.rows.close(row.lower, row.upper);
  }
  return result;
}

}  // namespace amortix::detail
