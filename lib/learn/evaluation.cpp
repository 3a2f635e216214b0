#include "learn/evaluation.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "amortix/error.h"
#include "tasks/chunking.h"

namespace amortix::detail {
namespace {

/// A label at a place. It is right if gold has the same.
struct Finding {
  std::string_view kind;
  std::string label;
  std::array<int, 4> spans;
  std::array<Names, 2> types = {};

  auto operator<=>(const Finding&) const = default;
};

std::set<Finding> findings(const EntityRelation::Schema& schema, const CorpusProblem& problem) {
  std::set<Finding> found;
  for (const auto& [list, first, second, labels] : problem.items) {
    for (const std::string& label : labels) {
      if (list == 0) found.insert({"entities", label, {first, second}});
      if (list == 0 || label == schema.no_relation) continue;
      const CorpusProblem::Item *head = &problem.items[first], *tail = &problem.items[second];
      // Either direction of a symmetric relation is the same finding.
      const auto place = [](const auto* item) { return std::tie(item->first, item->second, item->labels); };
      if (std::ranges::count(schema.symmetric, label) > 0 && place(tail) < place(head)) std::swap(head, tail);
      const std::array spans{head->first, head->second, tail->first, tail->second};
      found.insert(
          {{"relations", label, spans}, {"strict_relations", label, spans, {head->labels, tail->labels}}});
    }
  }
  return found;
}

std::set<Finding> findings(const SemanticRoles::Schema& schema, const CorpusProblem& problem) {
  std::set<Finding> found;
  for (const auto& [list, first, second, labels] : problem.items) {
    if (!labels.empty() && labels[0] != schema.no_role) found.insert({"roles", labels[0], {first}});
  }
  return found;
}

/// As in conlleval, a chunk also begins where a tag continues nothing.
std::set<Finding> findings(const Sequence::Schema& schema, const CorpusProblem& problem) {
  std::set<Finding> found;
  std::vector<Finding> chunks;
  bool open = false;
  for (const auto& [list, t, end, labels] : problem.items) {
    found.insert({"tags", labels[0], {t}});
    const auto [prefix, type] = schema.scheme == Sequence::Scheme::none ? ChunkTag{} : chunk_tag(labels[0]);
    const bool continues = open && chunks.back().label == type &&
                           (prefix == 'I' || prefix == 'M' || prefix == 'E' || prefix == 'L');
    if (prefix != 0 && !continues) chunks.push_back({"chunks", std::string{type}, {t}});
    if (prefix != 0) chunks.back().spans[1] = end;
    open = prefix == 'B' || prefix == 'I' || prefix == 'M';
  }
  found.insert(chunks.begin(), chunks.end());
  return found;
}

void count(const std::set<Finding>& found, std::int64_t Tally::*counter, Evaluation& evaluation) {
  for (const Finding& finding : found) {
    Tallies& tallies = evaluation[std::string{finding.kind}];
    ++(tallies.micro.*counter);
    ++(tallies.labels[finding.label].*counter);
  }
}

}  // namespace

Evaluation evaluate(const BuiltInTask& task, const NamedCorpus& gold, const NamedCorpus& predicted) {
  const bool by_predicate = std::holds_alternative<SemanticRoles>(task);
  Evaluation evaluation;
  for (std::size_t i = 0; i < std::min(gold.corpus.size(), predicted.corpus.size()); ++i) {
    const CorpusProblem a = gold.corpus.problem(i);
    const CorpusProblem b = predicted.corpus.problem(i);
    if (a.words != b.words ||
        (by_predicate &&
         !std::ranges::equal(a.items, b.items, {}, &CorpusProblem::Item::first, &CorpusProblem::Item::first)))
      throw Error{fmt::format("{}: the {} not that of {}", b.place,
                              a.words != b.words ? "text is" : "predicate is", a.place)};
    const auto [truth, guesses] = std::visit(
        [&](const auto& own) {
          return std::pair{findings(own.schema(), a), findings(own.schema(), b)};
        },
        task);
    std::set<Finding> right;
    std::ranges::set_intersection(truth, guesses, std::inserter(right, right.end()));
    count(truth, &Tally::gold, evaluation);
    count(guesses, &Tally::predicted, evaluation);
    count(right, &Tally::right, evaluation);
  }
  if (gold.corpus.size() != predicted.corpus.size()) {
    throw Error{fmt::format("{} has {} {}, but {} has {}", gold.name, gold.corpus.size(),
                            by_predicate ? "predicates" : "sentences", predicted.name,
                            predicted.corpus.size())};
  }
  if (const auto tags = evaluation.find("tags"); tags != evaluation.end()) {
    const auto is_found = [&](const std::string& tag) { return tags->second.labels.contains(tag); };
    if (std::ranges::none_of(std::get<Sequence>(task).schema().tags, is_found))
      throw Error{fmt::format("{}: none of the tags is the schema's; --column chooses between UPOS and XPOS",
                              gold.name)};
  }
  return evaluation;
}

}  // namespace amortix::detail
