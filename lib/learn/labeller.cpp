#include "learn/labeller.h"

#include <fmt/format.h>

#include <set>

#include <algorithm>

#include "learn/example.h"
#include "learn/features.h"
#include "learn/items.h"

namespace amortix::detail {
namespace {

constexpr std::size_t kMostLabelsNamed = 1000;

std::string templates_for(TagColumn column) {
  return fmt::format("{}{}", kTemplates, column == TagColumn::xpos ? ", xpos" : "");
}

constexpr auto with_additive_scores = []<class Task>(const Task& task) -> BuiltInTask {
  auto schema = task.schema();
  schema.scores = ScoreKind::additive;
  return Task{std::move(schema)};
};

BuiltInTask plus_transitions(const BuiltInTask& task, const std::vector<std::vector<double>>& learnt) {
  if (!std::holds_alternative<Sequence>(task)) return task;
  Sequence::Schema schema = std::get<Sequence>(task).schema();
  const std::size_t tags = schema.tags.size();
  schema.transitions.resize(tags, std::vector<double>(tags));
  for (std::size_t from = 0; learnt.size() == tags && from < tags; ++from) {
    for (std::size_t to = 0; to < tags; ++to) schema.transitions[from][to] += learnt[from][to];
  }
  return Sequence{std::move(schema)};
}

/// Runs `action`, and gives its errors the problem's place.
template <class Action>
auto at(const CorpusProblem& given, const Action& action) {
  try {
    return action();
  } catch (const Error& error) {
    throw Error{fmt::format("{}: {}", given.place, error.what())};
  }
}

/// A label that the schema lacks counts as none.
std::vector<int> gold_labels(const CorpusList& list, int index, const Names& names) {
  std::vector<int> labels;
  for (const std::string& name : names) {
    const int label = list.find(name);
    if (label < 0 || std::ranges::count(labels, label) > 0) continue;
    if (!labels.empty() && !list.several)
      throw Error{fmt::format("{} has both {:?} and {:?}, so the schema needs {}",
                              index == 0 ? "an entity" : "a pair", list.labels[labels[0]], name,
                              index == 0 ? "multi_type" : "multi_label")};
    labels.push_back(label);
  }
  if (!labels.empty() || list.several) return labels;
  if (names.empty() && list.blank.empty())
    throw Error{index == 0 ? "an entity has no type, so the schema needs multi_type"
                           : "a pair has no relation, so the schema needs no_relation"};
  return {list.find(list.none)};
}

/// Returns how the example breaks the schema.
template <class Task>
Names add_example(const Task& task, const CorpusProblem& given, std::span<const Features> features,
                  double recall_bias, Examples& examples) {
  const std::vector<CorpusList> lists = corpus_lists(task.schema());
  Names flaws = given.flaws;
  typename Task::Problem problem;
  typename Task::Answer gold;
  for (const CorpusProblem::Item& item : given.items) {
    const CorpusList& list = lists[item.list];
    std::vector<double> prior;
    for (const std::string& label : list.labels)
      prior.push_back(list.several ? -recall_bias : label == list.blank ? recall_bias : 0);
    add_item(item, prior, problem);
    add_labels(list, item.list, gold_labels(list, item.list, item.labels), gold);
  }
  for (std::string& broken : examples.add(task, std::move(problem), features, gold))
    flaws.push_back(std::move(broken));
  return flaws;
}

template <class Task>
std::vector<Names> best_labels(const Task& task, const CorpusProblem& given, const ItemScores& scores,
                               Solver& solver) {
  const std::vector<CorpusList> lists = corpus_lists(task.schema());
  typename Task::Problem problem;
  for (std::size_t i = 0; i < scores.size(); ++i) add_item(given.items[i], scores[i], problem);
  auto answer = solver.solve(task, problem);
  if (!answer.feasible())
    throw Error{answer.status == Status::infeasible ? "no labelling keeps the schema"
                                                    : "the time ran out before any labelling was found"};
  std::vector<Names> labels;
  for (const std::vector<int>& own : item_labels(std::move(answer), static_cast<int>(lists.size()))) {
    const CorpusList& list = lists[given.items[labels.size()].list];
    Names& names = labels.emplace_back();
    for (const int label : own) {
      if (list.labels[label] != list.blank) names.push_back(list.labels[label]);
    }
  }
  return labels;
}

}  // namespace

CorpusExamples::CorpusExamples(const BuiltInTask& given, const CorpusSettings& settings)
    : task{plus_transitions(std::visit(with_additive_scores, given), {})},
      recall_bias{settings.recall_bias},
      ignores_unknown_labels{settings.ignores_unknown_labels} {
  if (!std::isfinite(recall_bias)) throw Error{"the recall bias must be a finite number"};
  ExampleSet::of(examples).weights.templates = templates_for(settings.column);
}

void CorpusExamples::expect_known_labels(std::span<const std::unique_ptr<Corpus>> corpora) const {
  const auto lists = std::visit([](const auto& own) { return corpus_lists(own.schema()); }, task);
  std::set<std::string> seen;
  std::string message;
  bool can_ignore = false;
  for (const auto& corpus : corpora) {
    for (std::size_t i = 0; i < corpus->size(); ++i) {
      const CorpusProblem given = corpus->problem(i);
      for (const CorpusProblem::Item& item : given.items) {
        const CorpusList& list = lists[item.list];
        for (const std::string& name : item.labels) {
          if (list.find(name) >= 0 || (ignores_unknown_labels && list.can_have_none())) continue;
          can_ignore |= list.can_have_none();
          if (!seen.insert(name).second || seen.size() > kMostLabelsNamed) continue;
          message += fmt::format("{}{}: the schema has no label {:?}", message.empty() ? "" : "\n",
                                 given.place, name);
        }
      }
    }
  }
  if (seen.size() > kMostLabelsNamed) message += fmt::format("\nand {} more", seen.size() - kMostLabelsNamed);
  if (can_ignore) message += "\nTo train on the schema's labels only, add --ignore-unknown-labels.";
  if (!message.empty()) throw Error{message};
}

void CorpusExamples::add(const Corpus& corpus, std::string_view name) {
  std::size_t items = 0;
  for (std::size_t i = 0; i < corpus.size(); ++i) {
    const CorpusProblem given = corpus.problem(i);
    items += given.items.size();
    const auto add_to = [&](const auto& own) {
      return add_example(own, given, corpus.features(i, given), recall_bias, examples);
    };
    const Names flaws = at(given, [&] { return std::visit(add_to, task); });
    if (!flaws.empty()) warnings.push_back(fmt::format("{}: {}", given.place, fmt::join(flaws, "; ")));
  }
  if (items == 0) throw Error{fmt::format("{}: there is nothing to learn from", name)};
}

TagColumn tag_column(const Weights& weights, std::string_view name) {
  for (const TagColumn column : {TagColumn::upos, TagColumn::xpos}) {
    if (WeightTable::of(weights).templates == templates_for(column)) return column;
  }
  throw Error{
      fmt::format("{}: these weights are for features of a program's own, or of a later amortix", name)};
}

Labeller::Labeller(Weights learnt, const BuiltInTask& schema, TagColumn tags)
    : weights{std::move(learnt)}, task{plus_transitions(schema, weights.transitions())}, column{tags} {}

std::string Labeller::predict(
    const Corpus& corpus, Solver& solver,
    const std::function<void(std::size_t, const CorpusProblem&, const ItemScores&)>& on_scores) const {
  const std::vector<ItemKind>& kinds = preset_of(task)->kinds;
  std::vector<std::vector<Names>> labels;
  for (std::size_t i = 0; i < corpus.size(); ++i) {
    const CorpusProblem given = corpus.problem(i);
    ItemScores scores;
    for (const Features& features : corpus.features(i, given)) {
      const int list = given.items[scores.size()].list;
      scores.push_back(list == 0 ? weights.scores(features) : weights.relation_scores(features));
      if (scores.back().empty()) scores.back().resize(kinds[list].width());  // Training met no such item.
    }
    if (on_scores) on_scores(i, given, scores);
    const auto solve = [&](const auto& own) { return best_labels(own, given, scores, solver); };
    labels.push_back(at(given, [&] { return std::visit(solve, task); }));
  }
  return corpus.relabelled(labels);
}

}  // namespace amortix::detail
