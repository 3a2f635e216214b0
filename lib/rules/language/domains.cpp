#include "rules/language/domains.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "base/disjoint_sets.h"
#include "rules/language/program.h"

namespace amortix::detail::rules {
namespace {

class DomainFinder {
 public:
  DomainFinder(Source source, Program& program) : source_{source}, program_{program} {
    for (int p = 0; p < std::ssize(program.predicates); ++p) {
      first_columns_.push_back(static_cast<int>(columns_.size()));
      for (int c = 0; c <= program.predicates[p].arity(); ++c) columns_.push_back({{p, c}});
    }
    sets_.reset(static_cast<int>(columns_.size()));
    scales_ = sets_;
  }

  void add(const syntax::Declaration& declaration) {
    const int first = first_columns_[program_.find(declaration.name)];
    const std::size_t arity = program_.predicates[program_.find(declaration.name)].arity();
    for (std::size_t i = 0; i < declaration.table.size(); ++i)
      columns_[first + i % arity].uses.constants.push_back(declaration.table[i]);
    columns_[first + arity].uses.labels = declaration.labels;
    if (declaration.symmetric) match(first, first + 1);
  }

  void add(const Structure& structure) {
    const int items = first_columns_[structure.predicate];
    match(items, items + 1);
    columns_[items].uses.is_measured |= structure.is_projective;
    for (const int keys : structure.apart_by) {
      match(items, first_columns_[keys]);
      columns_[first_columns_[keys] + 1].uses.is_matched = true;
    }
  }

  void add(const Pattern& pattern) {
    const int first = first_columns_[pattern.predicate],
              last = first + program_.predicates[pattern.predicate].arity() - 1;
    for (int column = first; column < last; ++column) columns_[column].uses.is_matched = true;
    columns_[last].uses.is_measured = true;
  }

  void add(const syntax::Rule& rule) {
    variables_.clear();
    ordered_.clear();
    Scope scope;
    add(rule.body, scope);
    add(rule.head, scope);
    if (rule.cost) measure(*rule.cost, scope);
    for (const Variable& variable : variables_) conclude(variable);
    for (const auto& [left, right] : ordered_) {
      const std::vector<int>&first = variables_[resolved(left)].columns,
            &second = variables_[resolved(right)].columns;
      if (!first.empty() && !second.empty()) scales_.join(first[0], second[0]);
    }
  }

  /// A definition may name a value outright, and that value need be no label.
  void add_definition(const syntax::Rule& definition) {
    add(definition);
    const syntax::Condition& head = definition.head[0];
    for (int column = first_columns_[program_.find(head.predicate)];
         const syntax::Expression& term : head.terms) {
      const auto is_only_here = [column](const Variable& own) { return own.columns == std::vector{column}; };
      columns_[column++].holds_others |= term.constant || std::ranges::any_of(variables_, is_only_here);
    }
  }

  void finish() {
    std::vector<int> domains = sets_.roots();
    program_.domains.resize(renumber(domains));
    for (int c = 0; Column & own : columns_) {
      if (own.holds_others) own.labels_of.clear();
      for (const syntax::Term& constant : own.uses.constants) expect_label(constant, own.labels_of);
      own.uses.has_items = own.origin.predicate < program_.decided && !is_label(own.origin);
      merge(own.uses, program_.domains[domains[c]]);
      program_.domains[domains[c]].scale = scales_.root(c);
      program_.predicates[own.origin.predicate].columns.push_back({domains[c++], std::move(own.labels_of)});
    }
  }

 private:
  using Form = syntax::Expression::Form;
  using Scope = std::unordered_map<std::string_view, int>;

  struct Column {
    Origin origin;
    Domain uses = {};
    std::vector<int> labels_of = {};
    bool holds_others = false;  // Some rule takes its values for something other than labels.
  };

  /// Variables that a rule compares by "=" or "!=" count as one.
  struct Variable {
    std::string_view first_mention = {};
    int mentions = 0;
    int merged_into = -1;
    std::vector<int> columns = {};
    Domain uses = {};
  };

  [[nodiscard]] bool is_label(Origin origin) const {
    return origin.column == program_.predicates[origin.predicate].arity();
  }

