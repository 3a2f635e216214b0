// A problem as its user gave it, before it is checked against a task.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "amortix/model.h"
#include "amortix/own_rows.h"
#include "model/score_table.h"

namespace amortix::detail {

/// The tokens [start, end).
struct Span {
  int start;
  int end;
};

/// Two items of a problem's first list.
struct Pair {
  int head;
  int tail;
};

/// The entities, pairs, candidates or tokens of one problem.
struct Items {
  /// These add items from two numbers for each, and scores that follow each other. They return the last
  /// one's index. `field` is what errors call the list.
  int add_spans(std::string_view field, std::span<const int> numbers, Scores given);
  int add_pairs(std::string_view field, std::span<const int> numbers, Scores given);

  ScoreTable scores;
  std::vector<Span> spans;
  std::vector<Pair> pairs;
};

struct ProblemData {
  struct OwnRow {
    std::vector<OwnRows::Term> terms;
    Limits limits;
    std::string name;
  };

  void clear();

  /// In a batch, these ask the processor to fetch a later problem: first this object, and then what it points
  /// to. GCC would drop a call that it does not inline, as one without effect.
  [[gnu::always_inline]] void prefetch_self(std::size_t list_count) const {
    constexpr std::size_t kLine = 64;
    for (std::size_t i = 0; i < offsetof(ProblemData, lists) + list_count * sizeof(Items) + kLine - 1;
         i += kLine)
      __builtin_prefetch(reinterpret_cast<const char*>(this) + i);
  }
  [[gnu::always_inline]] void prefetch_items(std::size_t list_count) const {
    for (const Items& items : std::span{lists}.first(list_count)) {
      items.scores.prefetch();
      __builtin_prefetch(items.pairs.empty() ? static_cast<const void*>(items.spans.data())
                                             : items.pairs.data());
    }
  }

  std::vector<OwnRow> rows;
  std::array<Items, 2> lists;

  // A model's objective: all of its coefficients, or else the model's own, and then single changes.
  std::optional<std::vector<double>> coefficients;
  std::vector<amortix::Term> changes;
};

}  // namespace amortix::detail
