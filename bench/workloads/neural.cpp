#include "bench/workloads/neural.h"

#include <algorithm>
#include <numeric>

#include "bench/workloads/noise.h"

namespace amortix::bench {
namespace {

using Schema = EntityRelation::Schema;
using detail::Span;

/// Gives each relation from `first` on two signatures, each of two head types and two tail types.
void add_unions(int first, int types, Noise& noise, Schema& schema) {
  const auto two = [&] {
    return std::vector{schema.entity_labels[noise.below(types)], schema.entity_labels[noise.below(types)]};
  };
  for (int r = first; r < std::ssize(schema.relation_labels); ++r) {
    for (int i = 0; i < 2; ++i) schema.signatures.push_back({schema.relation_labels[r], two(), two()});
  }
}

bool fits(const Schema& schema, int relation, int head, int tail) {
  return std::ranges::any_of(schema.signatures, [&](const EntityRelation::Signature& signature) {
    return signature.relation == schema.relation_labels[relation] &&
           std::ranges::count(signature.head, schema.entity_labels[head]) > 0 &&
           std::ranges::count(signature.tail, schema.entity_labels[tail]) > 0;
  });
}

/// A span that shares an end with a mention is often taken for one too, as real span classifiers do.
EntityRelation::Problem sentence(const Schema& schema, Noise& noise) {
  constexpr int kTokens = 50, kWidest = 10, kKept = 30, kNone = 7;
  std::vector<std::pair<Span, int>> mentions;
  for (int start = noise.below(6); start + 4 <= kTokens; start = mentions.back().first.end + noise.below(8))
    mentions.emplace_back(Span{start, start + 1 + noise.below(4)}, noise.below(kNone));

  EntityRelation::Problem problem;
  std::vector<int> types;
  std::vector<double> odds;
  for (int start = 0; start < kTokens; ++start) {
    for (int end = start + 1; end <= std::min(kTokens, start + kWidest); ++end) {
      std::vector<double> scores = noise.scores(kNone + 1, kNone, 6);
      types.push_back(kNone);
      for (const auto& [span, type] : mentions) {
        const int off = std::abs(span.start - start) + std::abs(span.end - end);
        scores[type] += off == 0 ? 9 : off == 1 ? 5 : off == 2 ? 3 : 0;
        if (off == 0) types.back() = type;
      }
      odds.push_back(*std::max_element(scores.begin(), scores.end() - 1) - scores.back());
      problem.add_entity(start, end, scores);
    }
  }
  std::vector<int> kept(types.size());
  std::iota(kept.begin(), kept.end(), 0);
  std::ranges::sort(kept, std::greater{}, [&](int e) { return odds[e]; });
  kept.resize(kKept);
  for (const int head : kept) {
    for (const int tail : kept) {
      const int relation = 1 + noise.below(6);
      const bool related = head < tail && fits(schema, relation, types[head], types[tail]);
      if (head != tail) problem.add_relation(head, tail, noise.scores(7, related ? relation : 0, 4.5));
    }
  }
  return problem;
}

/// About 35 facts hold, as in Re-DocRED, and about as many wrong labels are above the threshold.
EntityRelation::Problem document(const Schema& schema, Noise& noise) {
  constexpr int kEntities = 40, kTypes = 6, kRelations = 96;
  EntityRelation::Problem problem;
  std::vector<int> types(kEntities);
  for (int& type : types) problem.add_entity(noise.scores(kTypes, type = noise.below(kTypes), 3));
  for (int head = 0; head < kEntities; ++head) {
    for (int tail = 0; tail < kEntities; ++tail) {
      if (head == tail) continue;
      std::vector<double> scores = noise.scores(kRelations, -1, 0);
      for (int tries = noise.chance(0.04) ? 3 : 0; tries > 0; --tries) {
        if (const int r = noise.below(kRelations); fits(schema, r, types[head], types[tail])) scores[r] += 6;
      }
      problem.add_relation(head, tail, scores);
    }
  }
  return problem;
}

}  // namespace

Workload enumerated_spans(EntityRelation::Overlap overlap, std::size_t count) {
  Noise noise;
  Schema schema{.entity_labels = numbered("T", 8),
                .relation_labels = numbered("R", 7),
                .no_relation = "R0",
                .one_direction = true,
                .no_entity = "T7",
                .overlap = overlap,
                .symmetric = {"R6"}};
  add_unions(1, 7, noise, schema);
  return drawn_workload(EntityRelation{schema}, count, [&] { return sentence(schema, noise); });
}

Workload documents(std::size_t count) {
  Noise noise;
  Schema schema{.entity_labels = numbered("T", 6),
                .relation_labels = numbered("R", 96),
                .multi_label = true,
                .threshold = 3.5};
  add_unions(0, 6, noise, schema);
  return drawn_workload(EntityRelation{schema}, count, [&] { return document(schema, noise); });
}

}  // namespace amortix::bench