  void merge(const Domain& part, Domain& whole) const {
    const auto is_number = [this](const syntax::Term& term) {
      return !program_.symbols.plain(term.constant.value_or(Value{})).is_string;
    };
    whole.has_items |= part.has_items;
    whole.is_measured |= part.is_measured;
    whole.is_computed |= part.is_computed;
    whole.is_matched |= part.is_matched || !part.constants.empty();
    whole.has_numbers |=
        std::ranges::any_of(part.labels, is_number) || std::ranges::any_of(part.constants, is_number);
    whole.labels.insert(whole.labels.end(), part.labels.begin(), part.labels.end());
    whole.constants.insert(whole.constants.end(), part.constants.begin(), part.constants.end());
    whole.limits.insert(whole.limits.end(), part.limits.begin(), part.limits.end());
  }

  void match(int column, int other) {
    sets_.join(column, other);
    scales_.join(column, other);
    columns_[column].uses.is_matched = true;
  }

  [[nodiscard]] int resolved(int variable) const {
    while (variables_[variable].merged_into >= 0) variable = variables_[variable].merged_into;
    return variable;
  }

  int mention(const syntax::Term& term, Scope& scope) {
    const auto [known, is_new] = scope.try_emplace(term.text, static_cast<int>(variables_.size()));
    if (is_new) variables_.push_back({term.text});
    const int index = resolved(known->second);
    ++variables_[index].mentions;
    return index;
  }

  /// A variable that stands for what an expression gives, which is in that column unless this is −1.
  int result(int column, Domain uses = {}) {
    variables_.push_back({.mentions = 2, .uses = std::move(uses)});
    if (column >= 0) variables_.back().columns.push_back(column);
    return static_cast<int>(variables_.size()) - 1;
  }

  /// The expression must not be a constant.
  int variable_of(const syntax::Expression& expression, Scope& scope) {
    const syntax::Condition* const call = expression.form == Form::call ? expression.body.data() : nullptr;
    const int predicate = program_.find(call != nullptr ? call->predicate : expression.text);
    const int keys = predicate >= 0 ? program_.predicates[predicate].keys() : -1;
    if (expression.is_name())
      return keys == 0 ? result(first_columns_[predicate]) : mention(expression, scope);
    if (expression.is_total()) {
      add_inner(expression.named, expression.body, expression.operands, scope);
      return result(-1, {.is_measured = true});
    }
    if (predicate < 0) {
      for (const syntax::Expression& operand : call != nullptr ? call->terms : expression.operands)
        measure(operand, scope);
      return result(-1, {.is_measured = true, .is_computed = true});
    }
    add_literal(*call, scope);
    const Kind kind = program_.predicates[predicate].kind;
    const bool looks_up = (kind == Kind::one || kind == Kind::value) && std::ssize(call->terms) == keys;
    return looks_up ? result(first_columns_[predicate] + keys) : result(-1, {.is_measured = true});
  }

  void add_inner(std::span<const syntax::Term> named, const std::vector<syntax::Condition>& body,
                 std::span<const syntax::Expression> terms, Scope scope) {
    for (const syntax::Term& term : named) variables_[mention(term, scope)].uses.is_matched = true;
    add(body, scope);
    for (const syntax::Expression& term : terms) measure(term, scope);
  }

  /// An inner scope takes the variables that are known by then, so all that stand alone are mentioned first.
  void add(const std::vector<syntax::Condition>& conditions, Scope& scope) {
    for (const syntax::Condition& own : conditions) {
      for (const syntax::Expression& term : own.terms) {
        if (term.is_name() && !term.is_wildcard()) --variables_[mention(term, scope)].mentions;
      }
    }
    for (const syntax::Condition& own : conditions) {
      if (own.form == syntax::Condition::Form::literal) {
        add_literal(own, scope);
      } else if (own.form == syntax::Condition::Form::exists) {
        add_inner(own.named, own.body, {}, scope);
      } else if (own.form == syntax::Condition::Form::range) {
        for (const syntax::Expression& term : own.terms) measure(term, scope);
        variables_[variable_of(own.terms[0], scope)].uses.is_computed = true;
      } else if (own.terms[0].is_total()) {
        for (const syntax::Expression& term : own.terms) measure(term, scope);
      } else if (own.sign == Sign::equal || own.sign == Sign::unequal) {
        equate(own.terms[0], own.terms[1], scope);
      } else {
        order(own.terms[0], own.terms[1], scope);
      }
    }
  }

