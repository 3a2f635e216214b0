// Spans that are not blank must not share a token or, where they may be nested, must not cross. With y_iO for
// "span i is blank":
//
//     Σ (1 − y_iO) over the spans that cover a token, or over two that cross  ≤  1
#pragma once

#include <fmt/core.h>

#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "model/constraint.h"
#include "model/outline.h"
#include "oracles/spans.h"

namespace amortix::detail {

class Overlap final : public Constraint {
 public:
  struct Settings {
    std::string_view not_blank;  ///< What a span may then do, such as "have a role".
    bool nested = false;
    /// If this is set, each cluster of overlapping spans is a component. Otherwise `SpanOracle` solves all
    /// spans.
    bool by_cluster = false;
  };

  /// Each of the spans has one label, and one of the labels is blank.
  Overlap(const ItemList& spans, const Settings& settings) : list_{spans}, settings_{settings} {}

  void separate(Labelling& labelling, RowSink& sink) override {
    // Without this cap, the number of violated rows could be quadratic in the number of spans.
    constexpr std::size_t kMostCrossingsOfASpan = 4;
    const auto choices = labelling.choices(list_, list_.blank);
    // Most labellings choose spans that follow each other in the list's order, which needs no sorting to see.
    const std::span<const Span> spans = list_.items->spans;
    bool in_order = true;
    for (int end = 0; const auto [item, label] : choices)
      in_order &= std::exchange(end, spans[item].end) <= spans[item].start;
    if (in_order) return;
    chosen_.resize(choices.size());
    std::ranges::transform(choices, chosen_.begin(), &ItemLabel::item);
    if (settings_.nested) return offer_crossings(kMostCrossingsOfASpan, sink);
    list_.spans.each_overlap(chosen_, [&](int token) { offer_token(token, sink); });
  }

  void list(RowSink& sink) override {
    if (settings_.nested) {
      chosen_.resize(list_.size);
      std::iota(chosen_.begin(), chosen_.end(), 0);
      return offer_crossings(chosen_.size(), sink);
    }
    for (const int token : list_.spans.crowded_tokens()) offer_token(token, sink);
  }

  [[nodiscard]] std::string describe(RowKey key) const override {
    if (settings_.nested)
      return fmt::format("overlap: the spans of {} {} and {} cross", list_.field, key[0], key[1]);
    return fmt::format("overlap: only one span that covers token {} may {}", key[0], settings_.not_blank);
  }

  void offer_components(Objective /*scores*/, Subproblems& components) override {
    if (settings_.by_cluster) {
      for (const std::vector<int>& cluster : list_.spans.clusters()) {
        std::vector<int>& groups = components.add("cluster").groups;
        for (const int item : cluster) groups.push_back(list_.first_group + item);
      }
    } else if (list_.size > 0) {
      oracle_.bind(list_.items->spans, list_.width(), list_.blank, settings_.nested);
      Subproblem& component = components.add(list_.field, list_.first_group, list_.size);
      component.oracle = &oracle_;
      component.oracle_name = to_string(By::spans);
    }
  }

  bool add_to(Outline& outline) const override {
    outline.list = &list_;
    outline.overlap = settings_.nested ? Outline::Overlap::nested : Outline::Overlap::none;
    return true;
  }

 private:
  void offer_token(int token, RowSink& sink) const {
    sink.offer({token}, [&](Rows& row) {
      double limit = 1;
      list_.spans.each_covering(token, [&](int item) {
        list_.add_term(row, item, list_.blank, -1);
        limit -= 1;
      });
      row.close_at_most(limit);
    });
  }

  void offer_crossings(std::size_t most, RowSink& sink) {
    list_.spans.each_crossing(chosen_, most, [&](int first, int second) {
      sink.offer({first, second}, [&](Rows& row) {
        for (const int item : {first, second}) list_.add_term(row, item, list_.blank, -1);
        row.close_at_most(-1);
      });
    });
  }

  const ItemList& list_;
  Settings settings_;
  SpanOracle oracle_;
  std::vector<int> chosen_;
};

}  // namespace amortix::detail
