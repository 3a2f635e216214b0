#include "io/json/schema_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "amortix/read.h"
#include "base/text.h"
#include "io/json/parser.h"
#include "io/text/line_reader.h"
#include "model/preset.h"
#include "tasks/rules_preset.h"

namespace amortix {
namespace detail {
namespace {

constexpr std::string_view kEntityRelation = "entity-relation";
constexpr std::string_view kSemanticRoles = "semantic-roles";
constexpr std::string_view kSequence = "sequence";
constexpr std::string_view kRules = "rules";

/// A whole file, with its blank lines.
struct NamedText {
  explicit NamedText(const std::filesystem::path& path) {
    LineReader lines{path};
    lines.limit(kMostTextBytes, "this is far too large for a schema or for rules");
    name = lines.name();
    std::int64_t last = 1;
    for (std::string_view line; lines.next(line); last = lines.number())
      text.append(lines.number() - last, '\n').append(line);
  }

  /// A pipe's name has no ending to tell by.
  [[nodiscard]] bool holds_rules() const {
    const std::string lower = lower_case(name);
    const auto has_ending = [&](const std::string& ending) {
      return lower.ends_with(ending) || lower.ends_with(ending + ".gz");
    };
    const std::size_t first = text.find_first_not_of(" \t\n");
    return has_ending(".rules") ||
           (!has_ending(".json") && first != std::string::npos && text[first] != '{' && text[first] != '[');
  }

  [[nodiscard]] Rules rules() const try { return Rules{text}; } catch (const rules::Fault& fault) {
    throw fault.in_file(name);
  }

  std::string name;
  std::string text;
};

class SchemaFile {
 public:
  explicit SchemaFile(NamedText file) : name_{std::move(file.name)}, text_{std::move(file.text)} {}
  explicit SchemaFile(const std::filesystem::path& path) : SchemaFile{NamedText{path}} {}
  SchemaFile(std::string_view name, std::string_view text) : name_{name}, text_{text} {}

  /// `wanted` is the task that the caller needs; empty for any.
  AnyTask read(std::string_view wanted) {
    try {
      const std::string task = task_name(wanted);
      if (task == kEntityRelation) return EntityRelation{entity_relation()};
      if (task == kSequence) return checked(Sequence{sequence()});
      if (task == kRules) return Rules{rules()};
      return SemanticRoles{semantic_roles()};
    } catch (const JsonError& error) {
      fail(parser_.line_of(error.position), error.what());
    } catch (const Error& error) {
      fail(line_at_fault(error.what()), error.what());
    }
  }

  bool is_stored = false;

 private:
  [[nodiscard]] Sequence checked(Sequence task) const {
    if (const std::string& slip = Access::preset(task)->slip; !slip.empty() && !is_stored) throw Error{slip};
    return task;
  }

  [[noreturn]] void fail(int line, std::string_view cause) const {
    throw Error{name_.empty() ? std::string{cause} : fmt::format("{}:{}: {}", name_, line, cause)};
  }

  using Key = std::pair<std::string_view, std::function<void(Json&)>>;

  static Key text(std::string_view key, std::string& target) {
    return {key, [&target](Json& value) { target = value.string(); }};
  }
  static Key list(std::string_view key, std::vector<std::string>& target) {
    return {key, [&target](Json& value) { target = value.strings(); }};
  }
  static Key flag(std::string_view key, bool& target) {
    return {key, [&target](Json& value) { target = value.boolean(); }};
  }
  Key mapping(std::string_view key, std::map<std::string, std::string>& target) {
    return {key, [this, &target](Json& value) {
              each_key(value,
                       [&](std::string_view name, Json& base) { target.emplace(name, base.string()); });
            }};
  }

  Key counts(std::string_view key, std::map<std::string, int>& target) {
    return {key, [this, &target](Json& value) {
              each_key(value,
                       [&](std::string_view name, Json& count) { target.emplace(name, count.integer()); });
            }};
  }

