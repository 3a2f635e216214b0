#include "rules/facts.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/typed_text.h"

namespace amortix::detail::rules {

Facts::Facts(const Program& program, const Instance& instance)
    : program_{program},
      instance_{instance},
      is_built_in_{instance.lists[0].shape != ItemKind::Shape::tuple} {
  for (int p = 0; const Predicate& predicate : program.predicates) {
    Own* const own =
        own_.emplace_back(predicate.fixed ? nullptr : std::make_unique<Own>(Own{predicate.table})).get();
    tables_.push_back(predicate.fixed ? &predicate.table : &own->tuples);
    labels_.push_back(predicate.has_open_labels ? &own->labels : &predicate.labels);
    lists_.push_back(p < program.decided ? &instance.lists[p] : predicate.is_decided ? &own->list : nullptr);
    kinds_.push_back(kinds_in(predicate.table));
    label_kinds_.push_back(predicate.has_open_labels ? Kinds{.numbers = 1} : kinds_in(predicate.labels));
    if (p < program.listed && (predicate.used || !predicate.is_built_in)) open_.push_back(p);
    takes_tuples_ |= p < program.listed && !predicate.is_built_in;
    ++p;
  }
}

Facts::Change Facts::load() {
  sign(next_signature_);
  if (next_signature_ == signature_) return Change::none;
  // Equal numbers of symbols need not be equal strings.
  const bool had_symbols =
      std::exchange(has_symbols_, instance_.problem->symbols.size() > 0 || is_from_tables());
  const bool may_keep = !had_symbols && !has_symbols_ && !signature_.empty() && !is_built_in_;
  signature_.clear();  // The tables fit no problem if one of them is refused.
  rename_symbols();
  find_numerals();
  Change change = may_keep ? Change::limits : Change::tuples;
  for (const int predicate : open_) {
    if (program_.predicates[predicate].is_built_in) {
      fill_built_in(predicate);
    } else {
      change = std::max(change, fill(predicate, may_keep));
    }
  }
  if (change == Change::tuples) computed_.clear();
  signature_.swap(next_signature_);
  return change;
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
    if (!takes_tuples_ && instance_.problem->tables.empty()) return;
  }
  const ProblemData& problem = *instance_.problem;
  for (const Tuples& tuples : problem.tables) {
    add(tuples.predicate, tuples.scores.rows());
    add(tuples.arguments, tuples.shares_table ? -1 - tuples.arity : tuples.arity);
  }
  append_bytes(std::array{is_from_tables() ? -2 : -1}, signature);
  for (const ItemList& list : instance_.lists) {
    if (list.has_open_labels) append_bytes(std::array{list.width()}, signature);
  }
  problem.symbols.sign(signature);
}

