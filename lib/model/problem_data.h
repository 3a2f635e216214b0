// A problem as its user gave it, before it is checked against a task.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "amortix/model.h"
#include "amortix/own_facts.h"
#include "model/score_table.h"
#include "model/value.h"

namespace amortix::detail {

/// The tokens [start, end).
struct Span {
  int start;
  int end;
};

/// Two items of a problem's first list.
struct Pair {
  /// Pairs are in order if their keys ascend.
  [[nodiscard]] std::int64_t key() const { return std::int64_t{head} << 32U | static_cast<unsigned>(tail); }

  int head;
  int tail;
};

/// The entities, pairs, candidates or tokens of one problem.
struct Items {
  /// These add items from two numbers for each, and scores that follow each other. They return the last
  /// one's index. `field` is what errors call the list.
  int add_spans(std::string_view field, std::span<const int> numbers, Scores given);
  int add_pairs(std::string_view field, std::span<const int> numbers, Scores given);
  int add_piece() { return pieces.emplace_back(scores.skip()); }

  ScoreTable scores;
  std::vector<Span> spans;
  std::vector<Pair> pairs;
  std::vector<int> pieces;  ///< These skipped tokens continue a word.

  // These are noted as the pairs are added, so that solving need not read them all.
  unsigned largest_index = 0;  ///< It is the largest head or tail, where a negative one wraps around.
  bool has_pairs_in_order = true;
};

/// The listed tuples of one predicate in a rules problem.
struct Tuples : Items {
  /// Where the tuples of a table came from.
  struct Origin {
    std::string file;
    std::vector<std::int64_t> lines;
  };

  [[nodiscard]] int size() const { return arity == 0 ? 0 : static_cast<int>(arguments.size() / arity); }
  [[nodiscard]] std::span<const Value> row(std::size_t tuple) const {
    return std::span{arguments}.subspan(tuple * arity, arity);
  }

  /// Gives each row of scores that has no tuple yet its own index as its one argument.
  void count_rows();

  /// How an error speaks of a tuple.
  [[nodiscard]] std::string place_of(int tuple) const;

  std::string predicate;
  int arity = 0;              ///< It is 0 until there is a tuple.
  bool has_values = false;    ///< Each tuple then ends with its value, which `arity` counts too.
  bool shares_table = false;  ///< A `score` has one row of scores for each tuple, or else this one for all.
  std::vector<int> shape;     ///< Where its tables came with their axes, these are their sizes.
  std::vector<Value> arguments;
  std::shared_ptr<const Origin> origin;
};

struct ProblemData {
  struct OwnRow {
    std::vector<OwnRows::Term> terms;
    Limits limits;
    std::string name;
  };

  void clear();

  /// The tuples of a predicate, which are none if it is left out. They are looked for at `usual` first.
  [[nodiscard]] const Tuples& tuples_of(std::string_view predicate, std::size_t usual) const;
  [[nodiscard]] Tuples& tuples_for(std::string_view predicate, std::size_t usual = 0);

  /// Appends a tuple with its value, unless that is null. It throws, and changes nothing, if the tuple does
  /// not fit the earlier ones.
  Tuples& add_tuple(std::string_view predicate, std::span<const Argument> arguments, const Argument* value,
                    Scores scores = {});

  /// A number must be finite.
  [[nodiscard]] Value value_of(const Argument& argument);

  /// In a batch, these ask the processor to fetch a later problem: first this object, and then what it points
  /// to. GCC would drop a call that it does not inline, as one without effect.
  [[gnu::always_inline]] void prefetch_self(std::size_t list_count) const {
    constexpr std::size_t kLine = 64;
    list_count = std::min(list_count, lists.size());
    for (std::size_t i = 0; i < offsetof(ProblemData, lists) + list_count * sizeof(Items) + kLine - 1;
         i += kLine)
      __builtin_prefetch(reinterpret_cast<const char*>(this) + i);
  }
  [[gnu::always_inline]] void prefetch_items(std::size_t list_count) const {
    for (const Tuples& tuples : tables) {
      tuples.scores.prefetch();
      __builtin_prefetch(tuples.arguments.data());
    }
    for (const Items& items : std::span{lists}.first(std::min(list_count, lists.size()))) {
      items.scores.prefetch();
      __builtin_prefetch(items.pairs.empty() ? static_cast<const void*>(items.spans.data())
                                             : items.pairs.data());
    }
  }

  std::vector<OwnRow> rows;
  std::array<Items, 2> lists;

  // A rules problem has these in place of `lists`. `clear` leaves empty tables, for the sake of their memory.
  std::vector<Tuples> tables;
  Symbols symbols;

  // A model's objective: all of its coefficients, or else the model's own, and then single changes.
  std::optional<std::vector<double>> coefficients;
  std::vector<amortix::Term> changes;
  std::vector<std::pair<int, int>> evidence;  ///< Each has a variable of a network, and its state.
};

}  // namespace amortix::detail