  void add_literal(const syntax::Condition& literal, Scope& scope) {
    for (int column = first_columns_[program_.find(literal.predicate)];
         const syntax::Expression& term : literal.terms) {
      if (term.constant) {
        columns_[column].uses.constants.push_back(term);
      } else if (!term.is_wildcard()) {
        const int variable = variable_of(term, scope);
        variables_[variable].columns.push_back(column);
      }
      ++column;
    }
  }

  void measure(const syntax::Expression& term, Scope& scope) {
    if (term.constant) return;
    const int variable = variable_of(term, scope);
    variables_[variable].uses.is_measured = true;
  }

  void order(const syntax::Expression& left, const syntax::Expression& right, Scope& scope) {
    if (left.constant && right.constant) return;
    if (left.constant) return order(right, left, scope);
    const int first = variable_of(left, scope);
    variables_[first].uses.is_measured = true;
    if (right.constant) return variables_[first].uses.limits.push_back(right);
    const int second = variable_of(right, scope);
    variables_[ordered_.emplace_back(first, second).second].uses.is_measured = true;
  }

  void equate(const syntax::Expression& left, const syntax::Expression& right, Scope& scope) {
    if (left.constant && right.constant) return;
    if (left.constant) return equate(right, left, scope);
    const int first = variable_of(left, scope);
    if (right.constant) return variables_[first].uses.constants.push_back(right);
    const int index = variable_of(right, scope), kept = resolved(first);
    if (index == kept) return;
    const Variable other = std::exchange(variables_[index], {.merged_into = kept});
    Variable& own = variables_[kept];
    own.mentions += other.mentions;
    own.columns.insert(own.columns.end(), other.columns.begin(), other.columns.end());
    merge(other.uses, own.uses);
  }

  void conclude(const Variable& variable) {
    if (variable.columns.empty()) return;
    std::vector<int> labels_of;
    for (const int column : variable.columns) {
      if (is_label(columns_[column].origin)) labels_of.push_back(columns_[column].origin.predicate);
    }
    if (variable.mentions == 1 && !labels_of.empty()) expect_no_label(variable.first_mention, labels_of[0]);
    for (const syntax::Term& constant : variable.uses.constants) expect_label(constant, labels_of);
    merge(variable.uses, columns_[variable.columns[0]].uses);
    for (const int column : variable.columns) {
      if (variable.columns.size() > 1) match(column, variable.columns[0]);
      Column& own = columns_[column];
      if (own.origin.predicate < program_.decided) continue;
      own.holds_others |= labels_of.empty() && (variable.columns.size() > 1 || variable.uses.is_measured);
      for (const int predicate : labels_of) {
        if (std::ranges::count(own.labels_of, predicate) == 0) own.labels_of.push_back(predicate);
      }
    }
  }

  void expect_label(const syntax::Term& term, const std::vector<int>& predicates) const {
    const Value value = term.constant.value_or(Value{});
    if (!predicates.empty() && !program_.has_label(predicates, value))
      source_.fail(term.text, program_.unknown_label(predicates, program_.symbols.plain(value)));
  }

  /// A label without its quotes is a variable, which matches every label.
  void expect_no_label(std::string_view name, int predicate) const {
    const int symbol = program_.symbols.find(name);
    if (symbol < 0 || program_.predicates[predicate].labels.find(Value::of_symbol(symbol)) < 0) return;
    source_.fail(name,
                 fmt::format("{0} is a variable, which matches every label; the label is written {0:?}, "
                             "and _ stands for any",
                             name));
  }

  Source source_;
  Program& program_;
  std::vector<int> first_columns_;  // It has one for each predicate.
  std::vector<Column> columns_;     // Each predicate has one for each argument, and a last one for its label.
  DisjointSets sets_;
  DisjointSets scales_;
  std::vector<Variable> variables_;           // These are the present rule's.
  std::vector<std::pair<int, int>> ordered_;  // That rule orders these variables against each other.
};

}  // namespace

void find_domains(const syntax::File& file, Source source, Program& program) {
  DomainFinder finder{source, program};
  for (const syntax::Declaration& declaration : file.declarations) finder.add(declaration);
  for (const Structure& structure : program.structures) finder.add(structure);
  for (const Pattern& pattern : program.patterns) finder.add(pattern);
  for (const syntax::Rule& table : file.tables) finder.add(table);
  for (const syntax::Rule& definition : file.definitions) finder.add_definition(definition);
  for (const syntax::Rule& rule : file.rules) finder.add(rule);
  finder.finish();
}

}  // namespace amortix::detail::rules