  static Key scores(std::string_view key, std::vector<double>& target) {
    return {key, [&target](Json& value) { value.scores(target); }};
  }

  /// One of a few words, in any letter case. `expected` names them in an error.
  template <class Value>
  static Key word(std::string_view key, Value& target, std::string_view expected,
                  std::map<std::string, Value> words) {
    return {key, [&target, expected, words](Json& value) {
              const std::string name = value.string();
              const auto found = words.find(lower_case(name));
              if (found == words.end())
                value.fail(fmt::format("expected {}, but found {:?}", expected, name));
              target = found->second;
            }};
  }

  static Key kind(ScoreKind& target) {
    return word("scores", target, "additive or probabilities",
                {{"additive", ScoreKind::additive}, {"probabilities", ScoreKind::probabilities}});
  }

  std::string task_name(std::string_view wanted) {
    std::string task;
    parser_.parse(text_, [&](Json& root) {
      root.each_field([&](std::string_view key, Json& value) {
        if (key != "task") return value.skip();
        task = value.string();
        if (task != kEntityRelation && task != kSemanticRoles && task != kSequence && task != kRules) {
          value.fail(fmt::format("unknown task {:?}; the tasks are {}, {}, {} and {}", task, kEntityRelation,
                                 kSemanticRoles, kSequence, kRules));
        }
        if (!wanted.empty() && task != wanted)
          value.fail(fmt::format("expected {}, but found {}", wanted, task));
      });
      if (task.empty()) root.fail("task: missing; a schema names its task, such as \"entity-relation\"");
    });
    return task;
  }

  EntityRelation::Schema entity_relation() {
    EntityRelation::Schema schema;
    const auto signatures = [&](Json& value) {
      each_key(value, [&](std::string_view relation, Json& given) {
        const auto add = [&](Json& sides) {
          auto& signature = schema.signatures.emplace_back(EntityRelation::Signature{std::string{relation}});
          read_keys(sides, {list("head", signature.head), list("tail", signature.tail)});
        };
        const std::size_t before = schema.signatures.size();
        given.is_list() ? given.each_element(add) : add(given);
        if (schema.signatures.size() == before)
          given.fail("the list is empty; leave the relation out to allow any types");
      });
    };
    using Overlap = EntityRelation::Overlap;
    read_root({list("entity_labels", schema.entity_labels),
               list("relation_labels", schema.relation_labels),
               text("no_relation", schema.no_relation),
               {"signatures", signatures},
               flag("one_direction", schema.one_direction),
               text("no_entity", schema.no_entity),
               word("overlap", schema.overlap, "any, nested or none",
                    {{"any", Overlap::any}, {"nested", Overlap::nested}, {"none", Overlap::none}}),
               list("symmetric", schema.symmetric),
               flag("multi_label", schema.multi_label),
               flag("multi_type", schema.multi_type),
               {"threshold", [&](Json& value) { schema.threshold = value.number(); }},
               kind(schema.scores),
               text("rules", schema.rules)});
    return schema;
  }

  SemanticRoles::Schema semantic_roles() {
    SemanticRoles::Schema schema;
    read_root({list("labels", schema.labels), text("no_role", schema.no_role), list("unique", schema.unique),
               mapping("references", schema.references), mapping("continuations", schema.continuations),
               kind(schema.scores), text("rules", schema.rules)});
    return schema;
  }

  Sequence::Schema sequence() {
    Sequence::Schema schema;
    using enum Sequence::Scheme;
    const auto transitions = [&](Json& value) {
      value.each_element([&](Json& row) { row.scores(schema.transitions.emplace_back()); });
    };
    read_root({list("tags", schema.tags),
               word("scheme", schema.scheme, "BIO, IOB1, BIOES, BILOU or BMES",
                    {{"bio", bio},
                     {"iob2", bio},
                     {"iob1", iob1},
                     {"bioes", bioes},
                     {"iobes", bioes},
                     {"bilou", bilou},
                     {"bioul", bilou},
                     {"bmes", bmes},
                     {"bmeso", bmes}}),
               {"transitions", transitions},
               counts("at_most", schema.at_most),
               counts("at_least", schema.at_least),
               scores("start_transitions", schema.start_transitions),
               scores("end_transitions", schema.end_transitions),
               mapping("references", schema.references),
               mapping("continuations", schema.continuations),
               kind(schema.scores),
               text("rules", schema.rules)});
    return schema;
  }

