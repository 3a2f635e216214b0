#include "io/labeller.h"

#include <fmt/format.h>

#include <algorithm>

#include "io/items.h"
#include "io/json/writer.h"
#include "learn/example.h"
#include "learn/features.h"

namespace amortix::detail {
namespace {

std::string templates_for(TagColumn column) {
  return fmt::format("{}{}", kTemplates, column == TagColumn::xpos ? ", xpos" : "");
}

AnyTask plus_transitions(const AnyTask& task, const std::vector<std::vector<double>>& learnt) {
  if (!std::holds_alternative<Sequence>(task)) return task;
  Sequence::Schema schema = std::get<Sequence>(task).schema();
  const std::size_t tags = schema.tags.size();
  schema.transitions.resize(tags, std::vector<double>(tags));
  for (std::size_t from = 0; learnt.size() == tags && from < tags; ++from) {
    for (std::size_t to = 0; to < tags; ++to) schema.transitions[from][to] += learnt[from][to];
  }
  return Sequence{std::move(schema)};
}

/// Runs `action`, and gives its errors the instance's place.
template <class Action>
auto at(const Instance& instance, const Action& action) {
  try {
    return action();
  } catch (const Error& error) {
    throw Error{fmt::format("{}: {}", instance.place, error.what())};
  }
}

/// A label that the schema lacks counts as blank, where there is such a label.
std::vector<int> gold_labels(const ItemList& list, const Names& names, Names& flaws) {
  const auto index_of = [&](std::string_view name) {
    return static_cast<int>(std::ranges::find(list.labels, name) - list.labels.begin());
  };
  std::vector<int> labels;
  for (const std::string& name : names) {
    if (index_of(name) == std::ssize(list.labels)) {
      flaws.push_back(fmt::format("the schema has no label {:?}", name));
    } else if (!labels.empty() && !list.several) {
      flaws.push_back(fmt::format("a pair has {:?} as a second label", name));
    } else {
      labels.push_back(index_of(name));
    }
  }
  if (!labels.empty() || list.several) return labels;
  if (list.blank.empty())
    throw Error{names.empty() ? "a pair has no relation, so the schema needs no_relation" : flaws.back()};
  return {index_of(list.blank)};
}

/// Returns how the instance breaks the schema.
template <class Task>
Names add_example(const Task& task, const Instance& instance, std::span<const Features> features,
                  double recall_bias, Examples& examples) {
  const std::vector<ItemList> lists = item_lists(task.schema());
  Names flaws = instance.flaws;
  typename Task::Problem problem;
  typename Task::Answer gold;
  for (const Instance::Item& item : instance.items) {
    const ItemList& list = lists[item.list];
    std::vector<double> prior;
    for (const std::string& label : list.labels)
      prior.push_back(list.several ? -recall_bias : label == list.blank ? recall_bias : 0);
    add_item(item, prior, problem);
    add_labels(list, item.list, gold_labels(list, item.labels, flaws), gold);
  }
  for (std::string& broken : examples.add(task, std::move(problem), features, gold))
    flaws.push_back(std::move(broken));
  return flaws;
}

std::string stream_line(std::size_t id, const Instance& instance, const std::vector<ItemList>& lists,
                        const std::vector<std::vector<double>>& scores) {
  std::string line = fmt::format(R"({{"id":{},"text":{})", id,
                                 json_string(fmt::format("{}", fmt::join(instance.words, " "))));
  for (int l = 0; l < std::ssize(lists); ++l) {
    Names items;
    for (std::size_t i = 0; i < scores.size(); ++i) {
      const auto& [list, first, second, labels] = instance.items[i];
      if (list != l) continue;
      items.push_back(fmt::format(R"({{"{}":{},"{}":{},"scores":[{}]}})", lists[l].first, first,
                                  lists[l].second, second, fmt::join(scores[i], ",")));
    }
    line += fmt::format(R"(,"{}":[{}])", lists[l].field, fmt::join(items, ","));
  }
  return line + "}\n";
}

template <class Task>
std::vector<Names> best_labels(const Task& task, const Instance& instance,
                               const std::vector<std::vector<double>>& scores, Solver& solver) {
  const std::vector<ItemList> lists = item_lists(task.schema());
  typename Task::Problem problem;
  for (std::size_t i = 0; i < scores.size(); ++i) add_item(instance.items[i], scores[i], problem);
  auto answer = solver.solve(task, problem);
  if (!answer.feasible())
    throw Error{answer.status == Status::infeasible ? "no labelling keeps the schema"
                                                    : "the time ran out before any labelling was found"};
  std::vector<Names> labels;
  for (const std::vector<int>& own : item_labels(std::move(answer), static_cast<int>(lists.size()))) {
    const ItemList& list = lists[instance.items[labels.size()].list];
    Names& names = labels.emplace_back();
    for (const int label : own) {
      if (list.labels[label] != list.blank) names.push_back(list.labels[label]);
    }
  }
  return labels;
}

}  // namespace

CorpusExamples::CorpusExamples(AnyTask task, const CorpusSettings& settings) {
  if (!std::isfinite(settings.recall_bias)) throw Error{"the recall bias must be a finite number"};
  ExampleSet::of(examples).weights.templates = templates_for(settings.column);
  const auto additive = []<class Task>(const Task& given) -> AnyTask {
    auto schema = given.schema();
    schema.scores = ScoreKind::additive;
    return Task{std::move(schema)};
  };
  task = plus_transitions(std::visit(additive, task), {});
  for (const std::string& path : settings.paths) {
    const auto corpus = read_corpus(task, path, Gold::needed, settings.column);
    std::size_t items = 0;
    for (std::size_t i = 0; i < corpus->size(); ++i) {
      const Instance instance = corpus->instance(i);
      items += instance.items.size();
      const auto add = [&](const auto& own) {
        return add_example(own, instance, corpus->features(i, instance), settings.recall_bias, examples);
      };
      const Names flaws = at(instance, [&] { return std::visit(add, task); });
      if (!flaws.empty()) warnings.push_back(fmt::format("{}: {}", instance.place, fmt::join(flaws, "; ")));
    }
    if (items == 0) throw Error{fmt::format("{}: there is nothing to learn from", path)};
  }
}

Labeller::Labeller(const std::filesystem::path& weights)
    : weights_{read_weights(weights)},
      column_{WeightTable::of(weights_).templates == templates_for(TagColumn::xpos) ? TagColumn::xpos
                                                                                    : TagColumn::upos},
      task_{[&] {
        if (WeightTable::of(weights_).templates != templates_for(column_))
          throw Error{weights.string() +
                      ": these weights are for features of a program's own, or of a later amortix"};
        return plus_transitions(parse_task(weights.string(), weights_.schema()), weights_.transitions());
      }()} {}

std::string Labeller::predict(const std::filesystem::path& path, Solver& solver,
                              const std::function<void(std::string_view)>& stream) const {
  const auto corpus = read_corpus(task_, path, Gold::ignored, column_);
  const auto lists = std::visit([](const auto& task) { return item_lists(task.schema()); }, task_);
  std::vector<std::vector<Names>> labels;
  for (std::size_t i = 0; i < corpus->size(); ++i) {
    const Instance instance = corpus->instance(i);
    std::vector<std::vector<double>> scores;
    for (const Features& features : corpus->features(i, instance)) {
      const int list = instance.items[scores.size()].list;
      scores.push_back(list == 0 ? weights_.scores(features) : weights_.relation_scores(features));
      if (scores.back().empty())
        scores.back().resize(lists[list].labels.size());  // training met no such item
    }
    if (stream) stream(stream_line(i + 1, instance, lists, scores));
    const auto solve = [&](const auto& task) { return best_labels(task, instance, scores, solver); };
    labels.push_back(at(instance, [&] { return std::visit(solve, task_); }));
  }
  return corpus->relabelled(labels);
}

}  // namespace amortix::detail
