#include "rules/facts.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/typed_text.h"

namespace amortix::detail::rules {

Facts::Facts(const Program& program, const Instance& instance)
    : program_{program},
      instance_{instance},
      is_built_in_{instance.lists[0].shape != ItemKind::Shape::tuple} {
  own_.reserve(program.predicates.size());
  for (int p = 0; const Predicate& predicate : program.predicates) {
    tables_.push_back(predicate.fixed ? &predicate.table : &own_.emplace_back(predicate.table));
    kinds_.push_back(kinds_in(predicate.table));
    label_kinds_.push_back(kinds_in(predicate.labels));
    if (!predicate.fixed && (predicate.used || !is_built_in_)) open_.push_back(p);
    ++p;
  }
}

bool Facts::load() {
  sign(next_signature_);
  if (next_signature_ == signature_) return false;
  signature_.clear();  // The tables fit no problem if one of them is refused.
  if (!is_built_in_) {
    rename_symbols();
    find_numerals();
  }
  for (const int predicate : open_) is_built_in_ ? fill_built_in(predicate) : fill(predicate);
  signature_.swap(next_signature_);
  return true;
}

void Facts::sign(std::string& signature) const {
  signature.clear();
  const auto add = [&](const auto& values, int note) {
    append_bytes(std::array{static_cast<int>(values.size()), note}, signature);
    if (!values.empty()) append_bytes(values, signature);
  };
  if (is_built_in_) {
    for (const ItemList& list : instance_.lists) {
      add(list.items->scores.skips(), list.size);
      list.shape == ItemKind::Shape::pair ? add(list.items->pairs, 0) : add(list.items->spans, 0);
    }
    return;
  }
  const ProblemData& problem = *instance_.problem;
  for (const Tuples& tuples : problem.tables) {
    add(tuples.predicate, tuples.scores.rows());
    add(tuples.arguments, tuples.arity);
  }
  append_bytes(std::array{is_from_tables() ? -2 : -1}, signature);
  problem.symbols.sign(signature);
}

/// A string that the program lacks gets a number after all of the program's.
void Facts::rename_symbols() {
  const ProblemData& problem = *instance_.problem;
  for (std::size_t t = 0; t < problem.tables.size(); ++t) {
    const Tuples& tuples = problem.tables[t];
    const bool is_usual = t < program_.predicates.size() && program_.predicates[t].name == tuples.predicate;
    const int predicate = is_usual ? static_cast<int>(t) : program_.find(tuples.predicate);
    if (tuples.size() > 0 && predicate < 0) throw Error{program_.unknown(tuples.predicate)};
    if (tuples.size() > 0 && program_.predicates[predicate].fixed)
      throw Error{fmt::format("{}: {}", tuples.predicate, kFixedTable)};
  }
  renamed_.resize(problem.symbols.size());
  for (int symbol = 0; symbol < problem.symbols.size(); ++symbol) {
    const int known = program_.symbols.find(problem.symbols, symbol);
    renamed_[symbol] = Value::of_symbol(known >= 0 ? known : program_.symbols.size() + symbol);
  }
}

bool Facts::is_from_tables() const {
  return std::ranges::any_of(instance_.problem->tables,
                             [](const Tuples& own) { return own.origin != nullptr; });
}

void Facts::find_numerals() {
  numerals_.clear();
  const int symbols = is_from_tables() ? program_.symbols.size() + instance_.problem->symbols.size() : 0;
  for (int symbol = 0; symbol < symbols; ++symbol) {
    const PlainValue own = stored(Value::of_symbol(symbol));
    numerals_.push_back(own.is_string ? typed_number(own.text) : std::nullopt);
  }
}

void Facts::fill(int predicate) {
  const Predicate& own = program_.predicates[predicate];
  const Tuples& given = instance_.problem->tuples_of(own.name, predicate);
  if (given.size() > 0 && given.arity != own.arity()) {
    throw Error{fmt::format("{}.args: expected tuples of ({}), but found {} value{} in each", own.name,
                            fmt::join(own.arguments, ", "), given.arity, given.arity == 1 ? "" : "s")};
  }
  if (given.scores.rows() != (own.kind == Kind::given ? 0 : given.size())) {
    throw Error{own.kind == Kind::given
                    ? fmt::format("{}.scores: expected none, since the predicate is given", own.name)
                    : fmt::format("{}.scores: expected {}, one for each tuple in args, but found {}{}",
                                  own.name, given.size(), given.scores.rows(),
                                  given.scores.rows() == 0 ? "; for no preference, give zeros" : "")};
  }
  Table& table = own_[predicate];
  const std::span<Value> values = table.refill(given.size());
  std::copy(given.arguments.begin(), given.arguments.end(), values.begin());
  for (Value& value : values.first(renamed_.empty() ? 0 : values.size()))
    value = value.is_symbol() ? renamed_[value.symbol()] : value;
  table.finish(own.symmetric);
  kinds_[predicate] = renamed_.empty() ? Kinds{.numbers = ~Columns{}} : kinds_in(table);
  if (const int row = table.repeated_row(); row >= 0) refuse_repeat(predicate, row);
}

void Facts::refuse_repeat(int predicate, int row) const {
  const Table& table = own_[predicate];
  const Tuples& given = instance_.problem->tuples_of(program_.predicates[predicate].name, predicate);
  const int other = table.item_of(table.find(0, [&](int column) { return table[row][column]; }));
  const int first = std::min(other, table.item_of(row)), second = std::max(other, table.item_of(row));
  throw Error{fmt::format("{}: {} is listed twice, first as {}{}", given.place_of(second),
                          instance_.problem->written(given.row(second)), given.place_of(first),
                          row >= table.items() ? "; a symmetric pair stands for both orders" : "")};
}

/// The one predicate that a built-in task gives and does not decide is `span`, of the items of its first
/// list.
void Facts::fill_built_in(int predicate) {
  const bool is_span = predicate >= program_.decided;
  const ItemList& items = list(is_span ? 0 : predicate);
  auto next = own_[predicate].refill(items.size).begin();
  const auto add = [&](auto... numbers) { ((*next++ = Value::of_number(numbers)), ...); };
  for (int item = 0; item < items.size; ++item) {
    if (is_span) {
      add(item, items.span(item).start, items.span(item).end);
    } else if (items.shape == ItemKind::Shape::pair) {
      add(items.pair(item).head, items.pair(item).tail);
    } else {
      add(items.number(item));
    }
  }
  kinds_[predicate] = {.numbers = ~Columns{}};
}

PlainValue Facts::stored(Value value) const {
  const int own = value.is_symbol() ? value.symbol() - program_.symbols.size() : -1;
  return own < 0 ? program_.symbols.plain(value) : instance_.problem->symbols.plain(Value::of_symbol(own));
}

PlainValue Facts::plain(Value value) const {
  const PlainValue own = stored(value);
  const std::optional<double> number =
      numerals_.empty() || !value.is_symbol() ? std::nullopt : numerals_[value.symbol()];
  return number ? PlainValue{false, *number, own.text} : own;
}

/// The ids of tables are all ordered, whatever they look like, so that `a < b` picks one order of any two.
/// Numbers come before other ids, and the spellings of one number are ordered by their text.
std::partial_ordering Facts::order(Slot left, Slot right, std::span<const Value> frame) const {
  const PlainValue a = plain(frame[left]), b = plain(frame[right]);
  if (numerals_.empty()) return a.compare(b);
  const int domain = program_.domain_of(left), other = program_.domain_of(right);
  const PlainValue stored_a = stored(frame[left]), stored_b = stored(frame[right]);
  if (a.is_string != b.is_string) {
    const bool are_ids =
        domain >= 0 && other >= 0 && program_.domains[domain].has_items && program_.domains[other].has_items;
    return are_ids ? a.is_string <=> b.is_string : stored_a.compare(stored_b);
  }
  const bool has_numeral = !a.is_string && (stored_a.is_string || stored_b.is_string);
  return has_numeral && domain != other ? a.number <=> b.number : a.compare(b);
}

Facts::Kinds Facts::kinds_in(const Table& table) const {
  Kinds kinds;
  for (int row = 0; row < table.rows(); ++row) {
    for (int c = 0; c < table.arity(); ++c)
      (plain(table[row][c]).is_string ? kinds.strings : kinds.numbers) |= 1U << c;
  }
  return kinds;
}

/// The lower bit stands for numbers, and the upper one for strings.
unsigned Facts::kinds_of(Slot slot) const {
  const auto [predicate, column] = program_.origins[slot];
  if (predicate < 0) return plain(program_.frame[slot]).is_string ? 2 : 1;
  const bool is_label = column == table(predicate).arity();
  const Kinds kinds = is_label ? label_kinds_[predicate] : kinds_[predicate];
  const int bit = is_label ? 0 : column;
  return (kinds.numbers >> bit & 1U) | (kinds.strings >> bit & 1U) << 1U;
}

}  // namespace amortix::detail::rules
