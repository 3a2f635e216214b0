#include "rules/grounder.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "model/conditional_row.h"
#include "model/row_rule.h"

namespace amortix::detail::rules {
namespace {

constexpr std::size_t kMostRuleShown = 160;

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

void KeyedRows::offer_violated(Labels labels, RowSink& sink) const {
  sink.add_work(static_cast<std::int64_t>(rows.nonzeros()));
  for (int r = 0; r < rows.size(); ++r) {
    if (rows[r].holds(labels)) continue;
    if (sink.settle_for_verdict()) return;
    offer(r, sink);
  }
}

void Grounder::write_violated(const Clause& clause, Labels labels, KeyedRows& out) {
  if (clause.total && count_holds(*clause.total)) return;
  if (!gather(clause)) return;
  if (clause.total) return write_total(clause, *clause.total, &labels, out);
  for (std::size_t m = 0; m < choices_.size(); ++m) {
    while (options_[option_starts_[m] + choices_[m]].holds(labels)) ++choices_[m];
  }
  write_chosen(clause, out);
}

void Grounder::write_all(const Clause& clause, std::optional<int> penalty, std::size_t most_terms,
                         KeyedRows& out) {
  const auto is_repeat = [this](const Atom& atom) { return key_row(atom) != join.entry(atom).row; };
  if (std::ranges::any_of(clause.body.atoms, is_repeat) || !gather(clause)) return;
  if (penalty) literals_.push_back({*penalty, true, 1});
  if (clause.total) return write_total(clause, *clause.total, nullptr, out);
  if (!choices_.empty() && !simplify(literals_)) return;
  do {
    write_chosen(clause, out);
  } while (out.rows.nonzeros() <= most_terms && next_choices());
}

void Grounder::append_slacks(const Clause& clause, Labels labels, std::vector<Slack>& slacks) {
  const std::size_t first = slacks.size();
  KeyedRows found;
  join.run(clause, Join::Matches::actual, [&] {
    if (add_key(clause, {}, found)) slacks.push_back({{}, totals_.slack_under(clause.total.value(), labels)});
    return false;
  });
  for (int k = 0; k < found.keys.size(); ++k) slacks[first + k].constraint = describe(found.keys[k]);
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

/// Sets the literals and the options of the present match. Returns false if no labelling can break it.
bool Grounder::gather(const Clause& clause) {
  literals_.clear();
  options_.clear();
  option_starts_.assign(1, 0);
  add_atoms(clause.body, join, facts, literals_);
  for (const Body& denied : clause.body.denied) {
    const auto must_fail = [&] {
      add_match(denied, join, facts, options_);
      expect_room(literals_.size() + options_.size(), join);
      const int count = static_cast<int>(options_.size()) - option_starts_.back();
      if (count > 1) option_starts_.push_back(static_cast<int>(options_.size()));
      if (count != 1) return count == 0;
      literals_.push_back(!options_.back());
      options_.pop_back();
      return false;
    };
    if (denied.decided && join.run(denied, Join::Matches::possible, std::cref(must_fail))) return false;
  }
  choices_.assign(option_starts_.size() - 1, 0);
  if (clause.derives) derived_->begin(program_.rules[clause.rule].line);
  return std::ranges::all_of(clause.premises, [this](const Total& own) { return add_premise(own); });
}

/// Returns false if the premise never holds.
bool Grounder::add_premise(const Total& premise) {
  const std::optional<Derived::Truth> truth = derived_->truth_of(totals_.write(premise, false)[0]);
  if (!truth) join.fail(kTooLargeRow);
  const bool is_denied = premise.sign == Sign::unequal;
  if (truth->literal) literals_.push_back(is_denied ? !*truth->literal : *truth->literal);
  return truth->literal || truth->always != is_denied;
}

const std::vector<LabelLiteral>* Grounder::conjunction_of(const Clause& clause) {
  return gather(clause) && simplify(literals_) ? &literals_ : nullptr;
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
  for (const Slot slot : clause.keyed) out.keys.push(std::bit_cast<std::array<int, 2>>(join.value(slot)));
  for (const int number : tail) out.keys.push(number);
  return out.keys.close().is_new;
}

void Grounder::write_chosen(const Clause& clause, KeyedRows& out) {
  if (!choices_.empty()) chosen_ = literals_;
  std::vector<LabelLiteral>& literals = choices_.empty() ? literals_ : chosen_;
  for (std::size_t m = 0; m < choices_.size(); ++m)
    literals.push_back(!options_[option_starts_[m] + choices_[m]]);
  if (simplify(literals) && add_key(clause, choices_, out))
    out.rows.close_at_most(add_literals(literals, 1, out.rows) - 1);
}

/// Whether a plain count is within its limit, which only the labels that are on are needed to tell. Any other
/// total is judged by its row.
bool Grounder::count_holds(const Total& total) {
  const Sum& sum = total.sides[0].sum;
  if (!total.is_plain_count() || sum.may_repeat) return false;
  const Value given = join.value(total.limit);
  const double limit = given.is_symbol() ? join.number(total.limit, "limit").real : given.number();
  if (total.sign == Sign::at_most && join.has_at_most(sum.body, limit)) return true;
  int count = 0;
  const auto add = [&] { return ++count > limit; };
  join.run(sum.body, Join::Matches::actual, std::cref(add));
  return (count <= limit || total.sign == Sign::at_least) && (count >= limit || total.sign == Sign::at_most);
}

/// With `labels`, only the rows that those violate are added.
void Grounder::write_total(const Clause& clause, const Total& total, const Labels* labels, KeyedRows& out) {
  const Rows& judged = totals_.write(total, literals_.empty());
  if (!simplify(literals_)) return;
  sides_.clear();
  for (int r = 0; r < judged.size(); ++r) {
    if (judged[r].always_holds()) continue;
    if (literals_.empty()) sides_.append(judged[r]);
    for (const double sign : {1, -1}) {
      if (!literals_.empty()) write_side(judged[r], sign);
    }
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
  auto next_two = [&, at = 1]() mutable { return std::array{key[at++], key[at++]}; };
  for (const Atom& atom : clause.body.atoms) join.restore(atom, std::bit_cast<Entry>(next_two()));
  for (const Slot slot : clause.keyed) join.restore(slot, std::bit_cast<Value>(next_two()));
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
