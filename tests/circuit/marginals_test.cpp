#include <doctest/doctest.h>

#include <cmath>
#include <map>
#include <set>

#include "cache/classes.h"
#include "circuit/sums/marginaliser.h"
#include "model/preset.h"
#include "tests/support/cases.h"
#include "tests/support/model_case.h"

namespace amortix::test {
namespace {

using detail::kInfinity;
using Choices = std::vector<int>;

/// The probability of every feasible labelling. A score is kept as its masks and the rest, which cannot swamp
/// each other.
struct Distribution {
  static constexpr double kLeastMask = 1e9;

  Distribution(const std::vector<std::vector<double>>& scores, const BruteForce::Feasible& feasible,
               const std::vector<std::vector<double>>& steps = {}) {
    std::map<Choices, std::pair<long double, long double>> totals;
    for (Choices labels(scores.size());;) {
      std::pair<long double, long double> total{};
      const auto add = [&](double score) {
        (std::abs(score) >= kLeastMask ? total.first : total.second) += score;
      };
      for (std::size_t g = 0; g < labels.size(); ++g) {
        add(scores[g][labels[g]]);
        if (g > 0 && !steps.empty()) add(steps[labels[g - 1]][labels[g]]);
      }
      if (total.first > -kInfinity && feasible(labels)) totals[labels] = total;
      std::size_t g = 0;
      for (; g < labels.size() && ++labels[g] == std::ssize(scores[g]); ++g) labels[g] = 0;
      if (g == labels.size()) break;
    }
    std::pair<long double, long double> top{-kInfinity, 0};
    for (const auto& [labels, total] : totals) top = std::max(top, total);
    long double sum = 0;
    for (const auto& [labels, total] : totals)
      sum += std::exp(-(trails[labels] = (top.first - total.first) + (top.second - total.second)));
    log_sum = static_cast<double>(std::log(sum));
    log_partition = static_cast<double>(top.first + top.second + std::log(sum));
  }

  [[nodiscard]] double probability(const BruteForce::Feasible& has) const {
    double sum = 0;
    for (const auto& [labels, trail] : trails)
      sum += has(labels) ? static_cast<double>(std::exp(-trail - log_sum)) : 0;
    return sum;
  }

  [[nodiscard]] double gap(const BruteForce::Feasible& has) const {
    double least = kInfinity;
    for (const auto& [labels, trail] : trails)
      least = has(labels) ? std::min(least, static_cast<double>(trail)) : least;
    return least;
  }

