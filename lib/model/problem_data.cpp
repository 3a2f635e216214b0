#include "model/problem_data.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "amortix/error.h"
#include "model/unit.h"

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
  for (std::size_t i = 0; i < numbers.size(); i += 2) {
    const Pair pair{numbers[i], numbers[i + 1]};
    largest_index = std::max(largest_index, std::max<unsigned>(pair.head, pair.tail));
    has_pairs_in_order &= pairs.empty() || pairs.back().key() < pair.key();
    pairs.push_back(pair);
  }
  return last;
}

void Tuples::count_rows() {
  arity = 1;
  for (int row = size(); row < scores.rows(); ++row) arguments.push_back(Value::of_number(row));
}

std::string Tuples::place_of(int tuple) const {
  const std::int64_t place = origin ? origin->lines[tuple] : tuple;
  if (origin && !origin->file.empty() && place == 0) return origin->file;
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

Value ProblemData::value_of(const Argument& argument) {
  const auto convert = [&]<class Given>(Given given) {
    if constexpr (std::is_same_v<Given, std::string_view>) {
      return symbols.string(given);
    } else if constexpr (std::is_same_v<Given, double>) {
      return Value::of_number(given);
    } else {
      const auto nearest = static_cast<double>(given);
      return std::abs(nearest) < kLargestWhole ? Value::of_number(nearest)
                                               : symbols.number(fmt::to_string(given), nearest);
    }
  };
  return std::visit(convert, Access::content(argument));
}

Tuples& ProblemData::add_tuple(std::string_view predicate, std::span<const Argument> arguments,
                               const Argument* value, Scores scores) {
  const int values = value != nullptr ? 1 : 0, arity = static_cast<int>(arguments.size()) + values;
  if (predicate.empty() || arity == 0) throw Error{"a tuple needs a predicate, and at least one argument"};
  Tuples& tuples = tuples_for(predicate);
  if (tuples.size() > 0 && tuples.has_values != (values > 0))
    throw Error{fmt::format("{}.values: expected one for each tuple, or none at all", predicate)};
  if (tuples.size() > 0 && arity != tuples.arity) {
    throw Error{fmt::format("{}.args[{}]: expected {} values, as the earlier tuples have, but found {}",
                            predicate, tuples.size(), tuples.arity - values, arguments.size())};
  }
  const auto expect_finite = [&](const Argument& own, std::string_view field) {
    if (const double* number = std::get_if<double>(&Access::content(own));
        number != nullptr && !std::isfinite(*number))
      throw Error{fmt::format("{}.{}[{}]: expected a finite number, but found {}", predicate, field,
                              tuples.size(), *number)};
  };
  for (const Argument& argument : arguments) expect_finite(argument, "args");
  if (value != nullptr) expect_finite(*value, "values");
  if (scores.visit([](auto all) { return !all.empty(); })) tuples.scores.add(predicate, scores);
  tuples.arity = arity;
  tuples.has_values = value != nullptr;
  for (const Argument& argument : arguments) tuples.arguments.push_back(value_of(argument));
  if (value != nullptr) tuples.arguments.push_back(value_of(*value));
  return tuples;
}

void ProblemData::clear() {
  for (Tuples& tuples : tables) {
    tuples.scores.clear();
    tuples.arguments.clear();
    tuples.arity = 0;
    tuples.has_values = tuples.shares_table = false;
    tuples.shape.clear();
    tuples.origin.reset();
  }
  if (!tables.empty()) symbols.clear();
  for (Items& items : lists) {
    items.scores.clear();
    items.spans.clear();
    items.pairs.clear();
    items.pieces.clear();
    items.largest_index = 0;
    items.has_pairs_in_order = true;
  }
  rows.clear();
  coefficients.reset();
  changes.clear();
  evidence.clear();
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

void OwnFacts::add_fact(std::string_view predicate, std::span<const Argument> arguments) {
  data_.write().add_tuple(predicate, arguments, nullptr);
}

void OwnFacts::add_table(std::string_view predicate, std::span<const Argument> arguments, Scores table) {
  data_.write().add_tuple(predicate, arguments, nullptr, table);
}

void OwnFacts::share_table(std::string_view predicate, Scores table) {
  detail::Tuples& tuples = data_.write().tuples_for(predicate);
  if (tuples.scores.rows() > 0)
    throw Error{fmt::format("{}: expected one table for all tuples, or one for each", predicate)};
  tuples.scores.add(predicate, table);
  tuples.shares_table = true;
}

void OwnFacts::add_value(std::string_view predicate, std::span<const Argument> arguments,
                         const Argument& value) {
  data_.write().add_tuple(predicate, arguments, &value);
}

void OwnRows::add_row(std::vector<Term> terms, Limits limits, std::string name) {
  data_.write().rows.push_back({std::move(terms), limits, std::move(name)});
}

}  // namespace amortix
