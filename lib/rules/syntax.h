// A rules file as it was written; docs/rules-reference.md has the grammar. Every view points into its text.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "amortix/scores.h"
#include "model/value.h"
#include "rules/source.h"

namespace amortix::detail::rules {

enum class Kind { one, any, flag, given };
inline constexpr std::array<std::string_view, 4> kKindWords{"one", "any", "flag", "given"};

enum class Shape { partition, tree, acyclic };
inline constexpr std::array<std::string_view, 3> kShapeWords{"partition", "tree", "acyclic"};

enum class Sign { less, at_most, equal, unequal, at_least, greater };

/// A set of a predicate's columns is one word, and plans are made for each literal of a rule.
inline constexpr int kMostArguments = 32;
inline constexpr int kMostConditions = 1000;

namespace syntax {

struct Term {
  [[nodiscard]] bool is_wildcard() const { return text == "_"; }

  std::string_view text;
  std::optional<Value> constant = std::nullopt;
};

struct Condition {
  enum class Form { literal, comparison, exists, count, sum };

  Form form = Form::literal;
  std::string_view text = {};

  /// These are a literal's terms, the two sides of a comparison, or a total's limit and then a sum's term.
  std::vector<Term> terms = {};
  Sign sign = Sign::equal;

  // These belong to a literal.
  std::string_view predicate = {};
  bool negated = false;
  bool listed = false;

  // These belong to `exists`, `count` and `sum`.
  std::vector<Term> named = {};
  std::vector<Condition> body = {};
};

struct Rule {
  int line = 0;
  std::optional<std::string> name;
  std::string_view text;  ///< It begins after the name.
  std::optional<Term> cost;
  std::vector<Condition> body;
  std::vector<Condition> head;  ///< It is empty for `false`.
  bool needs_all = false;       ///< The head is joined by "&", and otherwise by "|".
};

struct Declaration {
  Kind kind;
  std::string_view name;
  std::vector<std::string> arguments = {};
  std::vector<Term> labels = {};
  bool symmetric = false;
  std::vector<Term> table = {};  ///< The fixed tuples, one after another.
};

struct Structure {
  Shape shape;
  std::string_view predicate;
  std::string_view apart_by = {};
};

struct File {
  std::vector<Declaration> declarations;
  std::vector<Structure> structures;
  std::vector<Rule> rules;
  ScoreKind scores = ScoreKind::undeclared;
  std::string_view scores_line;
};

}  // namespace syntax

[[nodiscard]] bool is_keyword(std::string_view word);

/// Adds the file's strings to `symbols`. Throws a `Fault` unless the text follows the grammar.
[[nodiscard]] syntax::File parse(Source source, Symbols& symbols);

}  // namespace amortix::detail::rules
