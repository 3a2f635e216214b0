// The problems of a rules task as JSON Lines. A line has an object for each predicate, and perhaps an id.
#include <fmt/format.h>

#include <unordered_map>

#include "io/json/fields.h"
#include "io/json/json_lines.h"
#include "tasks/rules_preset.h"

namespace amortix::detail {
namespace {

// One problem may be a whole database. Five million scored pairs take about 120 MiB.
constexpr std::size_t kLongestRulesLine = std::size_t{512} << 20U;

constexpr std::array<std::string_view, 2> kKeys{"args", "scores"};
constexpr unsigned kArguments = 1, kScores = 2;  // These are their bits for `skip_noting_keys`.

class RulesLines final : public JsonLines {
 public:
  explicit RulesLines(const rules::Program& program) : program_{program} {
    for (const rules::Predicate& own : program.predicates)
      by_lower_case_.emplace(lower_case(own.name), own.name);
  }

  bool take(LineReader& lines, Record& record) override {
    lines.limit_lines(kLongestRulesLine);
    return JsonLines::take(lines, record);
  }

 private:
  /// A list or an object that is no predicate's.
  struct Stray {
    std::string_view key;
    unsigned keys;
  };

  void read(Json& root, Record& record) override {
    ProblemData& problem = record.problem.write();
    // With a table for each predicate in its place, none has to be searched for.
    for (std::size_t p = problem.tables.size(); p < static_cast<std::size_t>(program_.listed); ++p)
      problem.tables.emplace_back().predicate = program_.predicates[p].name;
    seen_.assign(program_.predicates.size() + 1, false);
    strays_.clear();
    root.each_field([&](std::string_view key, Json& value) {
      const int predicate = program_.find(key);
      if (predicate < 0 && key != "id") return skip(key, value);
      if (seen_[predicate + 1]) value.fail("the field stands twice");
      seen_[predicate + 1] = true;
      if (value.is_null()) return;
      if (predicate < 0) return void(record.id = value.scalar_text());
      if (predicate >= program_.listed) value.fail(rules::kFixedTable);
      read_tuples(program_.predicates[predicate], value, problem.tables[predicate], problem.symbols);
    });
    for (int p = 0; p < program_.listed && !strays_.empty(); ++p) {
      if (!seen_[p + 1]) expect_plain_omission(program_.predicates[p], root);
    }
  }

  /// A predicate may be left out, unless another field seems to stand for it.
  void expect_plain_omission(const rules::Predicate& predicate, const Json& root) const {
    for (const auto& [key, keys] : strays_) {
      const bool has_shape = predicate.kind == rules::Kind::given
                                 ? keys == kArguments
                                 : (keys | kArguments) == (kArguments | kScores);
      if (!has_shape && !is_nearly(key, predicate.name)) continue;
      root.fail(fmt::format(
          R"(the field {0:?} is no predicate, and {1:?} is missing; rename the field, or add "{1}": null if that has no tuples)",
          key, predicate.name));
    }
  }

  void skip(std::string_view key, Json& value) {
    if (const auto alike = by_lower_case_.find(lower_case(key)); alike != by_lower_case_.end())
      value.fail(fmt::format("the field must be written {:?}, as the predicate is", alike->second));
    if (!value.is_object() && !value.is_list()) return value.skip();
    strays_.push_back({key, skip_noting_keys(value, kKeys)});
  }

  void read_tuples(const rules::Predicate& predicate, Json& object, Tuples& tuples, Symbols& symbols) {
    const bool is_given = predicate.kind == rules::Kind::given;
    bool has_arguments = false, has_scores = false;
    if (!object.is_object())
      object.fail(is_given ? R"(expected an object with "args")"
                           : R"(expected an object with "args" and "scores")");
    const auto refuse = [is_given](std::string_view /*key*/, Json& value) {
      value.fail(is_given ? R"(unknown key; a given predicate has only "args")"
                          : R"(unknown key; the keys here are "args" and "scores")");
    };
    const auto read = [&](std::size_t field, Json& value) {
      if (value.is_null()) return;
      (field == 0 ? has_arguments : has_scores) = true;
      if (field == 1) return is_given ? refuse({}, value) : read_scores(predicate, value, tuples);
      tuples.arity = predicate.arity();
      value.each_element([&](Json& tuple) { read_tuple(predicate, tuple, tuples, symbols); });
    };
    read_fields(object, kKeys, 0, read, refuse);
    if (has_arguments || !has_scores || tuples.scores.rows() == 0) return;
    if (predicate.arity() > 1) object.fail(R"(the field "args" is missing)");
    tuples.count_rows();
  }

  static void read_tuple(const rules::Predicate& predicate, Json& tuple, Tuples& tuples, Symbols& symbols) {
    const std::size_t before = tuples.arguments.size();
    const auto add = [&](Json& value) { tuples.arguments.push_back(value.value(symbols)); };
    predicate.arity() == 1 && !tuple.is_list() ? add(tuple) : tuple.each_element(add);
    if (const std::size_t found = tuples.arguments.size() - before; found != predicate.arguments.size())
      tuple.fail(fmt::format("expected [{}], but found {} value{}", fmt::join(predicate.arguments, ", "),
                             found, found == 1 ? "" : "s"));
  }

  void read_scores(const rules::Predicate& predicate, Json& rows, Tuples& tuples) {
    const std::size_t width = predicate.label_names.size();
    scores_.clear();
    if (predicate.kind == rules::Kind::flag) {
      rows.scores(scores_);
    } else {
      rows.each_element([&](Json& row) {
        const std::size_t before = scores_.size();
        row.scores(scores_);
        if (const std::size_t found = scores_.size() - before; found != width)
          row.fail(fmt::format("expected {} scores, one for each label, but found {}", width, found));
      });
    }
    tuples.scores.add(predicate.name, scores_, static_cast<int>(scores_.size() / width));
  }

  const rules::Program& program_;
  std::unordered_map<std::string, std::string_view> by_lower_case_;
  std::vector<bool> seen_;  // The id comes first, and then each predicate.
  std::vector<Stray> strays_;
  std::vector<double> scores_;
};

}  // namespace

std::unique_ptr<ProblemFormat> rules_lines(const rules::Program& program) {
  return std::make_unique<RulesLines>(program);
}

}  // namespace amortix::detail
