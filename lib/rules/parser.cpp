// Recursive descent, with two tokens in hand. Nothing nests more than one level deep.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "base/json_strings.h"
#include "base/text.h"
#include "rules/lexer.h"
#include "rules/syntax.h"

namespace amortix::detail::rules {
namespace {

using syntax::Condition;
using Form = Condition::Form;

// These follow the order of `Sign`.
constexpr std::array<std::string_view, 6> kSignMarks{"<", "<=", "=", "!=", ">=", ">"};

constexpr std::array<std::string_view, 20> kKeywords{
    "acyclic", "any",    "apart", "by", "cost", "count",     "exists", "false", "flag",      "for",
    "given",   "listed", "not",   "of", "one",  "partition", "scores", "sum",   "symmetric", "tree"};

constexpr std::size_t kMostTokenShown = 40;

class Parser {
 public:
  Parser(Source source, Symbols& symbols) : source_{source}, symbols_{symbols}, lexer_{source} {}

  syntax::File parse() && {
    while (lexer_.next_statement()) {
      now_ = lexer_.next();
      next_ = lexer_.next();
      start_ = now_.text;
      statement();
    }
    return std::move(file_);
  }

 private:
  Token advance() {
    last_ = std::exchange(now_, std::exchange(next_, lexer_.next()));
    return last_;
  }

  bool take(std::string_view word) {
    if (now_.text != word) return false;
    advance();
    return true;
  }

  template <class Choice, std::size_t Count>
  std::optional<Choice> take_one_of(const std::array<std::string_view, Count>& words) {
    const auto found = std::ranges::find(words, now_.text);
    if (found == words.end()) return std::nullopt;
    advance();
    return static_cast<Choice>(found - words.begin());
  }

  /// The text from `first` to the last token that was taken.
  [[nodiscard]] std::string_view since(std::string_view first) const {
    return {first.data(), last_.text.data() + last_.text.size()};
  }

  [[noreturn]] void expected(std::string_view wanted) const {
    if (now_.kind == Token::Kind::end)
      source_.fail(now_.text,
                   fmt::format("expected {}, but the line ends; to go on, indent the next one", wanted));
    const std::string_view found = now_.text.size() <= kMostTokenShown ? now_.text : "a long one";
    std::string cause = now_.kind == Token::Kind::string
                            ? fmt::format("expected {}, but found a string", wanted)
                            : fmt::format("expected {}, but found {:?}", wanted, found);
    for (const Token& near : {now_, last_}) {
      if (is_keyword(near.text) || !is_keyword(lower_case(near.text))) continue;
      source_.fail(near.text, fmt::format("{}; the keyword is written {:?}", cause, lower_case(near.text)));
    }
    const std::string_view gap{last_.text.data(), now_.text.data()};
    if (count_lines(gap) > 0) cause += "; an indented line continues the one before";
    source_.fail(now_.text, cause);
  }

  void expect(std::string_view word, std::string_view wanted) {
    if (!take(word)) expected(wanted);
  }

  void expect_end(std::string_view others) const {
    if (now_.kind != Token::Kind::end) expected(fmt::format("{}the end of the line", others));
  }

  std::string_view name(std::string_view wanted) {
    if (now_.kind != Token::Kind::name) expected(wanted);
    return advance().text;
  }

  std::string string() {
    const std::string_view text = advance().text;
    if (text.find('\\') == std::string_view::npos) return std::string{text.substr(1, text.size() - 2)};
    std::optional<std::string> plain = unquoted(text);
    if (!plain)
      source_.fail(text, R"(expected the escapes of JSON in this string, such as \\, \" or \u00e9)");
    return std::move(*plain);
  }

  syntax::Term constant(std::string_view wanted) {
    const std::string_view text = now_.text;
    if (now_.kind == Token::Kind::string) return {text, symbols_.string(string())};
    const std::optional<double> number = now_.kind == Token::Kind::number ? to_number(text) : std::nullopt;
    if (!number) expected(now_.kind == Token::Kind::number ? "a finite number" : wanted);
    advance();
    return {text, symbols_.number(text, *number)};
  }

  syntax::Term term() {
    return now_.kind == Token::Kind::name ? syntax::Term{advance().text}
                                          : constant("a variable, a number or a string");
  }

  /// Calls `read` for each item of a list with commas.
  template <class Read>
  void short_list(int most, const Read& read) {
    for (int count = 0; count == 0 || take(","); ++count) {
      if (count == most) source_.fail(now_.text, fmt::format("expected at most {} items in this list", most));
      read();
    }
  }

