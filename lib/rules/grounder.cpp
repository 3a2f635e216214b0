#include "rules/grounder.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "model/conditional_row.h"
#include "model/linear_program.h"
#include "model/row_rule.h"

namespace amortix::detail::rules {
namespace {

constexpr std::size_t kMostRuleShown = 160;

// One grounding of this many literals takes some hundred megabytes.
constexpr std::size_t kMostLiteralsOfGrounding = 10'000'000;

/// A rule on one line, without its comments, and cut short if it is long.
std::string on_one_line(std::string_view text) {
  std::string line;
  bool in_string = false, in_comment = false, escaped = false;
  for (const char byte : text) {
    if (line.size() >= kMostRuleShown && static_cast<unsigned char>(byte) < 0x80) return line + "...";
    in_comment = (in_comment || (byte == '#' && !in_string)) && byte != '\n' && byte != '\r';
    if (in_comment) continue;
    in_string ^= byte == '"' && !escaped;
    escaped = byte == '\\' && !escaped;
    const bool is_blank = !in_string && static_cast<unsigned char>(byte) <= ' ';
    if (!is_blank || !line.ends_with(' ')) line += is_blank ? ' ' : byte;
  }
  return line;
}

}  // namespace

void Grounder::write_violated(const Clause& clause, Labels labels, KeyedRows& out) {
  if (clause.total && count_holds(*clause.total)) return;
  if (!gather(clause)) return;
  if (clause.total) return write_total(clause, &labels, out);
  for (std::size_t m = 0; m < choices_.size(); ++m) {
    const auto holds = [&](const Literal& own) { return (labels[own.group] == own.label) != own.off; };
    while (holds(options_[option_starts_[m] + choices_[m]])) ++choices_[m];
  }
  write_chosen(clause, out);
}

void Grounder::write_all(const Clause& clause, std::optional<int> penalty, std::size_t most_terms,
                         KeyedRows& out) {
  const auto is_repeat = [this](const Atom& atom) { return key_row(atom) != join.entry(atom).row; };
  if (std::ranges::any_of(clause.body.atoms, is_repeat) || !gather(clause)) return;
  if (penalty) literals_.push_back({*penalty, true, 1});
  if (clause.total) return write_total(clause, nullptr, out);
  if (!choices_.empty() && !simplify(literals_)) return;
  do {
    write_chosen(clause, out);
  } while (out.rows.nonzeros() <= most_terms && next_choices());
}

/// Counts on through the choices, as an odometer does. Returns false after the last.
bool Grounder::next_choices() {
  for (std::size_t m = 0; m < choices_.size(); ++m) {
    if (++choices_[m] < option_starts_[m + 1] - option_starts_[m]) {
      join.count_steps(std::ssize(literals_) + std::ssize(choices_));
      return true;
    }
    choices_[m] = 0;
  }
  return false;
}

void Grounder::expect_room(std::size_t literals) const {
  if (literals > kMostLiteralsOfGrounding)
    join.fail(fmt::format("one of its groundings has over {} literals", kMostLiteralsOfGrounding));
}

/// Appends what the body's own decided atoms need in the present match.
void Grounder::add_atoms(const Body& body, std::vector<Literal>& literals) const {
  for (const Atom& atom : body.atoms) {
    const auto [row, label] = join.entry(atom);
    if (atom.test == Atom::Test::listed || label < 0 || atom.implied != 0) continue;
    const Place place = facts.list(atom.predicate).place(facts.table(atom.predicate).item_of(row), label);
    literals.push_back({place.group, atom.test == Atom::Test::off, place.label});
  }
}

/// Appends all that the present match of an inner body needs. What such a body denies is a single atom.
void Grounder::add_match(const Body& inner, std::vector<Literal>& literals) {
  add_atoms(inner, literals);
  for (const Body& denied : inner.denied) {
    const auto add_opposite = [&] {
      add_atoms(denied, literals);
      literals.back().off = true;
      return false;
    };
    if (denied.decided) join.run(denied, Join::Matches::possible, std::cref(add_opposite));
  }
}

/// Sets the literals and the options of the present match. Returns false if no labelling can break it.
bool Grounder::gather(const Clause& clause) {
  literals_.clear();
  options_.clear();
  option_starts_.assign(1, 0);
  add_atoms(clause.body, literals_);
  for (const Body& denied : clause.body.denied) {
    const auto must_fail = [&] {
      add_match(denied, options_);
      expect_room(literals_.size() + options_.size());
      const int count = static_cast<int>(options_.size()) - option_starts_.back();
      if (count > 1) option_starts_.push_back(static_cast<int>(options_.size()));
      if (count != 1) return count == 0;
      literals_.push_back({options_.back().group, !options_.back().off, options_.back().label});
      options_.pop_back();
      return false;
    };
    if (denied.decided && join.run(denied, Join::Matches::possible, std::cref(must_fail))) return false;
  }
  choices_.assign(option_starts_.size() - 1, 0);
  return true;
}

/// Drops the literals that others imply. Returns false if they cannot all hold.
bool Grounder::simplify(std::vector<Literal>& literals) {
  std::ranges::sort(literals);
  std::size_t kept = 0;
  for (const Literal own : literals) {
    const Literal* const last = kept > 0 ? &literals[kept - 1] : nullptr;
    if (last != nullptr && last->group == own.group && !last->off && (last->label == own.label) == own.off)
      return false;
    if (last == nullptr || last->group != own.group || (last->off && *last != own)) literals[kept++] = own;
  }
  literals.resize(kept);
  return true;
}

/// Adds `factor` times (Σ y_p − Σ y_n) to the row that is being written, and returns |P|.
int Grounder::add_literals(std::span<const Literal> literals, double factor, Rows& rows) {
  int on = 0;
  for (const auto [group, off, label] : literals) {
    rows.add(group, label, off ? -factor : factor);
    on += off ? 0 : 1;
  }
  return on;
}

/// The matches of an implied atom all give one row, which the first of them stands for.
int Grounder::key_row(const Atom& atom) const {
  if (atom.implied == 0) return join.entry(atom).row;
  return facts.table(atom.predicate).find(atom.index_of_key, [&](int column) {
    return join.value(atom.arguments[column]);
  });
}

/// Returns whether the key is new, and the caller must then add its row.
bool Grounder::add_key(const Clause& clause, std::span<const int> tail, KeyedRows& out) const {
  out.keys.push(clause.number);
  for (const Atom& atom : clause.body.atoms) {
    out.keys.push(key_row(atom));
    out.keys.push(join.entry(atom).label);
  }
  for (const int number : tail) out.keys.push(number);
  return out.keys.close().is_new;
}

void Grounder::write_chosen(const Clause& clause, KeyedRows& out) {
  if (!choices_.empty()) chosen_ = literals_;
  std::vector<Literal>& literals = choices_.empty() ? literals_ : chosen_;
  for (std::size_t m = 0; m < choices_.size(); ++m) {
    const Literal option = options_[option_starts_[m] + choices_[m]];
    literals.push_back({option.group, !option.off, option.label});
  }
  if (simplify(literals) && add_key(clause, choices_, out))
    out.rows.close_at_most(add_literals(literals, 1, out.rows) - 1);
}

double Grounder::number(Slot slot, std::string_view role) const {
  const Value value = join.value(slot);
  if (!value.is_symbol()) return value.number();
  const PlainValue plain = facts.plain(value);
  if (plain.is_string)
    join.fail(fmt::format("expected a number as its {}, but found {}", role, plain.written()));
  return plain.number;
}

/// Whether a plain count is within its limit, which only the labels that are on are needed to tell. Any other
/// total is judged by its row.
bool Grounder::count_holds(const Total& total) {
  if (total.weight || total.may_repeat) return false;
  const double limit = number(total.limit, "limit");
  if (total.sign == Sign::at_most && join.has_at_most(total.body, limit)) return true;
  int count = 0;
  const auto add = [&] { return ++count > limit; };
  join.run(total.body, Join::Matches::actual, std::cref(add));
  return (count <= limit || total.sign == Sign::at_least) && (count >= limit || total.sign == Sign::at_most);
}

/// Adds the present match of the total's body to `sum_`, or to `constants_`.
void Grounder::add_to_total(const Total& total) {
  const double weight = total.weight ? number(*total.weight, "term") : 1;
  if (!(std::abs(weight) <= kLargestCoefficient))
    join.fail(fmt::format("expected a term within ±{:g}, but found {}", kLargestCoefficient, weight));
  if (total.may_repeat) {
    for (const Slot slot : total.named) counted_.push(join.value(slot));
    const auto [known, is_new] = counted_.close();
    if (!is_new && weights_[known] != weight) {
      std::vector<std::string> values;
      for (const Value value : counted_[known]) values.push_back(facts.plain(value).written());
      join.fail(fmt::format("its sum has two terms for {}: {} and {}", fmt::join(values, ", "),
                            weights_[known], weight));
    }
    if (!is_new) return;
    weights_.push_back(weight);
  }
  expect_room(sum_.nonzeros() + constants_.size());
  chosen_.clear();
  add_match(total.body, chosen_);
  if (chosen_.empty() || chosen_[0].off) constants_.push_back(weight);
  if (!chosen_.empty()) sum_.add(chosen_[0].group, chosen_[0].label, chosen_[0].off ? -weight : weight);
}

/// With `labels`, only the rows that those violate are added.
void Grounder::write_total(const Clause& clause, const Labels* labels, KeyedRows& out) {
  const Total& total = *clause.total;
  for (Rows* rows : {&sum_, &judged_, &sides_}) rows->clear();
  counted_.clear();
  weights_.clear();
  constants_.clear();
  const auto add = [&] {
    add_to_total(total);
    return false;
  };
  join.run(total.body, Join::Matches::possible, std::cref(add));
  const double limit = number(total.limit, "limit");
  sum_.close(total.sign == Sign::at_most ? -kInfinity : limit,
             total.sign == Sign::at_least ? kInfinity : limit);
  if (!append_judged(sum_[0], judged_, constants_)) join.fail(std::string{kTooLargeRow});

  if (!simplify(literals_) || judged_[0].always_holds()) return;
  if (literals_.empty()) sides_.append(judged_[0]);
  for (const double sign : {1, -1}) {
    if (!literals_.empty()) write_side(judged_[0], sign);
  }
  for (int side = 0; side < sides_.size(); ++side) {
    if (labels != nullptr && sides_[side].holds(*labels)) continue;
    if (add_key(clause, std::array{side}, out)) out.rows.append(sides_[side]);
  }
}

/// Adds the lifted row for the sum's upper limit or, with a `sign` of −1, for its lower one.
void Grounder::write_side(const Row& sum, double sign) {
  const std::optional<Lift> lift = add_liftable_side(sum, sign, std::ssize(literals_), sides_);
  if (!lift) return;
  if (!lift->is_precise)
    join.fail("the terms of its sum differ too much in size for a sum that holds only under a condition");
  sides_.close_at_most(lift->limit + lift->size * add_literals(literals_, lift->size, sides_));
}

std::string Grounder::describe(RowKey key) {
  const Clause& clause = program_.clauses[key[0]];
  for (std::size_t at = 1; const Atom& atom : clause.body.atoms) {
    join.restore(atom, {key[at], key[at + 1]});
    at += 2;
  }
  const Rule& rule = program_.rules[clause.rule];
  std::vector<std::string> parts;
  if (!rule.name) parts.push_back(on_one_line(rule.text));
  for (const auto& [name, slot] : clause.variables)
    parts.push_back(fmt::format("{}{} = {}", parts.size() == 1 && !rule.name ? "with " : "", name,
                                facts.plain(join.value(slot)).written()));
  if (!clause.head.empty()) parts.push_back("as to " + on_one_line(clause.head));
  return fmt::format("{}{}{}", rule.name ? *rule.name : fmt::format("line {}", rule.line),
                     parts.empty() ? "" : ": ", fmt::join(parts, ", "));
}

}  // namespace amortix::detail::rules
