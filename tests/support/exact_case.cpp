#include "tests/support/exact_case.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <string>

namespace amortix::test {
namespace {

constexpr int kMostItems = 8;

template <class Number>
std::int64_t sum_over(std::uint32_t flags, const std::vector<Number>& numbers) {
  std::int64_t sum = 0;
  for (std::size_t i = 0; i < numbers.size(); ++i)
    sum += (flags >> i & 1U) * static_cast<std::int64_t>(numbers[i]);
  return sum;
}

const Rules& task_of(ExactCase::Shape shape) {
  const auto with = [](const std::string& structure) {
    return Rules{structure + R"(
given weight(row, i, a, b, w)
given most(row, u)
given least(row, l)
most(r, u) -> sum(w for i, a, b: on(a, b) & weight(r, i, a, b, w)) <= u
least(r, l) -> sum(w for i, a, b: on(a, b) & weight(r, i, a, b, w)) >= l)"};
  };
  static const std::array tasks{with("flag on(a, b)"), with("flag on(a, b)\nacyclic on"),
                                with("flag on(a, b) symmetric\npartition on"),
                                with("flag on(a, b)\ntree on")};
  return tasks.at(static_cast<int>(shape) - 1);
}

}  // namespace

ExactCase::ExactCase(Random& random, Shape shape) : shape_{shape} {
  const int items = random.between(4, kMostItems), count = random.between(4, random.chance(0.2) ? 15 : 12);
  for (const int pair : random.permutation(items * items)) {
    const int a = pair / items, b = pair % items;
    const bool fits = shape == Shape::partition ? a < b : a != b && (b > 0 || shape != Shape::tree);
    if (fits && std::ssize(pairs_) < count) pairs_.emplace_back(a, b);
  }
  for (Flags flags = 0; flags < Flags{1} << pairs_.size(); ++flags) {
    if (has_shape(flags)) feasible_.push_back(flags);
  }
  const auto any = [&] { return feasible_[random.between(0, static_cast<int>(feasible_.size()) - 1)]; };
  for (int rows = random.between(0, 5); rows > 0 && is_feasible(); --rows) add_row(random, any());
}

/// The row's limits lie at or next to its sum for the witness.
void ExactCase::add_row(Random& random, Flags witness) {
  const std::int64_t large =
      std::array<std::int64_t, 5>{1, 900, 900'000, 900'000, 900'000'000'000}.at(random.between(0, 4));
  const double share_of_large = random.chance(0.3) ? 1 : random.uniform();
  Row& row = rows_.emplace_back();
  for (std::size_t i = 0; i < pairs_.size(); ++i) {
    const std::int64_t size =
        random.between(0, large == 1 ? 1 : 9) + (random.chance(share_of_large) ? large : 0);
    row.weights.push_back(random.chance(0.25) ? 0 : random.chance(0.3) ? -size : size);
  }
  const std::int64_t limit =
      sum_over(witness, row.weights) + (random.chance(0.2) ? random.between(-2, 2) : 0);
  const int sense = random.between(0, 4);
  if (sense <= 2) row.most = limit;
  if (sense >= 2) row.least = limit;
  std::erase_if(feasible_, [&](Flags flags) {
    const std::int64_t sum = sum_over(flags, row.weights);
    return sum < row.least.value_or(sum) || sum > row.most.value_or(sum);
  });
}

bool ExactCase::has_shape(Flags flags) const {
  if (shape_ == Shape::model || shape_ == Shape::free) return true;
  std::array<Flags, kMostItems> reaches{};
  std::array<int, kMostItems> heads{};
  for (std::size_t i = 0; i < pairs_.size(); ++i) {
    const auto [a, b] = pairs_[i];
    if ((flags >> i & 1U) == 0) continue;
    reaches.at(a) |= 1U << b;
    if (shape_ == Shape::partition) reaches.at(b) |= 1U << a;
    ++heads.at(b);
  }
  for (int via = 0; via < kMostItems; ++via) {
    for (Flags& own : reaches) own |= (own >> via & 1U) != 0 ? reaches.at(via) : 0;
  }
  for (std::size_t i = 0; i < pairs_.size(); ++i) {
    const auto [a, b] = pairs_[i];
    if (shape_ == Shape::partition ? (reaches.at(a) >> b & 1U) != (flags >> i & 1U)
                                   : (reaches.at(a) >> a & 1U) != 0)
      return false;
    if (shape_ == Shape::tree && heads.at(b) != 1) return false;
  }
  return true;
}

void ExactCase::solve(Random& random, std::span<Solver> solvers) const {
  std::vector<double> scores = random.scores(static_cast<int>(pairs_.size()), Style::priorities);
  if (random.chance(0.5)) std::ranges::generate(scores, [&] { return random.between(-20, 40); });
  std::optional<std::int64_t> best;
  for (const Flags flags : feasible_) best = std::max(best, std::optional{sum_over(flags, scores)});
  for (Solver& solver : solvers) {
    CAPTURE(&solver - solvers.data());
    const auto [result, flags] =
        shape_ == Shape::model ? solve_as_model(solver, scores) : solve_as_rules(solver, scores);
    REQUIRE(result.status == (best ? Status::optimal : Status::infeasible));
    if (!best) continue;
    REQUIRE(std::ranges::binary_search(feasible_, flags));
    REQUIRE(sum_over(flags, scores) == *best);
    REQUIRE(result.score == static_cast<double>(*best));
  }
}

std::pair<Result, ExactCase::Flags> ExactCase::solve_as_model(Solver& solver,
                                                              std::span<const double> scores) const {
  ModelBuilder builder{Sense::maximise};
  for (std::size_t i = 0; i < scores.size(); ++i) builder.add_variable('x' + std::to_string(i), scores[i]);
  for (const auto& [weights, least, most] : rows_) {
    std::vector<Term> terms;
    terms.reserve(weights.size());
    for (int i = 0; const std::int64_t weight : weights)
      terms.push_back({static_cast<double>(weight), {i++}});
    Limits limits;
    if (least) limits.lower = static_cast<double>(*least);
    if (most) limits.upper = static_cast<double>(*most);
    builder.add_row(terms, limits);
  }
  const Model::Answer answer = solver.solve(builder.build(), {});
  Flags flags = 0;
  for (const Variable variable : answer.ones) flags |= 1U << variable.index;
  return {answer, flags};
}

std::pair<Result, ExactCase::Flags> ExactCase::solve_as_rules(Solver& solver,
                                                              std::span<const double> scores) const {
  Rules::Problem problem;
  for (int i = 0; const auto& [a, b] : pairs_) problem.add("on", {a, b}, {scores[i++]});
  for (int r = 0; const auto& [weights, least, most] : rows_) {
    for (int i = 0; i < std::ssize(pairs_); ++i)
      problem.add("weight", {r, i, pairs_[i].first, pairs_[i].second, weights[i]});
    if (least) problem.add("least", {r, *least});
    if (most) problem.add("most", {r, *most});
    ++r;
  }
  const Rules::Answer answer = solver.solve(task_of(shape_), problem);
  Flags flags = 0;
  for (unsigned i = 0; const int label : answer.labels[0]) flags |= static_cast<Flags>(label) << i++;
  return {answer, flags};
}

std::vector<Solver> solvers_of_all_oracles() {
  std::vector<Solver> solvers;
  for (const BaseSolver oracle : {BaseSolver::automatic, BaseSolver::glpk, BaseSolver::diagram})
    solvers.emplace_back(Options{.oracle = oracle});
  solvers.emplace_back(Options{.split = Split::whole});
  solvers.emplace_back(Options{.split = Split::coarse});
  return solvers;
}

}  // namespace amortix::test