/// A string that the program lacks gets a number after all of the program's.
void Facts::rename_symbols() {
  const ProblemData& problem = *instance_.problem;
  for (std::size_t t = 0; t < problem.tables.size(); ++t) {
    const Tuples& tuples = problem.tables[t];
    const bool is_usual = t < program_.predicates.size() && program_.predicates[t].name == tuples.predicate;
    const int predicate = is_usual ? static_cast<int>(t) : program_.find(tuples.predicate);
    if ((tuples.size() > 0 || tuples.shares_table) && predicate < 0)
      throw Error{program_.unknown(tuples.predicate)};
    if (tuples.size() > 0 && !program_.why_unlisted(predicate).empty())
      throw Error{fmt::format("{}: {}", tuples.predicate, program_.why_unlisted(predicate))};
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

/// With `may_keep`, the table is that of the last problem, and stays if it can.
Facts::Change Facts::fill(int predicate, bool may_keep) {
  const Predicate& own = program_.predicates[predicate];
  const Tuples& given = instance_.problem->tuples_of(own.name, predicate);
  if (given.size() > 0 && given.has_values != (own.kind == Kind::value))
    throw Error{
        fmt::format("{}.values: expected {}", own.name,
                    given.has_values ? "none, since the predicate is no value" : "one for each tuple")};
  if (const int found = given.arity - own.arity() + own.keys(); given.size() > 0 && found != own.keys()) {
    throw Error{fmt::format("{}.args: expected tuples of ({}), but found {} value{} in each", own.name,
                            fmt::join(std::span{own.arguments}.first(own.keys()), ", "), found,
                            found == 1 ? "" : "s")};
  }
  if (given.shares_table && own.kind != Kind::score)
    throw Error{fmt::format("{}: expected no shared table, since the predicate is no score", own.name)};
  if (own.kind != Kind::score && given.scores.rows() != (own.is_decided ? given.size() : 0)) {
    throw Error{!own.is_decided
                    ? fmt::format("{}.scores: expected none, since the predicate is given", own.name)
                    : fmt::format("{}.scores: expected {}, one for each tuple in args, but found {}{}",
                                  own.name, given.size(), given.scores.rows(),
                                  given.scores.rows() == 0 ? "; for no preference, give zeros" : "")};
  }
  Table& table = own_[predicate]->tuples;
  may_keep = may_keep && table.items() == given.size() &&
             (!own.has_open_labels || labels(predicate).rows() == list(predicate).width());
  const std::span<const Value> before = table.values().first(may_keep ? given.arguments.size() : 0);
  if (may_keep && std::ranges::equal(before, given.arguments)) return Change::none;
  bool has_same_keys = may_keep && own.kind == Kind::value && !own.is_built_upon;
  for (std::size_t at = 0; has_same_keys && at < before.size(); at += own.arity())
    has_same_keys =
        std::ranges::equal(before.subspan(at, own.keys()), given.row(at / own.arity()).first(own.keys()));
  if (own.has_open_labels) count_labels(predicate);
  const std::span<Value> values = table.refill(given.size());
  std::copy(given.arguments.begin(), given.arguments.end(), values.begin());
  for (Value& value : values.first(renamed_.empty() ? 0 : values.size()))
    value = value.is_symbol() ? renamed_[value.symbol()] : value;
  table.finish(own.symmetric);
  kinds_[predicate] = renamed_.empty() ? Kinds{.numbers = ~Columns{}} : kinds_in(table);
  for (int c = 0; is_built_in_ && c < own.keys(); ++c) {
    if ((kinds_[predicate].strings >> c & 1U) != 0 && program_.domains[own.columns[c].domain].has_items)
      throw Error{fmt::format("{}.args: expected numbers as {}, since the task counts its items from 0",
                              own.name, own.arguments[c])};
  }
  if (const int row = table.repeated_row(); row >= 0) refuse_repeat(predicate, row);
  return has_same_keys ? Change::limits : Change::tuples;
}

void Facts::count_labels(int predicate) {
  const std::span<Value> labels = own_[predicate]->labels.refill(list(predicate).width());
  for (int label = 0; Value & own : labels) own = Value::of_number(label++);
}

void Facts::define(int predicate, const Interner<Value>& tuples, int first_group) {
  const Predicate& defined = program_.predicates[predicate];
  Own& own = *own_[predicate];
  auto next = own.tuples.refill(tuples.size()).begin();
  for (int tuple = 0; tuple < tuples.size(); ++tuple) next = std::ranges::copy(tuples[tuple], next).out;
  kinds_[predicate] = kinds_in(own.tuples);
  own.list.labels = defined.label_names;
  own.list.multi_label = true;
  own.list.first_group = first_group;
  own.list.size = tuples.size();
}

Value Facts::long_whole(const Number& number) {
  const Value own = computed_.number(fmt::to_string(number.whole), number.real);
  if (!own.is_symbol()) return own;
  const Symbols& given = instance_.problem->symbols;
  if (const int known = program_.symbols.find(computed_, own.symbol()); known >= 0)
    return Value::of_symbol(known);
  const int known = given.find(computed_, own.symbol());
  return Value::of_symbol(program_.symbols.size() + (known >= 0 ? known : given.size() + own.symbol()));
}

void Facts::refuse_repeat(int predicate, int row) const {
  const Table& table = this->table(predicate);
  const Tuples& given = instance_.problem->tuples_of(program_.predicates[predicate].name, predicate);
  const int other =
      table.item_of(table.find(table.index_of_keys(), [&](int column) { return table[row][column]; }));
  const int first = std::min(other, table.item_of(row)), second = std::max(other, table.item_of(row));
  throw Error{fmt::format(
      "{}: {} is listed twice, first as {}{}", given.place_of(second),
      instance_.problem->symbols.written(given.row(second).first(program_.predicates[predicate].keys())),
      given.place_of(first), row >= table.items() ? "; a symmetric pair stands for both orders" : "")};
}

/// The one predicate that a built-in task gives and does not decide is `span`, of the items of its first
/// list.
void Facts::fill_built_in(int predicate) {
  const bool is_span = predicate >= program_.decided;
  const ItemList& items = list(is_span ? 0 : predicate);
  auto next = own_[predicate]->tuples.refill(items.size).begin();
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
  if (own < 0) return program_.symbols.plain(value);
  const Symbols& given = instance_.problem->symbols;
  return own < given.size() ? given.plain(Value::of_symbol(own))
                            : computed_.plain(Value::of_symbol(own - given.size()));
}

PlainValue Facts::plain(Value value) const {
  const PlainValue own = stored(value);
  const std::optional<double> number = !value.is_symbol() || value.symbol() >= std::ssize(numerals_)
                                           ? std::nullopt
                                           : numerals_[value.symbol()];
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

bool Facts::precedes(Value a, Value b, std::string_view what) const {
  if (!a.is_symbol() && !b.is_symbol()) return a.number() < b.number();
  const PlainValue first = plain(a), second = plain(b);
  if (first.is_string == second.is_string) return std::is_lt(first.compare(second));
  throw Error{fmt::format("{}: {} and {} have no order, since one is a number and the other a string", what,
                          first.written(), second.written())};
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
  if (predicate == Origin::kComputed) return 1;
  if (predicate == Origin::kConstant) return plain(program_.frame[slot]).is_string ? 2 : 1;
  const bool is_label = column == table(predicate).arity();
  const Kinds kinds = is_label ? label_kinds_[predicate] : kinds_[predicate];
  const int bit = is_label ? 0 : column;
  return (kinds.numbers >> bit & 1U) | (kinds.strings >> bit & 1U) << 1U;
}

}  // namespace amortix::detail::rules