  void statement() {
    last_ = now_;
    if (const auto kind = take_one_of<Kind>(kKindWords)) return declaration(*kind);
    if (const auto shape = at_comparison() ? std::nullopt : take_one_of<Shape>(kShapeWords))
      return structure(*shape);
    if (!take("scores")) return rule();
    if (!file_.scores_line.empty()) source_.fail(start_, "expected one line that says what the scores are");
    const auto kind = take_one_of<ScoreKind>(std::array<std::string_view, 2>{"additive", "probabilities"});
    if (!kind) expected(R"("probabilities" or "additive")");
    file_.scores = *kind;
    file_.scores_line = since(start_);
    expect_end("");
  }

  void declaration(Kind kind) {
    syntax::Declaration& own =
        file_.declarations.emplace_back(syntax::Declaration{kind, name("the name of a predicate")});
    if (is_keyword(own.name) || own.name == "id" || own.name == "_")
      source_.fail(own.name,
                   fmt::format("expected another name for the predicate, since {:?} is reserved", own.name));
    expect("(", "\"(\" and the names of the arguments");
    short_list(kMostArguments, [&] { own.arguments.emplace_back(name("the name of an argument")); });
    expect(")", "\",\" or \")\"");
    symmetry(own);
    const bool has_labels = kind == Kind::one || kind == Kind::any;
    if (has_labels) {
      expect("of", R"("of" and the labels)");
      do own.labels.push_back(constant("a label, which is a string in double quotes or a number"));
      while (take(","));
    }
    if (kind == Kind::given && take("=")) {
      do tuple(own);
      while (take(","));
    }
    symmetry(own);
    expect_end(has_labels || !own.table.empty() ? R"("," or )" : kind == Kind::given ? R"("=" or )" : "");
  }

  void structure(Shape shape) {
    syntax::Structure& own =
        file_.structures.emplace_back(syntax::Structure{shape, name("the name of a predicate")});
    const bool may_part = shape == Shape::partition;
    if (!may_part || !take("apart")) return expect_end(may_part ? R"("apart by" or )" : "");
    expect("by", R"("by" and a given predicate of (item, key))");
    own.apart_by = name("the name of a given predicate of (item, key)");
    expect_end("");
  }

  void symmetry(syntax::Declaration& own) {
    if (!take("symmetric")) return;
    if (own.arguments.size() != 2)
      source_.fail(last_.text, "expected two arguments for a symmetric predicate");
    own.symmetric = true;
  }

  void tuple(syntax::Declaration& own) {
    const std::string_view first = now_.text;
    const std::size_t before = own.table.size();
    expect("(", R"(a tuple in brackets, such as ("a", 1))");
    short_list(kMostArguments, [&] { own.table.push_back(constant("a number or a string")); });
    expect(")", "\",\" or \")\"");
    if (const std::size_t found = own.table.size() - before; found != own.arguments.size()) {
      source_.fail(since(first), fmt::format("expected as many values as {} has arguments, {}, but found {}",
                                             own.name, own.arguments.size(), found));
    }
  }

  void rule() {
    syntax::Rule& own = file_.rules.emplace_back();
    own.line = lexer_.line();
    conditions_ = 0;
    if (now_.kind == Token::Kind::string && next_.text == ":") {
      own.name = string();
      advance();
    }
    const std::string_view first = now_.text;
    if (!at_comparison() && take("cost")) {
      own.cost = term();
      expect(":", R"(":" after the cost)");
    }
    if (now_.kind == Token::Kind::string && (next_.text == ":" || next_.text == "cost"))
      source_.fail(now_.text, R"(expected one name first and then the cost, as in "name": cost 1: ...)");
    // Whether the first conditions are a body is known only once an arrow follows them.
    head(own);
    if (now_.text == "->") {
      if (own.head.empty()) source_.fail(last_.text, R"(expected a condition; "false" can only be a head)");
      if (!own.needs_all && own.head.size() > 1)
        source_.fail(joint_, R"(expected "&"; for a body with "|", write a rule for each side)");
      own.body = std::exchange(own.head, {});
      expect_plain(own.body);
      advance();
      head(own);
    }
    own.text = since(first);
    expect_end(own.head.empty() ? "" : own.body.empty() ? R"("&", "|", "->" or )" : R"("&", "|" or )");
    check_head(own);
  }

