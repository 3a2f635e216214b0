#include "model/problem_data.h"

#include <fmt/core.h>

#include <utility>

#include "amortix/error.h"

namespace amortix {
namespace detail {

int Items::add_spans(std::string_view field, std::span<const int> numbers, Scores given) {
  if (numbers.size() % 2 != 0) throw Error{fmt::format("{}: each needs a start and an end", field)};
  const int count = static_cast<int>(numbers.size() / 2);
  for (int i = 0; i < count; ++i) {
    const int start = numbers[2 * i], end = numbers[2 * i + 1], index = scores.rows() + i;
    if (start < 0) throw Error{fmt::format("{}[{}].start: {} is negative", field, index, start)};
    if (start < end) continue;
    throw Error{fmt::format(
        "{}[{}].end: the span from {} to {} is {}; end is exclusive, so one token has end = start + 1", field,
        index, start, end, end == start ? "empty" : "reversed")};
  }
  const int last = scores.add(field, given, count);
  for (int i = 0; i < count; ++i) spans.push_back({numbers[2 * i], numbers[2 * i + 1]});
  return last;
}

int Items::add_pairs(std::string_view field, std::span<const int> numbers, Scores given) {
  if (numbers.size() % 2 != 0) throw Error{fmt::format("{}: each needs a head and a tail", field)};
  const int last = scores.add(field, given, static_cast<int>(numbers.size() / 2));
  for (std::size_t i = 0; i < numbers.size(); i += 2) pairs.push_back({numbers[i], numbers[i + 1]});
  return last;
}

void Tuples::count_rows() {
  arity = 1;
  for (int row = size(); row < scores.rows(); ++row) arguments.push_back(Value::of_number(row));
}

std::string Tuples::place_of(int tuple) const {
  const std::int64_t place = origin ? origin->lines[tuple] : tuple;
  // A frame has no file, and its "lines" are the indices of its rows.
  return origin && !origin->file.empty() ? fmt::format("{}:{}", origin->file, place)
                                         : fmt::format("{}.args[{}]", predicate, place);
}

const Tuples& ProblemData::tuples_of(std::string_view predicate, std::size_t usual) const {
  static const Tuples kNone;
  if (usual < tables.size() && tables[usual].predicate == predicate) return tables[usual];
  const auto found = std::ranges::find(tables, predicate, &Tuples::predicate);
  return found == tables.end() ? kNone : *found;
}

Tuples& ProblemData::tuples_for(std::string_view predicate, std::size_t usual) {
  if (const Tuples& known = tuples_of(predicate, usual); !known.predicate.empty())
    return tables[&known - tables.data()];
  tables.emplace_back().predicate = predicate;
  return tables.back();
}

std::string ProblemData::written(std::span<const Value> tuple) const {
  std::string text;
  for (const Value value : tuple)
    text.append(text.empty() ? "(" : ", ").append(symbols.plain(value).written());
  return text + ")";
}

void ProblemData::clear() {
  for (Tuples& tuples : tables) {
    tuples.scores.clear();
    tuples.arguments.clear();
    tuples.arity = 0;
    tuples.origin.reset();
  }
  if (!tables.empty()) symbols.clear();
  for (Items& items : lists) {
    items.scores.clear();
    items.spans.clear();
    items.pairs.clear();
    items.pieces.clear();
  }
  rows.clear();
  coefficients.reset();
  changes.clear();
}

ProblemPointer& ProblemPointer::operator=(const ProblemPointer& other) {
  if (this != &other && (data_ || other.data_)) write() = other.read();
  return *this;
}

void ProblemPointer::clear() {
  if (data_) data_->clear();
}

void ProblemPointer::Delete::operator()(ProblemData* data) const { delete data; }

const ProblemData& ProblemPointer::empty() {
  static const ProblemData kEmpty;
  return kEmpty;
}

ProblemData& ProblemPointer::create() {
  data_.reset(new ProblemData);
  return *data_;
}

}  // namespace detail

void OwnRows::add_row(std::vector<Term> terms, Limits limits, std::string name) {
  data_.write().rows.push_back({std::move(terms), limits, std::move(name)});
}

}  // namespace amortix
