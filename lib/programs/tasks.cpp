
#include "backend/backend.h"
#include "io/json/schema_reader.h"
#include "programs/programs.h"
#include "tasks/model_preset.h"
#include "tasks/rules_preset.h"

namespace amortix::programs {
namespace {

template <class... Tasks>
Task widened(const std::variant<Tasks...>& task) {
  return std::visit([](const auto& own) { return Task{own}; }, task);
}

}  // namespace

Task read_task(const std::string& schema, const std::string& added_rules) {
  if (added_rules.empty()) return widened(detail::read_task(schema));
  return widened(detail::with_rules_file(detail::read_built_in_task(schema), added_rules));
}

Task parse_task(std::string_view schema) { return widened(detail::parse_task("", schema)); }

ScoreKind score_kind(const Task& task) { return detail::preset_of(task)->score_kind; }

int constant_variable(const Model& model) {
  return static_cast<const detail::ModelPreset&>(*detail::Access::preset(model)).form.constant_column;
}

LabelShape label_shape(const Rules& task, int predicate) {
  const auto& preset = static_cast<const detail::RulesPreset&>(*detail::Access::preset(task));
  const detail::ItemKind& kind = preset.kinds[predicate];
  return {kind.multi_label, preset.program.is_partition(predicate)};
}

std::vector<Predicate> listed_predicates(const Task& task) {
  std::vector<Predicate> predicates;
  const detail::rules::Program* const rules = detail::preset_of(task)->rules;
  for (int p = 0; rules != nullptr && p < rules->listed; ++p) {
    const detail::rules::Predicate& own = rules->predicates[p];
    if (own.is_built_in) continue;
    predicates.push_back({own.name,
                          detail::rules::kKindWords.at(static_cast<int>(own.kind)),
                          {own.arguments.begin(), own.arguments.begin() + own.keys()},
                          {},
                          own.symmetric,
                          rules->is_partition(p),
                          own.has_open_labels,
                          {},
                          {}});
    for (int a = 0; a < own.keys(); ++a) {
      const detail::rules::Domain& domain = rules->domains[own.columns[a].domain];
      predicates.back().are_items.push_back(domain.has_items);
      for (const detail::rules::syntax::Term& term : domain.constants) {
        const detail::PlainValue value = rules->symbols.plain(term.constant.value_or(detail::Value{}));
        if (domain.has_items && value.is_string) predicates.back().named_item = value.written();
      }
    }
    for (const int part : own.kind == detail::rules::Kind::score ? rules->tables[p - rules->decided].parts
                                                                 : std::vector<int>{}) {
      const detail::rules::Predicate& other = rules->predicates[part];
      predicates.back().parts.emplace_back(
          other.name, other.kind == detail::rules::Kind::flag ? 2 : other.label_names.size());
    }
    for (int label = 0; label < own.labels.rows(); ++label)
      predicates.back().labels.emplace_back(own.label_names[label],
                                            rules->symbols.plain(*own.labels[label]).is_string);
  }
  return predicates;
}

std::string backends() { return detail::backends(); }

}  // namespace amortix::programs
