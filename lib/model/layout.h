// Inside the library every variable belongs to exactly one one-of group, so a solution is a label
// for each group, and a variable is fixed at 0 by giving it the score `kForbidden`.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "amortix/scores.h"
#include "base/limits.h"

namespace amortix::detail {

/// A labelling's *loss* is how far its score trails the unconstrained argmax. `optimal` allows it
/// to miss the optimum by this share of its loss, which no constant and no unused mask affects.
inline constexpr double kTolerance = 1e-9;

/// A label that trails by less is no mask, and costs the other scores under 1e-7.
inline constexpr double kSmallestMask = 100;

/// Scores beyond this are scaled by a power of two for the search, so that no sum or difference overflows.
inline constexpr double kLargestScore = 1e200, kDownscale = 0x1p-400;

/// One label for each group.
using Labels = std::span<const int>;

/// A word of these bits stands for a set of labels, and for all that lie a multiple of 64 from one of them.
[[nodiscard]] constexpr std::uint64_t label_bit(unsigned label) { return std::uint64_t{1} << (label % 64); }

/// One score for each variable: finite, or `kForbidden`. It may end early, and the remaining groups then
/// share the scores of its last group, as tables may (model/tables.h). `Layout::of` reads both
/// forms.
using Objective = std::span<const double>;

/// The first `size` items of a buffer that only ever grows, which spares most problems a call and a fill.
template <class Item>
[[nodiscard]] std::span<Item> room_for(std::size_t size, std::vector<Item>& buffer) {
  if (buffer.size() < size) [[unlikely]]
    buffer.resize(size);
  return {buffer.data(), size};
}

/// The variable "this group has this label".
struct Place {
  int group;
  int label;
};

/// Where each group's variables lie in a flat array.
class Layout {
 public:
  /// Consecutive groups of one size.
  struct Run {
    int groups;
    int size;
    bool operator==(const Run&) const = default;
  };

  /// A copy without the spare room that earlier problems have left in this one.
  [[nodiscard]] Layout compact() const {
    Layout copy;
    for (const auto [groups, size] : runs_) copy.add(groups, size);
    return copy;
  }

  void clear() {
    groups_ = 0;
    runs_.clear();
  }

  /// Appends `count` groups of `size` labels.
  void add(int count, int size) {
    if (count == 0) return;
    if (runs_.empty() || runs_.back().size != size) runs_.push_back({0, size});
    runs_.back().groups += count;
    if (std::ssize(starts_) <= groups_ + count) starts_.resize(groups_ + count + 1);
    // A problem's first groups mostly have the same size as in the last problem, so their starts are already
    // here.
    if (groups_ > 0 || size != written_.size || count > written_.groups) {
      int* next = &starts_[groups_];
      for (int i = 1, start = *next; i <= count; ++i) next[i] = start += size;
      written_ = groups_ == 0 ? Run{count, size} : Run{std::min(written_.groups, groups_), written_.size};
    }
    groups_ += count;
  }

  [[nodiscard]] std::span<const Run> runs() const { return runs_; }
  [[nodiscard]] int groups() const { return groups_; }
  [[nodiscard]] int variables() const { return starts_[groups_]; }
  [[nodiscard]] int size(int group) const { return starts_[group + 1] - starts_[group]; }
  [[nodiscard]] int variable(int group, int label) const { return starts_[group] + label; }
  [[nodiscard]] std::span<const int> starts() const { return std::span{starts_}.first(groups_ + 1); }
  [[nodiscard]] Place place_of(int variable) const {
    const auto next = std::upper_bound(starts_.begin(), starts_.begin() + groups_, variable);
    return {static_cast<int>(next - starts_.begin()) - 1, variable - next[-1]};
  }

  /// The part of a flat array that belongs to `group`.
  template <class Array>
  [[nodiscard]] auto of(Array& values, int group) const {
    const std::span all{values};
    return all.subspan(std::min<std::size_t>(starts_[group], all.size() - size(group)), size(group));
  }

  /// One score of an objective. Only groups of the last run can share theirs.
  [[nodiscard]] double score(Objective scores, int group, int label) const {
    return scores[std::min<std::size_t>(starts_[group], scores.size() - runs_.back().size) + label];
  }

  /// The objective of some groups, which ends early where this one does. It lies in `scores` if it can, and
  /// otherwise in `room`.
  [[nodiscard]] Objective gather(Objective scores, std::span<const int> groups,
                                 std::vector<double>& room) const {
    const Objective first = of(scores, groups[0]), last = of(scores, groups.back());
    if (groups.back() - groups[0] + 1 == std::ssize(groups) && std::ranges::is_sorted(groups))
      return {first.begin(), last.end()};
    while (groups.size() > 1 && of(scores, groups[groups.size() - 2]).data() == last.data())
      groups = groups.first(groups.size() - 1);
    room.clear();
    for (const int g : groups) room.insert(room.end(), of(scores, g).begin(), of(scores, g).end());
    return room;
  }

  /// Writes an objective that may end early with a score for every variable.
  void expand(Objective scores, std::vector<double>& all) const {
    all.resize(variables());
    for (int g = 0; g < groups_; ++g) std::ranges::copy(of(scores, g), of(all, g).begin());
  }

  bool operator==(const Layout& other) const { return runs_ == other.runs_; }

 private:
  std::vector<Run> runs_;
  std::vector<int> starts_{0};  // It never shrinks.
  Run written_{0, 0};           // `starts_` begins with the starts of this run.
  int groups_ = 0;
};

}  // namespace amortix::detail
