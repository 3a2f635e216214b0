#include "rules/hard_rules.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/parameters.h"

namespace amortix::detail::rules {
namespace {

// A pass of this many steps takes some seconds, and a search needs many passes.
constexpr std::int64_t kMostStepsOfPass = 1'000'000'000;

// A pass ends early once it has found this much, which is enough for the search to work on.
constexpr int kMostViolatedRows = 100'000;
constexpr std::size_t kMostViolatedTerms = 4'000'000;

// The rows are few if listing them takes a few hundredths of a second, or if they grow only in step with the
// variables, as those along a sequence do.
constexpr std::size_t kMostTermsOfFew = 300'000;
constexpr std::size_t kTermsOfFewPerVariable = 100;
constexpr std::int64_t kStepsPerTermOfFew = 13;

// An export of more would take over a gigabyte.
constexpr std::size_t kMostListedTerms = 10'000'000;
constexpr std::size_t kTermsOfBatch = 10'000;

// Every problem with new tuples may pay this much, which is about a second.
constexpr std::int64_t kMostStepsForFaults = 20'000'000;

constexpr std::int64_t kWorkPerStep = 10, kWorkPerRow = 50;

// Following a change costs about this many steps before its joins begin.
constexpr std::int64_t kStepsOfChange = 8;

// A smaller class is solved sooner by its diagram.
constexpr int kFewestVariablesOfMatching = 100;

}  // namespace

HardRules::HardRules(const Program& program, Instance& instance, Derived* derived)
    : program_{program},
      instance_{instance},
      derived_{derived},
      facts_{std::make_unique<Facts>(program, instance)},
      grounder_{std::make_unique<Grounder>(program, *facts_, derived)},
      tables_{program, *grounder_, instance},
      written_{program, *grounder_, derived} {
  dormant = program.hard.empty();
  for (int predicate = 0; predicate < program.decided; ++predicate) watched_.push_back(predicate);
  for (const Definition& own : program.definitions) {
    if (program.predicates[own.predicate].is_decided) watched_.push_back(own.predicate);
  }
}

void HardRules::load() {
  last_labels_.clear();
  const Facts::Change change = facts_->load();
  has_new_tuples_ =
      change == Facts::Change::tuples || (change == Facts::Change::limits && !written_.move_remainders());
  if (instance_.lists[0].shape == ItemKind::Shape::tuple) instance_.variant = facts_->signature();
  try {
    if (change == Facts::Change::tuples && !program_.tables.empty()) tables_.ground();
    if (!program_.tables.empty()) has_new_tuples_ |= tables_.load();
    if (change == Facts::Change::none) {
      if (!is_matching_) is_matching_ = binds_matching();
      return;
    }
    has_few_rows_.reset();
    is_matching_.reset();
    if (has_new_tuples_) written_.ground();
    // Problems that have only numbers, and nothing written, agree in all that `sort_clauses` looks at.
    const bool is_plain = written_.is_idle() && !facts_->has_symbols();
    if (!std::exchange(was_plain_, is_plain) || !is_plain) sort_clauses();
    for (const Clause* clause : suspects_) {
      if (may_fail_by_kinds(*clause) || may_repeat_terms(*clause)) look_for_faults(*clause);
    }
  } catch (...) {
    facts_->forget();
    throw;
  }
}

/// Tuples that have returned once are likely to return again. If their rows amount to a matching, later
/// problems then need no join, and share one oracle.
bool HardRules::binds_matching() {
  const auto is_count = [](const Clause* clause) { return clause->total && clause->total->is_plain_count(); };
  return instance_.lists[0].shape == ItemKind::Shape::tuple &&
         instance_.layout.variables() >= kFewestVariablesOfMatching && program_.soft.empty() &&
         program_.structures.empty() && program_.patterns.empty() && program_.tables.empty() &&
         derived_ == nullptr && !program_.hard.empty() && std::ranges::all_of(program_.hard, is_count) &&
         has_few_rows() && matching_.bind(instance_.layout, listed_.rows);
}

void HardRules::offer_components(Objective /*scores*/, Subproblems& components) {
  if (is_matching_ != true) return;
  Subproblem& component = components.add("matching", 0, instance_.decisions);
  component.oracle = &matching_;
  component.oracle_name = "matching";
}

void HardRules::sort_clauses() {
  joined_.clear();
  suspects_.clear();
  for (const Clause* clause : program_.hard) {
    if (written_.has(*clause)) continue;
    joined_.push_back(clause);
    if (may_fail_by_kinds(*clause) || (clause->total && clause->total->sides[0].sum.may_repeat))
      suspects_.push_back(clause);
  }
}

bool HardRules::may_fail_by_kinds(const Clause& clause) const {
  const auto may_differ = [this](auto slots) {
    return facts_->may_differ_in_kind(slots.first, slots.second);
  };
  return clause.may_fail || std::ranges::any_of(clause.alike, may_differ);
}

bool HardRules::may_repeat_terms(const Clause& clause) const {
  if (!clause.total || !clause.total->sides[0].sum.may_repeat) return false;
  const std::optional<Origin> weights = clause.total->sides[0].sum.weight_table;
  return weights && !facts_->table(weights->predicate).is_decided_by_others(weights->column);
}

/// A string where a number belongs, a tuple that is not listed, or a sum with two terms for one value, is an
/// error whatever the scores are. Where the groundings are too many to look at, it is found only if the
/// search comes upon it.
void HardRules::look_for_faults(const Clause& clause) try {
  const auto write = [&] {
    spare_.clear();
    grounder_->write_all(clause, std::nullopt, 0, spare_);
    return false;
  };
  grounder_->join.begin({}, kMostStepsForFaults, nullptr);
  grounder_->join.run(clause, Join::Matches::possible, std::cref(write));
} catch (const Join::Stopped&) {
}

void HardRules::separate(Labelling& labelling, RowSink& sink) {
  const Labels labels = labelling.labels();
  if (is_matching_ == true) return listed_.offer_violated(labels, sink);
  if (written_.rows.rows.size() > 0) written_.rows.offer_violated(labels, sink);
  if (joined_.empty()) return;
  Join& join = grounder_->join;
  join.begin(labels, kMostStepsOfPass, &sink);
  try {
    if (last_labels_.empty() || !join_changes(labels)) join_all(labels);
  } catch (const Join::Stopped& stopped) {
    last_labels_.clear();
    if (stopped.by_time) return;
    join.fail(fmt::format(
        "finding its violated groundings takes over {} steps; let its literals share more variables",
        kMostStepsOfPass));
  }
  sink.add_work(kWorkPerStep * join.steps() + kWorkPerRow * violated_.rows.size());
  violated_.offer_to(sink);
}

/// Returns true once the pass has found enough.
bool HardRules::add_violated(const Clause& clause, Labels labels) {
  grounder_->write_violated(clause, labels, violated_);
  return violated_.rows.size() >= kMostViolatedRows || violated_.rows.nonzeros() >= kMostViolatedTerms;
}

void HardRules::join_all(Labels labels) {
  Join& join = grounder_->join;
  const std::int64_t before = join.steps();
  last_labels_.clear();
  violated_.clear();
  const Clause* clause = nullptr;
  const auto add = [&] { return add_violated(*clause, labels); };
  const Join::Found found = std::cref(add);
  for (const Clause* own : joined_) {
    if (join.run(*(clause = own), Join::Matches::actual, found)) return;
  }
  steps_of_all_ = join.steps() - before + instance_.decisions;
  const ItemList& last = facts_->list(watched_.back());
  last_labels_.assign(labels.begin(), labels.begin() + last.first_group + last.groups());
}

/// Returns false as soon as it has cost as much as a pass over all clauses.
bool HardRules::join_changes(Labels labels) {
  changed_.clear();
  each_change(last_labels_, labels, [this](int group) { changed_.push_back(group); });
  if (std::ssize(changed_) * kStepsOfChange > steps_of_all_) return false;

  std::swap(violated_, spare_);
  violated_.clear();
  for (int r = 0; r < spare_.rows.size(); ++r) {
    if (!spare_.rows[r].holds(labels) && violated_.keys.add(spare_.keys[r]).is_new)
      violated_.rows.append(spare_.rows[r]);
  }
  for (auto predicate = watched_.begin(); const int g : changed_) {
    while (g >= facts_->list(*predicate).first_group + facts_->list(*predicate).groups()) ++predicate;
    const ItemList& list = facts_->list(*predicate);
    const int offset = g - list.first_group, before = std::exchange(last_labels_[g], labels[g]);
    if (offset < 0) continue;  // No rule speaks of this group.
    const bool within_budget =
        list.multi_label
            ? join_change(*predicate, {offset / list.width(), offset % list.width()}, labels[g] == 1, labels)
            : join_change(*predicate, {offset, labels[g]}, true, labels) &&
                  join_change(*predicate, {offset, before}, false, labels);
    if (!within_budget) return false;
  }
  return true;
}

/// Follows the triggers of an item's label that has been turned on or off. Returns false to give up.
bool HardRules::join_change(int predicate, Entry entry, bool on, Labels labels) {
  Join& join = grounder_->join;
  const Table& table = facts_->table(predicate);
  const Predicate& own = program_.predicates[predicate];
  for (const int list : {0, 1 + entry.label}) {
    if (list > 0 && own.has_open_labels) break;
    for (const Trigger& trigger : own.triggers[list]) {
      if (!(on ? trigger.when_on : trigger.when_off) || written_.has(*trigger.clause)) continue;
      const auto add = [&] { return add_violated(*trigger.clause, labels); };
      for (const int row : {entry.row, table.mirror_of(entry.row)}) {
        if (row >= 0 && join.run(trigger, {row, entry.label}, std::cref(add))) return false;
      }
      if (join.steps() > steps_of_all_) return false;
    }
  }
  return true;
}

bool HardRules::has_few_rows() const {
  if (has_few_rows_) return *has_few_rows_;
  listed_.clear();
  const std::size_t most =
      std::clamp<std::size_t>(kTermsOfFewPerVariable * instance_.layout.variable(instance_.decisions, 0),
                              kMostTermsOfFew, kMostWrittenTerms);
  grounder_->join.begin({}, kStepsPerTermOfFew * static_cast<std::int64_t>(most), nullptr);
  const auto is_too_many = [&](const Clause* clause) {
    return grounder_->join.run(*clause, Join::Matches::possible, [&] {
      grounder_->write_all(*clause, std::nullopt, most, listed_);
      return listed_.rows.nonzeros() + listed_.rows.size() > most;
    });
  };
  try {
    return has_few_rows_.emplace(written_.rows.rows.nonzeros() <= most &&
                                 std::ranges::none_of(joined_, is_too_many));
  } catch (const Join::Stopped&) {
    return has_few_rows_.emplace(false);
  }
}

void HardRules::list(RowSink& sink) {
  const KeyedRows& written = written_.rows;
  if (has_few_rows()) {
    // The rows come in the order of their clauses, on which saved caches depend.
    for (int w = 0, l = 0; w < written.rows.size() || l < listed_.rows.size();) {
      const bool is_written =
          l == listed_.rows.size() || (w < written.rows.size() && written.keys[w][0] < listed_.keys[l][0]);
      is_written ? written.offer(w++, sink) : listed_.offer(l++, sink);
    }
    return;
  }
  written.offer_to(sink);
  // A sink may describe a row, which a running join does not allow, so a join of its own finds the rows.
  Grounder own{program_, *facts_, derived_};
  own.join.begin({}, kMostStepsOfPass, &sink);
  KeyedRows batch;
  std::size_t terms = 0;
  const auto refuse = [&] {
    own.join.fail("the groundings up to this rule's are too many to write them all out");
  };
  try {
    for (const Clause* clause : joined_) {
      own.join.run(*clause, Join::Matches::possible, [&] {
        own.write_all(*clause, std::nullopt, kMostListedTerms, batch);
        const std::size_t size = batch.rows.nonzeros() + batch.rows.size();
        if (size < kTermsOfBatch) return false;
        if ((terms += size) > kMostListedTerms) refuse();
        batch.offer_to(sink);
        batch.clear();
        return false;
      });
    }
  } catch (const Join::Stopped& stopped) {
    if (!stopped.by_time) refuse();
  }
  batch.offer_to(sink);
}

void HardRules::append_slacks(Labels labels, std::vector<Slack>& slacks) try {
  grounder_->join.begin(labels, kMostStepsOfPass, nullptr);
  for (const Clause* clause : program_.hard) {
    if (clause->total && !clause->derives) grounder_->append_slacks(*clause, labels, slacks);
  }
} catch (const Join::Stopped&) {
  grounder_->join.fail("its groundings are too many to give each one's slack");
}

std::string HardRules::class_key() const {
  if (has_few_rows()) return {};
  std::string key = fmt::format("rules {:?}", program_.text);
  for (const ItemList& list : instance_.lists)
    key += fmt::format(" {} {} {:?}", list.name, list.multi_label, fmt::join(list.labels, ""));
  return key.append(" ").append(facts_->signature());
}

}  // namespace amortix::detail::rules
