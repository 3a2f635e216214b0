#include <doctest/doctest.h>

#include <cmath>
#include <map>

#include "tests/support/cases.h"
#include "tests/support/errors.h"
#include "tests/support/scratch_file.h"

namespace amortix::test {
namespace {

using Vector = std::map<std::array<std::uint64_t, 3>, double>;  // by list, feature and label

/// The SVM's quadratic program, with a constraint for every feasible labelling of every example.
class ExplicitProgram {
 public:
  struct Constraint {
    Vector psi;
    double loss;
  };

  /// Minimises the primal by projected gradient steps on its dual, and gives the optimum.
  [[nodiscard]] double optimum(double c) const {
    double curvature = 0;  // the trace, which bounds the largest eigenvalue
    std::vector<std::vector<double>> alphas;
    for (const auto& constraints : examples) {
      alphas.emplace_back(constraints.size());
      for (const Constraint& constraint : constraints)
        curvature += dot(constraint.psi, constraint.psi) + 1 / (2 * c);
    }
    for (;;) {
      Vector w;
      double dual = 0;
      std::vector<double> totals(examples.size());
      each([&](std::size_t i, std::size_t y, const Constraint& constraint) {
        for (const auto& [key, value] : constraint.psi) w[key] += alphas[i][y] * value;
        dual += alphas[i][y] * constraint.loss;
        totals[i] += alphas[i][y];
      });
      for (const double total : totals) dual -= total * total / (4 * c);
      if (const double value = primal(w, c); value - (dual - dot(w, w) / 2) <= 1e-6 * value) return value;
      each([&](std::size_t i, std::size_t y, const Constraint& constraint) {
        const double slope = constraint.loss - dot(constraint.psi, w) - totals[i] / (2 * c);
        alphas[i][y] = std::max(0.0, alphas[i][y] + slope / curvature);
      });
    }
  }

  [[nodiscard]] double primal(const Vector& w, double c) const {
    std::vector<double> slacks(examples.size());
    each([&](std::size_t i, std::size_t, const Constraint& constraint) {
      slacks[i] = std::max(slacks[i], constraint.loss - dot(constraint.psi, w));
    });
    double sum = dot(w, w) / 2;
    for (const double slack : slacks) sum += c * slack * slack;
    return sum;
  }

  std::vector<std::vector<Constraint>> examples;

 private:
  template <class Visit>
  void each(const Visit& visit) const {
    for (std::size_t i = 0; i < examples.size(); ++i) {
      for (std::size_t y = 0; y < examples[i].size(); ++y) visit(i, y, examples[i][y]);
    }
  }