  Rules::Schema rules() {
    Rules::Schema schema;
    read_root({text("rules", schema.rules)});
    return schema;
  }

  void read_root(std::vector<Key> keys) {
    keys.insert(keys.begin(), {"task", [](Json& value) { value.skip(); }});
    parser_.parse(text_, [&](Json& root) { read_keys(root, keys); });
  }

  /// Reads an object whose keys are all known. `null` leaves a key out.
  void read_keys(Json& object, const std::vector<Key>& keys) {
    each_key(object, [&](std::string_view name, Json& value) {
      const auto key = std::ranges::find(keys, name, &Key::first);
      if (key == keys.end()) {
        std::vector<std::string_view> known(keys.size());
        std::ranges::transform(keys, known.begin(), &Key::first);
        value.fail(fmt::format("unknown key; the keys here are {}", fmt::join(known, ", ")));
      }
      if (!value.is_null()) key->second(value);
    });
  }

  void each_key(Json& object, const std::function<void(std::string_view, Json&)>& visit) {
    object.each_field([&](std::string_view name, Json& value) {
      if (!positions_.emplace(value.path(), value.position()).second) value.fail("the key stands twice");
      visit(name, value);
    });
  }

  /// A task's error begins with the path of the key at fault.
  [[nodiscard]] int line_at_fault(std::string_view message) const {
    const char* position = nullptr;
    for (const auto& [path, where] : positions_) {
      // A longer path sorts later, so the longest match wins.
      if (message.starts_with(path)) position = where;
    }
    return parser_.line_of(position);
  }

  std::string name_;
  std::string text_;
  JsonParser parser_;
  std::map<std::string, const char*> positions_;
};

}  // namespace

AnyTask read_task(const std::filesystem::path& path) {
  NamedText file{path};
  return file.holds_rules() ? file.rules() : SchemaFile{std::move(file)}.read({});
}

BuiltInTask built_in(const AnyTask& task, std::string_view name) {
  const auto narrow = [name]<class Own>(const Own& own) -> BuiltInTask {
    if constexpr (!std::is_same_v<Own, Rules>) return own;
    throw Error{fmt::format("{}: expected the schema of a built-in task, but found a task of rules", name)};
  };
  return std::visit(narrow, task);
}

BuiltInTask with_rules_file(const BuiltInTask& task, const std::filesystem::path& path) {
  const NamedText file{path};
  return std::visit([&](const auto& own) -> BuiltInTask { return with_rules(own, file.text, file.name); },
                    task);
}

AnyTask parse_task(std::string_view name, std::string_view text, bool is_stored) {
  SchemaFile file{name, text};
  file.is_stored = is_stored;
  return file.read({});
}

}  // namespace detail

Rules read_rules(const std::filesystem::path& path) { return detail::NamedText{path}.rules(); }

EntityRelation::Schema read_entity_relation_schema(const std::filesystem::path& path) {
  return std::get<EntityRelation>(detail::SchemaFile{path}.read(detail::kEntityRelation)).schema();
}

Sequence::Schema read_sequence_schema(const std::filesystem::path& path) {
  return std::get<Sequence>(detail::SchemaFile{path}.read(detail::kSequence)).schema();
}

SemanticRoles::Schema read_semantic_roles_schema(const std::filesystem::path& path) {
  return std::get<SemanticRoles>(detail::SchemaFile{path}.read(detail::kSemanticRoles)).schema();
}

}  // namespace amortix
