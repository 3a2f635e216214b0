#include "constraints/derived.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "model/conditional_row.h"
#include "model/reach.h"

namespace amortix::detail {
namespace {

using Conjunctions = std::span<const std::span<const LabelLiteral>>;

Reach reach_of(const Layout& layout, std::span<const Term> terms) {
  Reach reach;
  Row{terms, 0, 0}.each_group([&](int /*group*/, auto own) { reach += Reach{layout, own}; });
  return reach;
}

/// If the conjunctions each need another label of one group, these are those labels. At most one then holds.
std::vector<LabelLiteral> cases_of(Conjunctions conjunctions) {
  for (const LabelLiteral first : conjunctions[0]) {
    std::vector<LabelLiteral> cases;
    for (const std::span<const LabelLiteral> own : conjunctions) {
      const auto found = std::ranges::lower_bound(own, first.group, {}, &LabelLiteral::group);
      if (found == own.end() || found->group != first.group || found->off) break;
      cases.push_back(*found);
    }
    std::vector<LabelLiteral> sorted = cases;
    std::ranges::sort(sorted);
    if (cases.size() == conjunctions.size() && std::ranges::adjacent_find(sorted) == sorted.end())
      return cases;
  }
  return {};
}

}  // namespace

void Derived::clear() {
  layout_ = instance_.layout;
  own_layout_.clear();
  groups_.clear();
  meanings_.clear();
  for (Rows* rows : {&rows_, &dividends_}) rows->clear();
  required_.clear();
  has_oracles_ = false;
  asked_.clear();
  answers_.clear();
}

LabelLiteral Derived::add_flag() {
  groups_.push_back({line_, rows_.size()});
  for (Layout* layout : {&layout_, &own_layout_}) layout->add(1, 2);
  return {layout_.groups() - 1, false, 1};
}

/// Adds the row that the literals do not all hold.
void Derived::forbid(std::vector<LabelLiteral>& literals) {
  if (simplify(literals)) rows_.close_at_most(add_literals(literals, 1, rows_) - 1);
}

/// Adds a flag for the conjunctions. Each has a *selector*, which is a literal that holds wherever it does.
/// Where the flag is on, some selector holds, and so does the conjunction of each one that holds.
void Derived::write_disjunction(Conjunctions conjunctions, std::span<const LabelLiteral> selectors) {
  const LabelLiteral flag = add_flag();
  if (std::ranges::any_of(conjunctions, &std::span<const LabelLiteral>::empty))
    return forbid(clause_ = {!flag});
  for (std::size_t c = 0; c < conjunctions.size(); ++c) {
    clause_.assign(conjunctions[c].begin(), conjunctions[c].end());
    clause_.push_back(!flag);
    forbid(clause_);
    for (const LabelLiteral own : conjunctions[c]) {
      clause_ = {flag, !own};
      if (conjunctions.size() > 1) clause_.push_back(selectors[c]);
      forbid(clause_);
    }
  }
  if (conjunctions.size() == 1) return;
  clause_ = {flag};
  for (const LabelLiteral selector : selectors) clause_.push_back(!selector);
  forbid(clause_);
}

LabelLiteral Derived::all_of(std::span<const LabelLiteral> literals) {
  if (literals.size() == 1) return literals[0];
  write_disjunction({&literals, 1}, {});
  return {layout_.groups() - 1, false, 1};
}

int Derived::add_disjunctions(const Lists<LabelLiteral>& conjunctions, const Lists<int>& alternatives) {
  std::vector<std::span<const LabelLiteral>> own;
  const auto gather = [&](int list) {
    own.clear();
    for (const int conjunction : alternatives[list]) own.push_back(conjunctions[conjunction]);
  };
  // A conjunction that is no case of one group gets a flag of its own, which then stands for it.
  Lists<LabelLiteral> selectors;
  std::vector<bool> has_flags(alternatives.size());
  for (int list = 0; list < alternatives.size(); ++list, selectors.close()) {
    gather(list);
    if (own.size() == 1 || std::ranges::any_of(own, &std::span<const LabelLiteral>::empty)) continue;
    const std::vector<LabelLiteral> cases = cases_of(own);
    has_flags[list] = cases.empty();
    for (std::size_t c = 0; c < own.size(); ++c) selectors.add(cases.empty() ? all_of(own[c]) : cases[c]);
  }
  const int first = layout_.groups();
  while (meanings_.size() < std::ssize(groups_)) meanings_.close();
  for (int list = 0; list < alternatives.size(); ++list, meanings_.close()) {
    gather(list);
    const auto is_one_label = [](auto literals) { return literals.size() == 1 && !literals[0].off; };
    if (!has_flags[list] && std::ranges::all_of(own, is_one_label)) {
      for (const std::span<const LabelLiteral> literals : own) meanings_.add(literals[0]);
    }
    for (std::size_t c = 0; has_flags[list] && c < own.size(); ++c) own[c] = selectors[list].subspan(c, 1);
    write_disjunction(own, selectors[list]);
  }
  return first;
}

int& Derived::known(std::span<const Term> terms, std::initializer_list<double> numbers) {
  asked_.push(numbers);
  for (const auto [group, label, coefficient] : terms)
    asked_.push(std::array{static_cast<double>(layout_.variable(group, label)), coefficient});
  const auto [number, is_new] = asked_.close();
  return is_new ? answers_.emplace_back(-1) : answers_[number];
}

std::optional<Derived::Truth> Derived::is_at_most(const Row& row, double limit) {
  const Reach reach = reach_of(layout_, row.terms);
  if (reach.most <= limit || reach.least > limit) return Truth{std::nullopt, reach.most <= limit};
  int& group = known(row.terms, {0, 0, limit + 0.0});
  if (group >= 0) return Truth{{{group, false, 1}}};
  const LabelLiteral flag = add_flag();
  group = flag.group;
  for (const double sign : {1, -1}) {
    const std::optional<Lift> lift = add_liftable_side({row.terms, limit + 1, limit}, sign, 1, rows_);
    if (!lift || !lift->is_precise) return std::nullopt;
    rows_.close_at_most(lift->limit +
                        lift->size * add_literals(std::array{sign > 0 ? flag : !flag}, lift->size, rows_));
  }
  return Truth{flag};
}

std::optional<Derived::Truth> Derived::truth_of(const Row& row) {
  const std::optional<Truth> within = is_at_most(row, std::floor(row.upper));
  const std::optional<Truth> below = is_at_most(row, std::ceil(row.lower) - 1);
  if (!within || !below) return std::nullopt;
  if (!below->literal) return below->always ? Truth{} : within;
  if (!within->literal) return within->always ? Truth{!*below->literal} : Truth{};
  std::vector both{*within->literal, !*below->literal};
  if (!simplify(both)) return Truth{};
  int& group =
      known({}, {0, static_cast<double>(within->literal->group), static_cast<double>(below->literal->group)});
  if (group < 0) group = all_of(both).group;
  return Truth{{{group, false, 1}}};
}

int Derived::add_quotient(std::span<const Term> terms, double modulus, double offset) {
  const auto size = static_cast<int>((reach_of(layout_, terms).most - std::min(0.0, offset)) / modulus) + 1;
  groups_.push_back({line_, rows_.size(), dividends_.size()});
  dividends_.append({terms, offset, modulus});
  for (Layout* layout : {&layout_, &own_layout_}) layout->add(1, size);
  return layout_.groups() - 1;
}

int Derived::quotient_of(std::span<const Term> terms, double modulus, double offset) {
  int& group = known(terms, {modulus, offset + 0.0, 0});
  if (group >= 0) return group;
  group = add_quotient(terms, modulus, offset);
  if (layout_.size(group) == 1) return group;
  for (const auto [own, label, coefficient] : terms) rows_.add(own, label, coefficient);
  for (int quotient = 1; quotient < layout_.size(group); ++quotient)
    rows_.add(group, quotient, -modulus * quotient);
  rows_.close(offset, offset + modulus - 1);
  return group;
}

int Derived::required_quotient(std::span<const Term> terms, double modulus, double remainder) {
  return required_.emplace_back(add_quotient(terms, modulus, remainder));
}

void Derived::set_remainder(int congruence, double remainder) {
  dividends_.set_limits(dividend_of(congruence), remainder, modulus_of(congruence));
  congruences_.set_remainder(congruence, remainder);
}

void Derived::load() {
  instance_.add_derived(own_layout_.runs());
  dormant = rows_.size() == 0;
  if (std::exchange(has_oracles_, true)) return;
  std::vector<Congruence> required;
  required.reserve(required_.size());
  for (int congruence = 0; congruence < congruences(); ++congruence) {
    const Row dividend = dividends_[dividend_of(congruence)];
    required.push_back({dividend.terms, dividend.upper, dividend.lower, required_[congruence]});
  }
  congruences_.assign(layout_, std::move(required));
}

void Derived::derive(std::span<int> labels) {
  const int first = first_group();
  for (int k = 0; k < std::ssize(groups_); ++k) {
    int& label = labels[first + k] = 0;
    if (groups_[k].dividend >= 0) {
      const Row dividend = dividends_[groups_[k].dividend];
      label = Congruence{{}, dividend.upper, dividend.lower, 0}.quotient_of(dividend.activity(labels),
                                                                            own_layout_.size(k));
      continue;
    }
    const int end = k + 1 < std::ssize(groups_) ? groups_[k + 1].first_row : rows_.size();
    for (int r = groups_[k].first_row; r < end && label == 0; ++r) label = rows_[r].holds(labels) ? 0 : 1;
  }
}

std::string Derived::describe(RowKey key) const {
  const auto group = std::ranges::upper_bound(groups_, key[0], {}, &Group::first_row) - 1;
  return fmt::format("line {}: derived {} follows from the labels", group->line, group - groups_.begin());
}

}  // namespace amortix::detail
