// Constraints speak of items, such as entities or pairs, and of their labels. These types say which groups
// the items became, so that one constraint serves any task that has such items.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/kernels.h"
#include "model/pair_index.h"
#include "model/problem_data.h"
#include "model/rows.h"
#include "model/span_index.h"

namespace amortix::detail {

/// What a task says about one kind of item.
struct ItemKind {
  /// What a problem gives for an item besides its scores. A token may instead be skipped.
  enum class Shape { plain, token, span, pair, tuple };

  std::string_view name;          ///< Such as "candidate".
  std::string_view field;         ///< In a problem, such as "candidates".
  std::string_view answer_field;  ///< In an answer, such as "roles".
  Shape shape;
  std::span<const std::string> labels;
  int blank = -1;  ///< The label that most items have, such as "no role"; −1 if there is none.

  /// Each label is then a group of "off" and "on", and gains its score minus `threshold` when on.
  bool multi_label = false;
  double threshold = 0;
  bool is_flag = false;  ///< It is `multi_label` with one label, which users never name.

  /// Its labels are 0, 1, 2 and so on, as many as a problem's rows of scores are wide.
  bool has_open_labels = false;

  [[nodiscard]] int width() const { return static_cast<int>(labels.size()); }
  [[nodiscard]] int width_in(const Items& items) const {
    return has_open_labels ? std::max(1, items.scores.width()) : width();
  }
};

/// What a problem gives for the task's kind of item that has this index.
[[nodiscard]] inline const Items& items_of(const ProblemData& problem, const ItemKind& kind, int index) {
  return kind.shape == ItemKind::Shape::tuple ? problem.tuples_of(kind.field, index)
                                              : problem.lists.at(index);
}

/// The items of one kind in one problem. They are counted without the skipped ones.
struct ItemList : ItemKind {
  [[nodiscard]] int groups() const { return multi_label ? size * width() : size; }

  /// The variable "this item has this label".
  [[nodiscard]] Place place(int item, int label) const {
    return multi_label ? Place{first_group + item * width() + label, 1} : Place{first_group + item, label};
  }

  [[nodiscard]] bool has(Labels all, int item, int label) const {
    const Place own = place(item, label);
    return all[own.group] == own.label;
  }

  /// Adds that variable to the row that is being written.
  void add_term(Rows& row, int item, int label, double coefficient) const {
    const Place own = place(item, label);
    row.add(own.group, own.label, coefficient);
  }

  /// An item without a span of its own covers the one token at its index.
  [[nodiscard]] Span span(int item) const {
    return shape == Shape::span ? items->spans[item] : Span{item, item + 1};
  }

  [[nodiscard]] Pair pair(int item) const { return items->pairs[item]; }

  [[nodiscard]] const Tuples& tuples() const { return static_cast<const Tuples&>(*items); }

  /// The pair that leads the other way; −1 if it is not listed, or is the pair itself.
  [[nodiscard]] int reverse(int item) const {
    const auto [head, tail] = pair(item);
    return head == tail ? -1 : pairs.find(tail, head);
  }

  /// The index by which the user knows an item, which counts the skipped ones.
  [[nodiscard]] int number(int item) const { return items->scores.item_of(item); }

  /// Gives a list with open labels that many.
  void count_labels(int count) {
    while (std::ssize(numerals) < count) numerals.push_back(std::to_string(numerals.size()));
    labels = std::span{numerals}.first(count);
  }

  int index = 0;  ///< Among the problem's lists.
  const Items* items = nullptr;
  int first_group = 0;
  int size = 0;
  PairIndex pairs = {};                    ///< If the items are pairs.
  SpanIndex spans = {};                    ///< If they are spans.
  std::vector<std::string> numerals = {};  ///< These are the names of open labels.
};

/// The labels that constraints are asked about. Most items have a blank label that breaks nothing, so the
/// constraints share one search for the others.
class Labelling {
 public:
  void reset(Labels labels) {
    labels_ = labels;
    ++serial_;
  }

  [[nodiscard]] Labels labels() const { return labels_; }

  /// The labels that the items have, in the items' order, but for `ignored`, which may be −1. The result is
  /// valid until this list is asked for with another label.
  [[nodiscard, gnu::always_inline]] std::span<const ItemLabel> choices(const ItemList& list, int ignored) {
    if (list.index >= std::ssize(found_) || found_[list.index].serial != serial_ ||
        found_[list.index].ignored != ignored)
      search(list, ignored);
    return found_[list.index].choices;
  }

 private:
  struct Found {
    std::uint64_t serial;
    int ignored;
    std::span<const ItemLabel> choices;
    std::vector<ItemLabel> room;
  };

  void search(const ItemList& list, int ignored);

  std::uint64_t serial_ = 1;  // It tells this labelling from the earlier ones.
  Labels labels_;
  std::vector<Found> found_;
};

}  // namespace amortix::detail