  static double dot(const Vector& a, const Vector& b) {
    double sum = 0;
    for (const auto& [key, value] : a) sum += b.contains(key) ? value * b.at(key) : 0;
    return sum;
  }
};

constexpr int kFeatures = 3;

Features random_features(Random& random) {
  return {Feature{static_cast<std::uint64_t>(random.between(0, kFeatures - 1))},
          Feature{static_cast<std::uint64_t>(random.between(0, kFeatures - 1)), random.uniform() - 0.5}};
}

/// Adds an example with random features and any gold labels, feasible or not, to both.
template <class Case>
void add_example(const Case& example, int first_pair, Random& random, Examples& examples,
                 ExplicitProgram& program) {
  std::vector<Features> features;
  std::vector<int> gold;
  for (const auto& group : example.scores) {
    features.push_back(random_features(random));
    gold.push_back(random.between(0, static_cast<int>(group.size()) - 1));
  }
  REQUIRE(examples.add(example.task, example.problem(), features, example.answer(gold)).empty() ==
          example.feasible(gold));
  auto& constraints = program.examples.emplace_back();
  std::vector<int> labels(gold.size());
  for (bool more = true; more;) {
    ExplicitProgram::Constraint constraint{{}, 0};
    for (int g = 0; g < std::ssize(gold); ++g) {
      constraint.loss +=
          (labels[g] == gold[g] ? 0 : 1) + example.scores[g][labels[g]] - example.scores[g][gold[g]];
      for (const auto [id, value] : features[g]) {
        constraint.psi[{g >= first_pair, id, static_cast<std::uint64_t>(gold[g])}] += value;
        constraint.psi[{g >= first_pair, id, static_cast<std::uint64_t>(labels[g])}] -= value;
      }
    }
    if (example.feasible(labels)) constraints.push_back(constraint);
    more = false;
    for (std::size_t g = 0; g < labels.size() && !more; ++g) {
      more = ++labels[g] < std::ssize(example.scores[g]);
      if (!more) labels[g] = 0;
    }
  }
}

Vector vector_of(const Weights& weights) {
  Vector w;
  for (std::uint64_t id = 0; id < kFeatures; ++id) {
    const Features one{Feature{id}};
    for (const std::uint64_t list : {0, 1}) {
      const std::vector<double> scores = list == 0 ? weights.scores(one) : weights.relation_scores(one);
      for (std::uint64_t label = 0; label < scores.size(); ++label) w[{list, id, label}] = scores[label];
    }
  }
  return w;
}

TEST_CASE_TEMPLATE("the SVM reaches the optimum of the explicit quadratic program, also on threads", Case,
                   EntityRelationCase, SemanticRolesCase, SequenceCase) {
  for (unsigned seed = 0; seed < 12; ++seed) {
    CAPTURE(seed);
    Random random{seed};
    auto example = sized_case<Case>(random, Size::tiny);
    int first_pair = static_cast<int>(example.scores.size());
    if constexpr (std::is_same_v<Case, EntityRelationCase>) first_pair = example.entities;
    Examples examples;
    ExplicitProgram program;
    for (int i = 0; i < 2; ++i) {
      if (seed % 2 == 1) rescore(example.scores, random, Style::plain);
      add_example(example, first_pair, random, examples, program);
    }
    const double c = 0.5;
    const double optimum = program.optimum(c);
    const Options approximate{.split = Split::whole, .oracle = BaseSolver::glpk, .epsilon = 2};
    for (const Options& inference : {Options{}, approximate, Options{.threads = 2}}) {
      const Training training = train(examples, {.c = c, .gap = 1e-6, .inference = inference, .tau = 3});
      REQUIRE(training.converged);
      CHECK(training.last.primal == doctest::Approx(optimum).epsilon(3e-6));
      CHECK(training.last.dual <= optimum + 1e-12);
      CHECK(program.primal(vector_of(training.weights), c) ==
            doctest::Approx(training.last.primal).epsilon(1e-8));
    }
  }
}

/// Exactly one of three variables, which only a function knows.
Model pick_one() {
  const Component choice{"choice", 3, [](std::span<const double> scores) {
                           std::vector<int> values(3);
                           values[std::ranges::max_element(scores) - scores.begin()] = 1;
                           return std::optional{values};
                         }};
  ModelBuilder builder{Sense::minimise};
  builder.add_component(choice,
                        {builder.add_variable("a"), builder.add_variable("b"), builder.add_variable("c")});
  return builder.build();
}

Examples choices() {
  Examples examples;
  const Features good{Feature{"good"}};
  const Features bad{Feature{"bad"}};
  examples.add(pick_one(), {}, std::vector{bad, good, bad}, {{}, {Variable{1}}});
  examples.add(pick_one(), {}, std::vector{bad, bad, good}, {{}, {Variable{2}}});
  return examples;
}

double gain(const Weights& weights, const char* name) {
  return weights.scores(Features{Feature{name}}).at(0);
}

TEST_CASE("a user's own structure is learnt as the hand calculation says") {
  // Each example has ξ = 2 − 2g for the weights ±g, so g² + 2C (2 − 2g)² is least at g = 8C / (1 + 8C).
  const Training svm = train(choices(), {.c = 0.5, .gap = 1e-10});
  CHECK(gain(svm.weights, "good") == doctest::Approx(0.8));
  CHECK(gain(svm.weights, "bad") == doctest::Approx(-0.8));
}

TEST_CASE("the perceptron gives the mean of its weights over all steps") {
  const Sequence task{{.tags = {"a", "b"}}};
  Sequence::Problem problem;
  problem.add_token({2.5, 0});
  Examples examples;
  examples.add(task, problem, std::vector(1, Features{Feature{"x"}}), {{}, {1}});
  // The weight of b is 1 after the first of the ten steps, and then 2. The third makes no mistake.
  const Training training = train(examples, {.learner = Learner::perceptron});
  CHECK(training.converged);
  CHECK(training.last.number == 3);
  CHECK(training.weights.scores(Features{Feature{"x"}}).at(1) == doctest::Approx(1.9));
}

TEST_CASE("transitions are learnt, and survive saving") {
  Sequence::Schema schema{.tags = {"a", "b"}, .transitions = {{0, 0}, {0, 0}}};
  Sequence::Problem problem;
  for (int t = 0; t < 4; ++t) problem.add_token({0, 0});
  Examples examples;
  examples.add(Sequence{schema}, problem, std::vector<Features>(4), {{}, {0, 1, 0, 1}});
  const ScratchFile file{"weights", ""};
  train(examples, {.c = 10}).weights.save(file.path());

  const Weights weights = read_weights(file.path());
  CHECK(weights.schema() == to_json(schema));
  schema.transitions = weights.transitions();
  CHECK(Solver{}.solve(Sequence{schema}, problem).tags == std::vector{0, 1, 0, 1});
}

TEST_CASE("training that is stopped has not converged") {
  int passes = 0;
  const Training training = train(choices(), {.gap = 0,
                                              .inference = {.stop = [&] { return passes == 1; }},
                                              .on_pass = [&](const Pass&) { ++passes; }});
  CHECK_FALSE(training.converged);
  CHECK(training.last.number == 1);
  CHECK(gain(training.weights, "good") > 0);
}

TEST_CASE("a malformed example is refused, and leaves the others") {
  Examples examples = choices();
  const Model::Answer gold{{}, {Variable{0}}};
  CHECK(mentions(error_of([&] { examples.add(pick_one(), {}, std::vector<Features>(2), gold); }),
                 "expected 3 lists"));
  CHECK(mentions(error_of([&] {
                   examples.add(pick_one(), {}, std::vector(3, Features{Feature{"x", NAN}}), gold);
                 }),
                 "not a finite"));
  Sequence::Problem token;
  token.add_token({0, 0});
  CHECK(mentions(error_of([&] {
                   examples.add(Sequence{{{"a", "b"}}}, token, std::vector<Features>(1), {{}, {0}});
                 }),
                 "another schema"));
  CHECK(examples.size() == 2);
  CHECK(mentions(error_of([] { return train(Examples{}); }), "no examples"));
}

}  // namespace
}  // namespace amortix::test
