#include "bench/workloads/generate.h"

#include <algorithm>
#include <string>

#include "bench/workloads/noise.h"

namespace amortix::bench {
namespace {

constexpr int kMostEntities = 8;
constexpr double kRelated = 0.3;  // This share of the pairs that some signature fits is related.

// The hidden label's lead, in standard deviations of the noise. About a third of the argmaxes are
// then infeasible.
constexpr double kEntityLead = 3.0;
constexpr double kRelationLead = 4.0;

class Generator {
 public:
  explicit Generator(const EntityRelation::Schema& schema) : schema_{schema} {}

  EntityRelation::Problem sentence(std::vector<std::string>& hidden) {
    EntityRelation::Problem problem;
    std::vector<std::string> types(2 + noise_.below(kMostEntities - 1));
    for (std::string& type : types) {
      type = schema_.entity_labels[noise_.below(static_cast<int>(schema_.entity_labels.size()))];
      problem.add_entity(scores(schema_.entity_labels, type, kEntityLead));
    }
    hidden = types;
    for (int head = 0; head < problem.entities(); ++head) {
      for (int tail = 0; tail < problem.entities(); ++tail) {
        if (head == tail) continue;
        const std::string& relation =
            head < tail ? pick_relation(types[head], types[tail]) : schema_.no_relation;
        hidden.push_back(relation);
        problem.add_relation(head, tail, scores(schema_.relation_labels, relation, kRelationLead));
      }
    }
    return problem;
  }

 private:
  const std::string& pick_relation(const std::string& head, const std::string& tail) {
    for (const auto& signature : schema_.signatures) {
      const bool fits =
          std::ranges::count(signature.head, head) > 0 && std::ranges::count(signature.tail, tail) > 0;
      if (fits && noise_.chance(kRelated)) return signature.relation;
    }
    return schema_.no_relation;
  }

  std::vector<double> scores(const std::vector<std::string>& labels, const std::string& hidden, double lead) {
    return noise_.scores(static_cast<int>(labels.size()),
                         static_cast<int>(std::ranges::find(labels, hidden) - labels.begin()), lead);
  }

  const EntityRelation::Schema& schema_;
  Noise noise_;
};

}  // namespace

EntityRelation::Schema news_schema() {
  return {.entity_labels = {"Person", "Place", "Organisation", "Other"},
          .relation_labels = {"None", "Knows", "LivesIn", "LocatedIn", "WorksFor", "Owns"},
          .no_relation = "None",
          .signatures = {{"Knows", {"Person"}, {"Person"}},
                         {"LivesIn", {"Person"}, {"Place"}},
                         {"LocatedIn", {"Place", "Organisation"}, {"Place"}},
                         {"WorksFor", {"Person"}, {"Organisation"}},
                         {"Owns", {"Person", "Organisation"}, {"Organisation"}}},
          .one_direction = true};
}

std::vector<EntityRelation::Problem> generate_sentences(const EntityRelation& task, std::size_t count,
                                                        std::vector<std::vector<std::string>>& hidden) {
  Generator generator{task.schema()};
  std::vector<EntityRelation::Problem> problems(count);
  std::ranges::generate(problems, [&] { return generator.sentence(hidden.emplace_back()); });
  return problems;
}

}  // namespace amortix::bench
