#include "rules/selections.h"

namespace amortix::detail::rules {

void Selections::select(int selection) {
  const int predicate = program_.selections[selection].predicate,
            lacking = program_.selections[selection].lacking;
  const std::uint64_t asked = program_.selections[selection].labels;
  const Table& table = facts_.table(predicate);
  const ItemList& list = facts_.list(predicate);
  Selected& own = selected_[selection];
  own.serial = serial_;
  if (std::ssize(own.of_label) < list.width()) own.of_label.resize(list.width());
  for (const Entry entry : own.entries) own.of_label[entry.label] = {};

  // A branch on each label would often be mispredicted, so every entry is written and only some are kept.
  const int width = list.multi_label ? list.width() : 1;
  Entry* const first =
      room_for(static_cast<std::size_t>(table.rows()) * (lacking < 0 ? width : 1), own.room).data();
  Entry* next = first;
  const auto each_row = [&, labels = labels_.data() + list.first_group, rows = table.rows(),
                         items = table.items()](const auto& visit) {
    for (int row = 0; row < items; ++row) visit(row, labels + row * width);
    for (int row = items; row < rows; ++row) visit(row, labels + table.item_of(row) * width);
  };
  const auto put = [&](int row, int label, bool is_kept) {
    *next = {row, label};
    next += static_cast<int>(is_kept);
  };
  const auto is_asked = [asked](int label) { return (asked & label_bit(label)) != 0; };
  if (lacking >= 0) {
    const int place = list.multi_label ? lacking : 0, present = list.multi_label ? 1 : lacking;
    each_row([&](int row, const int* labels) { put(row, lacking, labels[place] != present); });
  } else if (!list.multi_label) {
    each_row([&](int row, const int* labels) { put(row, *labels, is_asked(*labels)); });
  } else {
    each_row([&](int row, const int* labels) {
      for (int label = 0; label < width; ++label) put(row, label, is_asked(label) && labels[label] == 1);
    });
  }
  own.entries = {first, next};
  if (lacking >= 0) return;

  own.labels = 0;
  const std::span<int> previous = room_for(own.entries.size(), own.previous);
  for (int e = 0; const Entry entry : own.entries) {
    Selected::OfLabel& of_label = own.of_label[entry.label];
    own.labels |= label_bit(entry.label);
    previous[e] = of_label.last;
    of_label = {of_label.count + 1, e++};
  }
}

const Chains& Selections::chains(int index) {
  Index& own = indexes_[index];
  if (own.serial == serial_) return own.chains;
  own.serial = serial_;
  const SelectionIndex& key = program_.selection_indexes[index];
  const Table& table = facts_.table(program_.selections[key.selection].predicate);
  const std::span<const Entry> entries = (*this)[key.selection].entries;
  own.chains.build(static_cast<int>(entries.size()), [&](int e) {
    return hash_of_entry(
        key, [values = table[entries[e].row]](int column) { return values[column]; }, entries[e].label);
  });
  return own.chains;
}

}  // namespace amortix::detail::rules
