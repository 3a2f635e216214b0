// Reads a file statement by statement. Rules and definitions are left to rule_parser.h.
// No parsing library is used, since its actions and error messages alone would be as long as this parser.
#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "base/typed_text.h"
#include "model/unit.h"
#include "rules/language/rule_parser.h"

namespace amortix::detail::rules {
namespace {

class Parser : RuleParser {
 public:
  using RuleParser::RuleParser;

  syntax::File parse() && {
    while (next_statement()) statement();
    return std::move(file_);
  }

 private:
  void statement() {
    const std::string_view first = now_.text;
    if (is_one_of(first, {"value", "score", "define", "pattern"}) &&
        (next_.kind != Token::Kind::name || at_operand()))
      return file_.rules.push_back(rule());
    if (first == "define") return file_.definitions.push_back(definition());
    if (first == "score") return score();
    if (take("pattern")) return pattern();
    if (const auto kind = take_one_of<Kind>(kKindWords)) return declaration(*kind);
    if (const auto shape = at_operand() ? std::nullopt : take_one_of<Shape>(kShapeWords))
      return structure(*shape);
    if (!take("scores")) return file_.rules.push_back(rule());
    if (!file_.scores_line.empty()) source_.fail(first, "expected one line that says what the scores are");
    const auto kind = take_one_of<ScoreKind>(std::array<std::string_view, 2>{"additive", "probabilities"});
    if (!kind) expected(R"("probabilities" or "additive")");
    file_.scores = *kind;
    file_.scores_line = since(first);
    expect_end("");
  }

  void declaration(Kind kind) {
    syntax::Declaration& own =
        file_.declarations.emplace_back(syntax::Declaration{kind, name("the name of a predicate")});
    if (kind != Kind::value || now_.text == "(") {
      expect("(", "\"(\" and the names of the arguments");
      short_list(kMostArguments - (kind == Kind::value ? 1 : 0),
                 [&] { own.arguments.emplace_back(name("the name of an argument")); });
      expect(")", "\",\" or \")\"");
    }
    symmetry(own);
    const bool has_labels = kind == Kind::one || kind == Kind::any;
    const bool may_be_fixed = kind == Kind::given || kind == Kind::value;
    if (has_labels) {
      expect("of", R"("of" and the labels)");
      do labels(own);
      while (take(","));
    }
    if (may_be_fixed && take("=")) {
      if (own.arguments.empty()) {
        own.table.push_back(constant("a number or a string"));
        return expect_end("");
      }
      do tuple(own);
      while (take(","));
    }
    symmetry(own);
    expect_end(has_labels || !own.table.empty() ? R"("," or )" : may_be_fixed ? R"("=" or )" : "");
  }

  void score() {
    const syntax::Condition& tuple = file_.tables.emplace_back(table()).body[0];
    syntax::Declaration& own =
        file_.declarations.emplace_back(syntax::Declaration{Kind::score, tuple.predicate});
    for (const syntax::Expression& term : tuple.terms) own.arguments.emplace_back(term.text);
  }

  /// Reads one label, or a range.
  void labels(syntax::Declaration& own) {
    constexpr std::string_view kLabel = "a label, which is a string in double quotes or a number";
    const syntax::Term first = constant(kLabel);
    if (!take("..")) return own.labels.push_back(first);
    if (now_.kind == Token::Kind::number || now_.kind == Token::Kind::string || now_.text == "-")
      return add_range(first, constant(kLabel), own.labels);
    if (first.constant != Value::of_number(0) || !own.labels.empty() || now_.text == ",")
      source_.fail(since(first.text),
                   R"(expected the end of this range; only "of 0.." may be open, and alone)");
    own.has_open_labels = true;
  }

  void add_range(const syntax::Term& first, const syntax::Term& last, std::vector<syntax::Term>& labels) {
    const std::string_view text = since(first.text);
    const auto plain = [this](const syntax::Term& end) {
      return symbols_.plain(end.constant.value_or(Value{}));
    };
    const bool is_text = plain(first).is_string;
    const auto position = [&](const PlainValue& end) {
      const std::u32string characters = code_points(end.text);
      const bool is_whole = end.number == std::floor(end.number) && std::abs(end.number) < kLargestWhole;
      if (end.is_string != is_text || (is_text ? characters.size() != 1 : !is_whole))
        source_.fail(text,
                     R"(expected a range of whole numbers or of single characters, as 0..9 or "A".."Z")");
      return is_text ? std::int64_t{characters[0]} : static_cast<std::int64_t>(end.number);
    };
    const std::int64_t from = position(plain(first)), to = position(plain(last));
    if (to < from) source_.fail(text, "expected the lower end of this range first");
    if (to - from >= kMostLabels - ranged_)
      source_.fail(text, fmt::format("expected at most {} labels in all ranges together", kMostLabels));
    ranged_ += to - from + 1;
    for (std::int64_t at = from; at <= to; ++at) {
      const std::string character = is_text ? character_of(static_cast<char32_t>(at)) : "";
      if (is_text && character.empty()) continue;  // It is a surrogate.
      labels.push_back(
          {text, is_text ? symbols_.string(character) : Value::of_number(static_cast<double>(at))});
    }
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
    const std::size_t found = own.table.size() - before, arity = own.arguments.size();
    if (own.kind == Kind::value && found != arity + 1)
      source_.fail(since(first),
                   fmt::format("expected the arguments of {} and then its value, {} in all, but found {}",
                               own.name, arity + 1, found));
    if (own.kind == Kind::given && found != arity)
      source_.fail(since(first), fmt::format("expected as many values as {} has arguments, {}, but found {}",
                                             own.name, arity, found));
  }

  void structure(Shape shape) {
    syntax::Structure& own =
        file_.structures.emplace_back(syntax::Structure{shape, name("the name of a predicate")});
    if (shape == Shape::acyclic) return expect_end("");
    if (shape == Shape::tree) {
      own.is_projective = take("projective");
      return expect_end(own.is_projective ? "" : R"("projective" or )");
    }
    if (take("apart")) {
      expect("by", R"("by" and a given predicate of (item, key))");
      own.apart_by = name("the name of a given predicate of (item, key)");
    }
    if (!take("at"))
      return expect_end(own.apart_by.empty() ? R"("apart by", "at most" or )" : R"("at most" or )");
    expect("most", R"("most" and the size of the largest cluster)");
    const syntax::Term size = constant("the size of the largest cluster, as a number");
    const double most = symbols_.plain(size.constant.value_or(Value{})).number;
    if (most < 1 || most != std::floor(most)) source_.fail(size.text, "expected a whole number, 1 or more");
    own.most_items = static_cast<int>(std::min(most, 1e9));
    if (now_.text == "apart") source_.fail(now_.text, R"(expected "apart by" before "at most")");
    expect_end("");
  }

  void pattern() {
    const std::string_view predicate = name("the name of a predicate"), text = now_.text;
    if (now_.kind != Token::Kind::string) expected("a regular expression in double quotes");
    const syntax::Pattern& own = file_.patterns.emplace_back(
        syntax::Pattern{lexer_.line(), predicate, text, string(), take("collapsed")});
    expect_end(own.is_collapsed ? "" : R"("collapsed" or )");
  }

  syntax::File file_;
  std::int64_t ranged_ = 0;  // The ranges so far have this many labels.
};

}  // namespace

syntax::File parse(Source source, Symbols& symbols) { return Parser{source, symbols}.parse(); }

}  // namespace amortix::detail::rules