  void head(syntax::Rule& own) {
    own.needs_all = false;
    if (!at_comparison() && take("false")) return;
    own.head.push_back(condition(true));
    joint_ = now_.text;
    own.needs_all = joint_ == "&";
    while (now_.text == "&" || now_.text == "|") {
      if (now_.text != joint_)
        source_.fail(
            now_.text,
            fmt::format(R"(expected {:?}; "&" and "|" cannot be mixed, so write two rules)", joint_));
      advance();
      own.head.push_back(condition(true));
    }
  }

  void expect_plain(const std::vector<Condition>& body) const {
    for (const Condition& own : body) {
      if (own.form != Form::literal && own.form != Form::comparison)
        source_.fail(own.text, R"(expected a literal or a comparison; this can only stand after "->")");
    }
  }

  void check_head(const syntax::Rule& rule) const {
    for (const Condition& own : rule.head) {
      if (own.form == Form::comparison)
        source_.fail(own.text,
                     R"(expected a literal; a comparison stands before "->", as in "... & a >= b -> false")");
      if (own.form != Form::literal && rule.head.size() > 1 && (rule.needs_all || own.form != Form::exists))
        source_.fail(own.text, "expected a literal; this needs a rule of its own");
    }
  }

  [[nodiscard]] bool at_comparison() const {
    return std::ranges::find(kSignMarks, next_.text) != kSignMarks.end() || next_.text == "==" ||
           now_.kind == Token::Kind::number || now_.kind == Token::Kind::string;
  }

  Condition condition(bool may_nest) {
    const std::string_view first = now_.text;
    if (++conditions_ > kMostConditions)
      source_.fail(
          first, fmt::format("expected at most {} conditions in a rule; use a given table", kMostConditions));
    const bool nests = !at_comparison() && (first == "exists" || first == "count" || first == "sum");
    if (nests && !may_nest)
      source_.fail(first, "expected a literal or a comparison; exists, count and sum do not nest");
    Condition own = nests ? scope() : at_comparison() ? comparison() : literal();
    own.text = since(first);
    return own;
  }

  Condition comparison() {
    Condition own{.form = Form::comparison, .terms = {term()}};
    const auto sign = take_one_of<Sign>(kSignMarks);
    if (!sign) expected(R"("<", "<=", "=", "!=", ">=" or ">")");
    own.sign = *sign;
    own.terms.push_back(term());
    return own;
  }

  Condition literal() {
    Condition own;
    own.negated = take("not");
    own.listed = take("listed");
    if (is_keyword(now_.text)) expected("the name of a predicate");
    own.predicate = name(own.negated || own.listed ? "the name of a predicate" : "a literal, such as p(x)");
    expect("(", fmt::format("\"(\" and the terms of {}", own.predicate));
    short_list(kMostArguments + 1, [&] { own.terms.push_back(term()); });
    expect(")", "\",\" or \")\"");
    return own;
  }

  Condition scope() {
    const std::string_view word = advance().text;
    Condition own{.form = word == "exists" ? Form::exists : word == "count" ? Form::count : Form::sum};
    expect("(", "\"(\"");
    if (own.form == Form::sum) {
      own.terms.push_back(term());
      expect("for", R"("for" and the variables to sum over)");
    }
    short_list(kMostArguments, [&] { own.named.push_back({name("a variable")}); });
    expect(":", R"("," or ":")");
    do own.body.push_back(condition(false));
    while (take("&"));
    expect(")", "\"&\" or \")\"");
    if (own.form == Form::exists) return own;
    if (!is_among(now_.text, {"<=", "=", ">="})) expected(R"("<=", "=" or ">=")");
    own.sign = take_one_of<Sign>(kSignMarks).value_or(Sign::equal);
    own.terms.insert(own.terms.begin(), term());
    return own;
  }

  Source source_;
  Symbols& symbols_;
  Lexer lexer_;
  syntax::File file_;
  Token last_{}, now_{}, next_{};
  std::string_view start_;  // This is the first token of the statement.
  std::string_view joint_;  // This is the token after the first condition of a body or head.
  int conditions_ = 0;
};

}  // namespace

bool is_keyword(std::string_view word) { return std::ranges::binary_search(kKeywords, word); }

syntax::File parse(Source source, Symbols& symbols) { return Parser{source, symbols}.parse(); }

}  // namespace amortix::detail::rules
