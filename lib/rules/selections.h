// The tuples that pass a test under one labelling. Most labels are off, or blank, so a join that goes through
// these lists and their indexes takes time for what is true, and not for what is listed.
#pragma once

#include <cstdint>
#include <vector>

#include "rules/facts.h"

namespace amortix::detail::rules {

/// A row of a predicate's table, with a label.
struct Entry {
  int row;
  int label;
};

/// It builds each list and index when a join first asks for it.
class Selections {
 public:
  struct Selected {
    /// The entries that have one label are linked.
    struct OfLabel {
      int count = 0;
      int last = -1;
    };

    std::uint64_t serial = 0;
    std::span<Entry> entries;
    std::vector<Entry> room;
    std::uint64_t labels = 0;  ///< It has the `label_bit` of each entry.
    std::vector<OfLabel> of_label;
    std::vector<int> previous;  ///< previous[e] is the entry before e with its label, or −1.
  };

  /// The arguments must outlive it.
  Selections(const Program& program, const Facts& facts)
      : program_{program},
        facts_{facts},
        selected_(program.selections.size()),
        indexes_(program.selection_indexes.size()) {}

  void reset(Labels labels) {
    labels_ = labels;
    ++serial_;
  }

  [[nodiscard]] const Selected& operator[](int selection) {
    if (selected_[selection].serial != serial_) select(selection);
    return selected_[selection];
  }

  /// Its hashes are those of `hash_of_entry`.
  [[nodiscard]] const Chains& chains(int index);

  template <class ValueOf>
  [[nodiscard]] static std::uint64_t hash_of_entry(const SelectionIndex& index, const ValueOf& value_of,
                                                   int label) {
    return mixed(hash_columns(index.columns, value_of), index.by_label ? label : 0);
  }

 private:
  struct Index {
    std::uint64_t serial = 0;
    Chains chains;
  };

  void select(int selection);

  const Program& program_;
  const Facts& facts_;
  Labels labels_;
  std::uint64_t serial_ = 1;  // It tells this labelling from the earlier ones.
  std::vector<Selected> selected_;
  std::vector<Index> indexes_;
};

}  // namespace amortix::detail::rules