  std::map<Choices, long double> trails;
  double log_sum;
  double log_partition;
};

void require_close(double found, double expected) {
  CAPTURE(found);
  CAPTURE(expected);
  REQUIRE((found == expected || std::abs(found - expected) <= 1e-9 * std::max(1.0, std::abs(expected))));
}

/// Besides the usual scores, it draws some that a double's exponent cannot hold, and masks.
template <class Case>
Distribution draw_scores(Case& example, Random& random, const BruteForce::Feasible& also = nullptr) {
  rescore_case(example, random,
               std::array{Style::plain, Style::ties, Style::forbidden}.at(random.between(0, 2)));
  const double scale = std::array{1.0, 1.0, 300.0, 1e4}.at(random.between(0, 3)),
               masked = random.chance(0.3) ? 0.4 : 0;
  for (std::vector<double>& own : example.scores) {
    for (double& score : own) score = score == 0 ? 0 : random.chance(masked) ? -1e30 : scale * score;
  }
  std::vector<std::vector<double>> steps;
  if constexpr (std::derived_from<Case, SequenceCase>) steps = example.task.schema().transitions;
  return {example.scores, [&](auto labels) { return example.feasible(labels) && (!also || also(labels)); },
          steps};
}

std::vector<double> without_gaps(const std::vector<std::vector<double>>& lists) {
  std::vector<double> values;
  for (const auto& list : lists)
    std::ranges::copy_if(list, std::back_inserter(values), [](double own) { return !std::isnan(own); });
  return values;
}

template <class Case>
bool is_on_or_off(const Case& example, int group) {
  if constexpr (std::derived_from<Case, EntityRelationCase>)
    return example.task.schema().multi_label && group >= example.entities;
  return false;
}

TEST_CASE_TEMPLATE("marginals and confidence are those of enumeration", Case, EVERY_TASK) {
  Solver solver;
  for (unsigned seed = 0; seed < 600; ++seed) {
    CAPTURE(seed);
    Random random{seed};
    auto example = sized_case<Case>(random, Size::small);
    bool own_row = seed % 3 == 0 && !example.scores.empty() && example.scores[0].size() > 1;
    if constexpr (std::derived_from<Case, SequenceCase>) own_row = own_row && !example.skipped[0];
    const Distribution truth =
        draw_scores(example, random, [&](auto labels) { return !own_row || labels[0] != 0; });
    auto problem = example.problem();
    if (own_row) problem.add_row({{1, {0, 0, 0}}}, {.upper = 0});
    const Marginals marginals = solver.marginals(example.task, problem);
    require_close(marginals.log_partition, truth.log_partition);
    if (truth.trails.empty()) continue;

    const auto answer = solver.solve(example.task, problem);
    const std::vector<double> probabilities = without_gaps(marginals.probabilities);
    const std::vector<double> margins =
        without_gaps(solver.confidence(example.task, problem, answer).margins);
    REQUIRE(margins.size() == example.scores.size());
    std::size_t next = 0;
    for (int g = 0; const int best : example.labels(answer)) {
      require_close(margins[g], truth.gap([&](auto labels) { return labels[g] != best; }));
      for (int label = is_on_or_off(example, g) ? 1 : 0; label < std::ssize(example.scores[g]); ++label)
        require_close(probabilities.at(next++),
                      truth.probability([&](auto labels) { return labels[g] == label; }));
      ++g;
    }
    REQUIRE(next == probabilities.size());
  }
}

TEST_CASE_TEMPLATE("one pass gives the best labelling with each label", Case, EVERY_TASK) {
  detail::Classes classes{{}, nullptr};
  detail::sum::Marginaliser marginaliser{classes, 0};
  detail::Instance instance;
  int passed = 0;
  for (unsigned seed = 0; seed < 300; ++seed) {
    CAPTURE(seed);
    Random random{seed};
    auto example = sized_case<Case>(random, Size::small);
    const Distribution truth = draw_scores(example, random);
    if (truth.trails.empty()) continue;
    const auto problem = example.problem();
    detail::load(detail::Access::refer(example.task, problem), instance);
    std::vector<double> gaps(instance.scores.size(), -1);
    REQUIRE(marginaliser.write_gaps(instance, detail::kNoDeadline, gaps, [](auto, auto) {}));
    for (int g = 0; g < instance.decisions; ++g) {
      for (int label = 0; const double gap : instance.layout.of(gaps, g)) {
        if (gap >= 0) require_close(gap, truth.gap([&](auto labels) { return labels[g] == label; }));
        passed += gap > 0 ? 1 : 0;
        ++label;
      }
    }
  }
  CHECK(passed > 200);
}

TEST_CASE_TEMPLATE("samples come as often as their probabilities say", Case, EVERY_TASK) {
  constexpr int kSamples = 4000;
  Solver solver;
  for (unsigned seed = 0; seed < 30; ++seed) {
    CAPTURE(seed);
    Random random{seed};
    auto example = sized_case<Case>(random, Size::small);
    const Distribution truth = draw_scores(example, random);
    const auto samples = solver.sample(example.task, example.problem(), kSamples, seed);
    REQUIRE(samples[0].status == (truth.trails.empty() ? Status::infeasible : Status::bounded));
    std::map<Choices, double> shares;
    for (const auto& sample : samples) {
      if (sample.feasible()) shares[example.labels(sample)] += 1.0 / kSamples;
    }
    for (const auto& [labels, share] : shares) {
      const auto expected = static_cast<double>(std::exp(-truth.trails.at(labels) - truth.log_sum));
      REQUIRE(expected > 1e-12);
      REQUIRE(std::abs(share - expected) < 5 * std::sqrt(expected / kSamples) + 3.0 / kSamples);
    }
  }
}

TEST_CASE("a model's marginals and confidence are those of enumeration, whatever its sense") {
  for (unsigned seed = 0; seed < 400; ++seed) {
    CAPTURE(seed);
    Random random{seed};
    const ModelCase example{random, 10};
    const std::vector<double> gains =
        random.scores(example.variables, seed % 2 == 0 ? Style::plain : Style::forbidden);
    std::vector<std::vector<double>> scores(gains.size());
    std::ranges::transform(gains, scores.begin(), [](double gain) { return std::vector{0, gain}; });
    const Distribution truth{scores, [&](auto values) { return example.feasible(values); }};
    const Model model = example.builder.build();
    const Model::Problem problem = example.problem(gains);
    Solver solver;
    const Marginals marginals = solver.marginals(model, problem);
    require_close(marginals.log_partition, truth.log_partition);
    const Model::Answer answer = solver.solve(model, problem);
    const Confidence confidence = solver.confidence(model, problem, answer);
    for (int j = 0; j < example.variables && !truth.trails.empty(); ++j) {
      require_close(marginals.probabilities[0][j],
                    truth.probability([&](auto values) { return values[j] == 1; }));
      require_close(confidence.margins[0][j],
                    truth.gap([&](auto values) { return (values[j] == 1) != answer.is_one({j}); }));
    }
  }
}

/// The chunks of valid tags, as the CoNLL evaluation reads them.
std::set<std::tuple<int, int, std::string>> chunks_of(const Sequence::Schema& schema,
                                                      std::span<const int> labels) {
  std::set<std::tuple<int, int, std::string>> chunks;
  const auto tag = [&](int t) { return t < std::ssize(labels) ? schema.tags[labels[t]] : "O"; };
  for (int start = 0, end = 1; start < std::ssize(labels); start = end++) {
    if (tag(start) == "O") continue;
    while (std::string_view{"IEML"}.find(tag(end)[0]) != std::string_view::npos &&
           tag(end).substr(1) == tag(start).substr(1))
      ++end;
    chunks.emplace(start, end, tag(start).substr(2));
  }
  return chunks;
}

TEST_CASE("a span's probability is that of the labellings with exactly that chunk") {
  Solver solver;
  int spans = 0;
  for (unsigned seed = 0; seed < 600; ++seed) {
    CAPTURE(seed);
    Random random{seed};
    SequenceCase example{random, 4};
    const Distribution truth = draw_scores(example, random);
    const Sequence::Schema schema = example.task.schema();
    if (schema.scheme == Sequence::Scheme::none || truth.trails.empty()) continue;
    // A rule that changes nothing makes the sum go through the rows.
    const Sequence task =
        seed % 2 == 0 ? example.task : example.task.with_rules("count(i, t: tag(i, t)) <= 4");
    const Sequence::Answer answer = solver.solve(task, example.problem());
    std::set<std::tuple<int, int, std::string>> found;
    for (const LabelledSpan& chunk : solver.spans(task, example.problem(), answer, true)) {
      const std::tuple own{chunk.start, chunk.end, chunk.label};
      require_close(chunk.probability,
                    truth.probability([&](auto labels) { return chunks_of(schema, labels).contains(own); }));
      spans += found.insert(own).second ? 1 : 0;
    }
    REQUIRE(found == chunks_of(schema, answer.tags));
  }
  CHECK(spans > 200);
}

TEST_CASE("two tokens under BIO without scores begin a chunk in three of five labellings") {
  const Sequence task{{{"O", "B", "I"}, Sequence::Scheme::bio}};
  Sequence::Problem problem;
  problem.add_tokens(2, {0, 0, 0, 0, 0, 0});
  const Marginals marginals = Solver{}.marginals(task, problem);
  require_close(marginals.probabilities[0][1], 0.6);
  require_close(marginals.log_partition, std::log(5));
}

TEST_CASE("ten thousand tokens that all want the one allowed B share it evenly") {
  constexpr int kTokens = 10'000;
  const Sequence task{{.tags = {"O", "B", "I"}, .scheme = Sequence::Scheme::bio, .at_most = {{"B", 1}}}};
  Sequence::Problem problem;
  for (int t = 0; t < kTokens; ++t) problem.add_token({-1e4, 1e4, -1e30});
  const Marginals marginals = Solver{}.marginals(task, problem);
  require_close(marginals.log_partition + 1e4 * (kTokens - 2) - std::log(kTokens) + 100, 100);
  for (int t = 0; t < kTokens; ++t) require_close(kTokens * marginals.probabilities[0][3 * t + 1], 1);
}

}  // namespace
}  // namespace amortix::test
