#include "amortix/rules.h"

#include <fmt/format.h>

#include <cmath>

#include "constraints/pair_graph.h"
#include "rules/soft_rules.h"
#include "rules/structures.h"
#include "tasks/rules_preset.h"

namespace amortix {
namespace detail {
namespace {

constexpr std::string_view kSpanPredicate = "span";

void add_rules(const rules::Program& program, Instance& instance) {
  auto& hard = instance.add<rules::HardRules>(program, instance);
  hard.dormant = program.hard.empty();
  instance.loading.push_back(&hard);
  rules::add_structures(program, hard, instance);
  if (!program.soft.empty())
    instance.loading.push_back(&instance.add<rules::SoftRules>(program, instance, hard));
}

const RulesPreset& rules_preset_of(const Rules& task) {
  return static_cast<const RulesPreset&>(*Access::preset(task));
}

/// The tuples of a predicate that is about to get some of this arity.
Tuples& tuples_to_extend(ProblemData& problem, std::string_view predicate, std::size_t arity) {
  if (predicate.empty() || arity == 0) throw Error{"a tuple needs a predicate, and at least one argument"};
  Tuples& tuples = problem.tuples_for(predicate);
  if (tuples.size() > 0 && std::cmp_not_equal(arity, tuples.arity)) {
    throw Error{fmt::format("{}.args[{}]: expected {} values, as the earlier tuples have, but found {}",
                            predicate, tuples.size(), tuples.arity, arity)};
  }
  return tuples;
}

}  // namespace

RulesPreset::RulesPreset(std::string_view text) : program{text, {}}, schema{program.text} {
  for (const rules::Predicate& own : std::span{program.predicates}.first(program.decided)) {
    kinds.push_back({own.name, own.name, own.name, ItemKind::Shape::tuple, own.label_names, -1,
                     own.kind != rules::Kind::one, 0, own.kind == rules::Kind::flag});
  }
  score_kind = program.scores;
}

void RulesPreset::unpack(const Instance& instance, Labels labels, Result& answer) const {
  auto& all = static_cast<Rules::Answer&>(answer);
  all.labels.resize(kinds.size());
  all.clusters.resize(kinds.size());
  for (const ItemList& list : instance.lists) {
    const Labels own = labels.empty() ? labels : labels.subspan(list.first_group, list.groups());
    all.labels[list.index].assign(own.begin(), own.end());
    all.clusters[list.index].clear();
    if (!own.empty() && program.is_partition(list.index))
      all.clusters[list.index] = clusters_of_pairs(list.tuples(), own);
  }
}

std::vector<int> RulesPreset::pack(const Instance& instance, const Result& answer) const {
  const std::vector<std::vector<int>>& lists = static_cast<const Rules::Answer&>(answer).labels;
  if (lists.size() != kinds.size())
    throw Error{fmt::format("the answer has labels for {} predicates, and the task decides {}", lists.size(),
                            kinds.size())};
  std::vector<int> labels;
  for (const ItemList& list : instance.lists) {
    const std::vector<int>& own = lists[list.index];
    if (std::ssize(own) != list.groups())
      throw Error{fmt::format("{}: the answer has {} labels, and the problem needs {}", list.name, own.size(),
                              list.groups())};
    labels.insert(labels.end(), own.begin(), own.end());
  }
  return labels;
}

void RulesPreset::add_constraints(Instance& instance) const { add_rules(program, instance); }

void RulesPreset::adapt_plan(Instance& instance) const {
  // Remembering a problem's class saves a larger problem too little to be worth the memory.
  constexpr std::size_t kLongestVariant = 32'000;
  instance.plan = {};
  Preset::adapt_plan(instance);
  instance.plan.one_class = !instance.plan.structured && program.structures.empty() &&
                            instance.problem->rows.empty() && instance.variant.size() <= kLongestVariant;
}

void AddedRules::compile(std::string_view text, const std::vector<std::string>& names, bool has_spans,
                         const Preset& preset) {
  if (text.empty()) return;
  std::vector<rules::Predicate> predicates;
  for (const ItemKind& kind : preset.kinds) {
    using Names = std::vector<std::string>;
    predicates.push_back({names[predicates.size()], kind.multi_label ? rules::Kind::any : rules::Kind::one,
                          kind.shape == ItemKind::Shape::pair ? Names{"head", "tail"} : Names{"i"},
                          Names{kind.labels.begin(), kind.labels.end()}});
  }
  if (has_spans)
    predicates.push_back({std::string{kSpanPredicate}, rules::Kind::given, {"i", "start", "end"}});
  program_ = std::make_shared<const rules::Program>(text, std::move(predicates));
}

bool AddedRules::use_spans() const {
  return program_ && program_->predicates[program_->find(kSpanPredicate)].used;
}

void AddedRules::add_to(Instance& instance) const {
  if (program_) add_rules(*program_, instance);
}

}  // namespace detail

int Rules::Problem::add(std::string_view predicate, std::span<const Argument> arguments, Scores scores) {
  detail::ProblemData& problem = data_.write();
  detail::Tuples& tuples = detail::tuples_to_extend(problem, predicate, arguments.size());
  const auto value_of = [&]<class Given>(Given given) {
    if constexpr (std::is_same_v<Given, std::string_view>) {
      return problem.symbols.string(given);
    } else if constexpr (std::is_same_v<Given, double>) {
      return detail::Value::of_number(given);
    } else {
      return problem.symbols.number(fmt::format_int{given}.c_str(), static_cast<double>(given));
    }
  };
  for (const Argument& argument : arguments) {
    if (const double* number = std::get_if<double>(&argument.value_);
        number != nullptr && !std::isfinite(*number))
      throw Error{fmt::format("{}.args[{}]: expected a finite number, but found {}", predicate, tuples.size(),
                              *number)};
  }
  if (scores.visit([](auto values) { return !values.empty(); })) tuples.scores.add(predicate, scores);
  tuples.arity = static_cast<int>(arguments.size());
  for (const Argument& argument : arguments)
    tuples.arguments.push_back(std::visit(value_of, argument.value_));
  return tuples.size() - 1;
}

void Rules::Problem::add_items(std::string_view predicate, int count, Scores scores) {
  detail::Tuples& tuples = detail::tuples_to_extend(data_.write(), predicate, 1);
  tuples.scores.add(predicate, scores, count);
  tuples.count_rows();
}

Rules::Rules(std::string_view text) : preset_{std::make_shared<detail::RulesPreset>(text)} {}

int Rules::predicate(std::string_view name) const {
  const detail::rules::Program& program = detail::rules_preset_of(*this).program;
  const int index = program.find(name);
  if (index < 0) throw Error{program.unknown(name)};
  if (index >= program.decided) throw Error{fmt::format("{} is given, and so has no labels", name)};
  return index;
}

std::span<const std::string> Rules::labels(int predicate) const {
  return preset_->kinds.at(predicate).labels;
}

const Rules::Schema& Rules::schema() const { return detail::rules_preset_of(*this).schema; }

}  // namespace amortix
