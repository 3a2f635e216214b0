// The LP format of CPLEX, with what Gurobi, HiGHS, PuLP and Pyomo add to it.
#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "base/text.h"
#include "io/models/lp_lexer.h"
#include "io/models/model_draft.h"
#include "model/row_rule.h"

namespace amortix::detail {
namespace {

using Kind = LpToken::Kind;

enum class Section { none, constraints, bounds, binaries, generals, unsupported, end };

struct Heading {
  Section section = Section::none;
  int tokens = 1;
};

Heading heading_of(std::string_view first, std::string_view second) {
  const auto are = [&](std::string_view a, std::string_view b) {
    return same_word(first, a) && same_word(second, b);
  };
  if (are("subject", "to") || are("such", "that") || are("lazy", "constraints") || are("user", "cuts"))
    return {Section::constraints, 2};
  if (are("general", "constraints")) return {Section::unsupported, 2};
  if (are("semi", "-")) return {Section::unsupported, 3};
  if (is_among(first, {"st", "s.t.", "st.", "s.t"})) return {Section::constraints};
  if (is_among(first, {"bounds", "bound"})) return {Section::bounds};
  if (is_among(first, {"binaries", "binary", "bin"})) return {Section::binaries};
  if (is_among(first, {"generals", "general", "gen", "integers", "integer"})) return {Section::generals};
  if (is_among(first, {"semis", "semi", "sos", "pwlobj", "pwl", "gencons"})) return {Section::unsupported};
  return {same_word(first, "end") ? Section::end : Section::none};
}

struct Expression {
  std::vector<amortix::Term> terms;
  double constant = 0;
};

/// Applies "sum `comparison` value" to the limits of the sum.
void apply(double comparison, double value, double& lower, double& upper) {
  if (comparison >= 0) lower = as_limit(value);
  if (comparison <= 0) upper = as_limit(value);
}

class LpParser {
 public:
  explicit LpParser(const std::vector<SourceLine>& lines) : lexer_{lines} { advance(); }

  ModelDraft parse() && {
    objective();
    for (Heading heading = this->heading(); heading.section != Section::end; heading = this->heading()) {
      if (token_.kind == Kind::end_of_file) fail("the file does not close with End; is it cut off?");
      if (heading.section == Section::none) unexpected("+, - or a section such as Subject To");
      const std::string_view title = token_.text;
      for (int i = 0; i < heading.tokens; ++i) advance();
      accept(Kind::colon);
      while (!at_heading()) item(heading.section, title);
    }
    advance();
    if (token_.kind != Kind::end_of_file)
      fail(fmt::format("{:?} follows End, which closes the model; move it before End, or remove it",
                       token_.text));
    return std::move(draft_);
  }

 private:
  void objective() {
    flush_left_ = !token_.indented;
    const bool minimise = is_among(token_.text, {"min", "minimize", "minimise", "minimum"});
    if (!minimise && !is_among(token_.text, {"max", "maximize", "maximise", "maximum"}))
      unexpected("Maximize or Minimize");
    draft_.program.sense = minimise ? Sense::minimise : Sense::maximise;
    advance();
    accept(Kind::colon);
    label();
    const Expression sum = expression(kLargestCost);
    for (const auto& [coefficient, variable] : sum.terms)
      draft_.program.columns[variable.index].cost += coefficient;
    draft_.program.constant = sum.constant;
  }

  void item(Section section, std::string_view title) {
    if (section == Section::constraints) return constraint();
    if (section == Section::bounds) return bound();
    if (section == Section::unsupported) {
      fail(fmt::format("{:?} is in a {} section; only linear rows over binary variables are supported",
                       token_.text, title));
    }
    ModelDraft::Domain& domain = described_variable();
    domain.integer = true;
    domain.binary |= section == Section::binaries;
  }

  /// [name:] [number ≤] sum ≤ number
  void constraint() {
    LinearProgram::Constraint row{std::string{label()}, {}, {}};
    Expression sum = expression(kLargestCoefficient);
    const double comparison = take(Kind::comparison, "+, -, <=, >= or =").value;
    if (sum.terms.empty() && !at_lone_number()) {
      apply(-comparison, sum.constant, row.limits.lower, row.limits.upper);
      sum = expression(kLargestCoefficient);
      if (take(Kind::comparison, "+, -, <= or >=").value != comparison || comparison == 0)
        fail("a row with two limits needs <= twice, or >= twice");
    }
    if (token_.kind == Kind::name && !is_infinity(token_))
      unexpected("a number; variables belong on the left");
    const std::int64_t line = token_.line;
    apply(comparison, number(), row.limits.lower, row.limits.upper);
    if (token_.text == "->" || token_.text == "<->")
      fail("indicator constraints are not supported; write the implication as a linear row");
    if (!token_.starts_line && !at_heading() && peek().kind != Kind::colon)
      unexpected("the end of the row (variables belong on the left, and a comment begins with \\)");
    row.limits = without_constant(row.limits, sum.constant, std::abs(sum.constant));
    row.terms = std::move(sum.terms);
    draft_.add_constraint(std::move(row), line);
  }

