// Labels that need another label on another item, as R-ARG0 and C-ARG0 need an ARG0:
//
//     reference      y_iR  ≤  Σ y_jX over the other items
//     continuation   y_iC  ≤  Σ y_jX over the items that end before i starts
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "model/constraint.h"
#include "model/outline.h"

namespace amortix::detail {

class Prerequisites final : public Constraint {
 public:
  enum Kind { kReference, kContinuation };

  /// For each kind and each label, the label that it needs, or −1.
  using Needs = std::array<std::vector<int>, 2>;

  /// `needs` must outlive it. With `coupling`, no component keeps the rows to itself.
  Prerequisites(const ItemList& list, const Needs& needs, bool coupling)
      : list_{list}, needs_{needs}, coupling_{coupling}, uses_(list.width()) {
    const auto names_blank = [&](const std::vector<int>& own) {
      return own[list.blank] >= 0 || std::ranges::count(own, list.blank) > 0;
    };
    if (list.blank >= 0 && std::ranges::none_of(needs, names_blank)) ignored_ = list.blank;
    for (int label = 0; label < list.width(); ++label) {
      if (std::max(needs[kReference][label], needs[kContinuation][label]) >= 0) needy_ |= label_bit(label);
    }
  }

  void separate(Labelling& labelling, RowSink& sink) override {
    const auto choices = labelling.choices(list_, ignored_);
    std::uint64_t chosen = 0;
    for (const auto [item, label] : choices) chosen |= label_bit(label);
    if ((chosen & needy_) != 0) offer_unmet(labelling.labels(), choices, sink);
  }

  /// The order of the rows breaks ties in the canonical order of a class, on which saved caches depend.
  void list(RowSink& sink) override {
    for (int label = 0; label < list_.width(); ++label) {
      for (const Kind kind : {kReference, kContinuation}) {
        for (int item = 0; needs_[kind][label] >= 0 && item < list_.size; ++item)
          offer(kind, item, label, sink);
      }
    }
  }

  [[nodiscard]] std::string describe(RowKey key) const override {
    const int kind = key[0], item = key[1], label = key[2];
    return fmt::format(
        "{}: {} on {} {} needs {} {} to be {}", kind == kReference ? "reference" : "continuation",
        list_.labels[label], list_.name, list_.number(item), kind == kReference ? "another" : "an earlier",
        list_.shape == ItemKind::Shape::span ? "span" : list_.name, list_.labels[needs_[kind][label]]);
  }

  [[nodiscard]] bool is_coupling(RowKey /*key*/) const override { return coupling_; }

  /// Blank spans may overlap, so that no order of them tells which is earlier.
  bool add_to(Outline& outline) const override {
    if (outline.list != &list_ || (list_.shape == ItemKind::Shape::span && ignored_ < 0)) return false;
    for (const Kind kind : {kReference, kContinuation}) {
      for (int label = 0; label < list_.width(); ++label) {
        if (needs_[kind][label] >= 0)
          outline.needs.push_back({label, needs_[kind][label], kind == kContinuation ? 1 : 0});
      }
    }
    return true;
  }

 private:
  struct Uses {
    int count = 0;
    int first_end = std::numeric_limits<int>::max();
    int offered = 0;
  };

  // A row is as long as the list, so all the violated ones could take the square of its length.
  static constexpr int kMostRowsOfALabel = 4;

  [[gnu::noinline]] void offer_unmet(Labels labels, std::span<const ItemLabel> choices, RowSink& sink) {
    std::ranges::fill(uses_, Uses{});
    for (const auto [item, label] : choices)
      uses_[label] = {uses_[label].count + 1, std::min(uses_[label].first_end, list_.span(item).end)};
    for (const auto [item, label] : choices) {
      if (uses_[label].offered == kMostRowsOfALabel) continue;
      const int referent = needs_[kReference][label], continued = needs_[kContinuation][label];
      const bool lacks_referent =
          referent >= 0 && uses_[referent].count == (list_.has(labels, item, referent) ? 1 : 0);
      const bool lacks_beginning = continued >= 0 && uses_[continued].first_end > list_.span(item).start;
      if (lacks_referent) offer(kReference, item, label, sink);
      if (lacks_beginning) offer(kContinuation, item, label, sink);
      uses_[label].offered += lacks_referent || lacks_beginning ? 1 : 0;
    }
  }

  void offer(Kind kind, int item, int label, RowSink& sink) const {
    sink.offer({kind, item, label}, [&](Rows& row) {
      for (int other = 0; other < list_.size; ++other) {
        if (other == item) {
          list_.add_term(row, item, label, 1);
        } else if (kind == kReference || list_.span(other).end <= list_.span(item).start) {
          list_.add_term(row, other, needs_[kind][label], -1);
        }
      }
      row.close_at_most(0);
    });
  }

  const ItemList& list_;
  const Needs& needs_;
  bool coupling_;
  int ignored_ = -1;
  std::uint64_t needy_ = 0;  // It has the `label_bit` of each label with a need.
  std::vector<Uses> uses_;   // By label.
};

}  // namespace amortix::detail