  /// [number ≤] variable [≤ number], or variable free
  void bound() {
    std::optional<std::pair<double, double>> before;
    if (token_.kind != Kind::name || is_infinity(token_)) {
      const double value = number();
      before = {-take(Kind::comparison, "<=, >= or =").value, value};
    }
    const std::int64_t line = token_.line;
    ModelDraft::Domain& domain = described_variable();
    domain.bound_line = line;
    if (before) apply(before->first, before->second, domain.lower, domain.upper);
    if (same_word(token_.text, "free") && !before) {
      advance();
      domain.lower = -kInfinity;
      domain.upper = kInfinity;
    } else if (token_.kind == Kind::comparison || !before) {
      const double comparison = take(Kind::comparison, "<=, >=, = or free").value;
      apply(comparison, number(), domain.lower, domain.upper);
    }
  }

  /// No variable's coefficient may be beyond ±`largest`.
  Expression expression(double largest) {
    Expression sum;
    for (bool first = true;
         token_.kind == Kind::sign || (first && token_.kind != Kind::comparison && !at_heading());
         first = false) {
      double coefficient = signs();
      const bool has_number = token_.kind == Kind::number || is_infinity(token_);
      const std::int64_t line = token_.line;
      if (has_number) coefficient *= number();
      if (has_number && token_.text == "*") advance();
      if (token_.text == "[") refuse_quadratic(peek().kind == Kind::name ? peek().text : peek(2).text);
      if (has_number && (token_.kind != Kind::name || at_heading())) {
        sum.constant += coefficient;
        // Before a comparison, it may be a limit, as in -inf <= x + y <= 1.
        if (!first || token_.kind != Kind::comparison) expect_number(coefficient, kLargestCost, {}, line);
        continue;
      }
      const LpToken name = take(Kind::name, "a number or a variable");
      if (name.text.starts_with('(') && !name.text.ends_with(')'))
        fail("parentheses are not supported; multiply them out");
      if (token_.text == "*" || token_.text == "^") refuse_quadratic(name.text);
      expect_number(coefficient, largest, name.text, line);
      sum.terms.push_back({coefficient, draft_.variable(name.text, name.line)});
    }
    return sum;
  }

  std::string_view label() {
    if (token_.kind != Kind::name || peek().kind != Kind::colon || at_heading()) return {};
    const std::string_view name = token_.text;
    advance();
    advance();
    return name;
  }

  ModelDraft::Domain& described_variable() {
    const LpToken name =
        take(Kind::name, "a variable (in LP, unlike MPS, its name has no leading digit and no + or -)");
    if (name.text.ends_with(',')) throw LineError{name.line, "names are separated by spaces, not commas"};
    return draft_.describe(draft_.variable(name.text, name.line), name.line);
  }

  double signs() {
    double sign = 1;
    for (; token_.kind == Kind::sign; advance()) sign *= token_.value;
    return sign;
  }

  double number() {
    const double sign = signs();
    if (!is_infinity(token_)) return sign * take(Kind::number, "a number").value;
    advance();
    return sign * kInfinity;
  }

  /// Whether a number follows with nothing after it on its line, as in the empty row "c: <= 4".
  [[nodiscard]] bool at_lone_number() const {
    const int first = token_.kind == Kind::sign ? 1 : 0;
    return (peek(first).kind == Kind::number || is_infinity(peek(first))) && peek(first + 1).starts_line;
  }

  /// A keyword heads a section if it starts a line, unless it is plainly used as a name.
  [[nodiscard]] Heading heading() const {
    if (token_.kind != Kind::name || !token_.starts_line) return {};
    const LpToken next = peek();
    const Heading heading = heading_of(token_.text, next.starts_line ? "" : next.text);
    if (heading.section == Section::none || heading.tokens > 1) return heading;
    if (token_.indented && flush_left_ && draft_.find(token_.text)) return {};
    if (next.starts_line || next.kind == Kind::end_of_file) return heading;
    if (next.kind == Kind::colon) return peek(2).starts_line && !token_.indented ? heading : Heading{};
    return next.kind == Kind::comparison || (next.kind == Kind::sign && token_.indented) ? Heading{}
                                                                                         : heading;
  }

  [[nodiscard]] bool at_heading() const {
    return token_.kind == Kind::end_of_file || heading().section != Section::none;
  }

  [[nodiscard]] bool is_infinity(const LpToken& token) const {
    return token.kind == Kind::name && is_among(token.text, {"inf", "infinity"}) && !draft_.find(token.text);
  }

  [[nodiscard]] LpToken peek(int ahead = 1) const {
    LpToken token = token_;
    for (LpLexer lexer = lexer_; ahead > 0; --ahead) token = lexer.next();
    return token;
  }

  void advance() { token_ = lexer_.next(); }

  void accept(Kind kind) {
    if (token_.kind == kind) advance();
  }

  LpToken take(Kind kind, std::string_view wanted) {
    if (token_.kind != kind) unexpected(wanted);
    const LpToken token = token_;
    advance();
    return token;
  }

  [[noreturn]] void refuse_quadratic(std::string_view name) const {
    fail(fmt::format("the quadratic term in {:?} is not supported; the model must be linear", name));
  }
  [[noreturn]] void unexpected(std::string_view wanted) const {
    const bool after_name = token_.kind == LpToken::Kind::colon;
    fail(fmt::format("expected {}, but found {:?}{}", wanted, token_.text.substr(0, 60),
                     after_name ? "; a row's name can have no space, + or -" : ""));
  }
  [[noreturn]] void fail(const std::string& cause) const { throw LineError{token_.line, cause}; }

  LpLexer lexer_;
  LpToken token_{};
  ModelDraft draft_;
  bool flush_left_ = false;  // This file's headings start in the first column.
};

}  // namespace

ModelDraft parse_lp(const std::vector<SourceLine>& lines) { return LpParser{lines}.parse(); }

}  // namespace amortix::detail
