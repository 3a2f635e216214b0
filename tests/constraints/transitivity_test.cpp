// A constraint that the library has never heard of, added to a built-in task.
#include "tests/constraints/transitivity.h"

#include <doctest/doctest.h>

#include <deque>

#include "io/models/lp_writer.h"
#include "model/checker.h"
#include "solver/worker.h"
#include "tests/support/cases.h"
#include "tests/support/reference.h"
#include "tests/support/scratch_file.h"

namespace amortix::test {
namespace {

using detail::Instance;
using detail::Worker;

/// Entities and relations, of which one is transitive.
struct OrderCase {
  OrderCase(EntityRelationCase given, int label) : base{std::move(given)}, relation{label} {}

  /// Calls `visit(ab, bc, ac)` with the pairs of each triple.
  template <class Visit>
  void each_triple(const Visit& visit) const {
    const auto& pairs = base.pairs;
    for (std::size_t ab = 0; ab < pairs.size(); ++ab) {
      for (std::size_t bc = 0; bc < pairs.size(); ++bc) {
        const auto [a, b] = pairs[ab];
        const int c = pairs[bc].second;
        if (pairs[bc].first != b || a == b || b == c || a == c) continue;
        const std::size_t ac = std::ranges::find(pairs, std::pair{a, c}) - pairs.begin();
        if (ac < pairs.size()) visit(ab, bc, ac);
      }
    }
  }

  [[nodiscard]] int broken_triples(std::span<const int> labels) const {
    int count = 0;
    each_triple([&](auto ab, auto bc, auto ac) {
      count +=
          base.has(labels, ab, relation) && base.has(labels, bc, relation) && !base.has(labels, ac, relation);
    });
    return count;
  }

  [[nodiscard]] BruteForce truth() const {
    return brute_force(base, [this](auto labels) { return broken_triples(labels) == 0; });
  }

  /// The instance with the present scores.
  template <class Constraint = detail::Transitivity>
  const Instance& load() {
    problem = base.problem();
    const bool is_new = instance.preset == nullptr;
    detail::load(detail::Access::refer(base.task, problem), instance);
    if (is_new) instance.add<Constraint>(instance.lists[0], instance.lists[1], relation);
    return instance;
  }

  EntityRelationCase base;
  int relation;
  EntityRelation::Problem problem;
  Instance instance;
};

OrderCase small_order(Random& random) {
  for (;;) {
    EntityRelationCase base{random, 3, 5, random.chance(0.5)};
    const int relations = static_cast<int>(base.task.schema().relation_labels.size());
    if (base.entities == 3) return {std::move(base), random.between(0, relations - 1)};
  }
}

/// All ordered pairs of some events, each of which is "before" or not.
OrderCase events(int count, Random& random) {
  EntityRelationCase base{random, 0, 0};
  base.task = EntityRelation{{{"event"}, {"none", "before"}, "none"}};
  base.entities = count;
  base.spans.assign(count, {0, 1});
  for (int pair = 0; pair < count * count; ++pair) {
    if (pair / count != pair % count) base.pairs.emplace_back(pair / count, pair % count);
  }
  base.scores.assign(count, {0});
  base.scores.resize(count + base.pairs.size(), {0, 0});
  return {std::move(base), 1};
}

std::deque<Worker> every_worker(Size size) {
  std::deque<Worker> workers;
  for (const Options& options : every_setting({}, size)) workers.emplace_back(options);
  return workers;
}

TEST_CASE(
    "a new constraint gives brute force's best answers under every split, with caches that others share") {
  std::deque<Worker> workers = every_worker(Size::small);
  int binding = 0;
  for (unsigned seed = 0; seed < 150; ++seed) {
    CAPTURE(seed);
    Random random{seed};
    OrderCase order = small_order(random);
    for (int repeat = 0; repeat < 2; ++repeat) {
      rescore_case(order.base, random, random.style());
      const BruteForce truth = order.truth(), without = brute_force(order.base);
      binding += truth.losses().size() < without.losses().size() ? 1 : 0;
      const Instance& instance = order.load();
      for (Worker& worker : workers) {
        // The same rows without the new constraint are another class, whose answers must not be reused.
        EntityRelation::Answer plain;
        worker.solve(detail::Access::refer(order.base.task, order.problem), plain);
        without.require_exact(plain, order.base.labels(plain));

        std::vector<std::pair<Result, std::vector<int>>> best;
        worker.solve_best(instance, 6, [&](const Result& result, detail::Labels labels) {
          best.push_back({result, {labels.begin(), labels.end()}});
        });
        truth.require_best(best, 6, std::identity{});
      }
    }
  }
  CHECK(binding > 100);
}

TEST_CASE("a new constraint is explained, checked and exported") {
  int explained = 0;
  for (unsigned seed = 0; seed < 300; ++seed) {
    CAPTURE(seed);
    Random random{seed};
    OrderCase order = small_order(random);
    rescore_case(order.base, random, Style::plain);
    const Instance& instance = order.load();
    std::vector<int> argmax;
    for (const auto& group : order.base.scores)
      argmax.push_back(std::ranges::max_element(group) - group.begin());
    const auto triples_among = [](const std::vector<std::string>& names) {
      return std::ranges::count_if(
          names, [](const std::string& name) { return name.starts_with("transitivity: "); });
    };
    REQUIRE(triples_among(detail::explain(instance, false, {}).broken) == order.broken_triples(argmax));
    REQUIRE(triples_among(detail::check(instance, argmax)) == order.broken_triples(argmax));
    explained += order.broken_triples(argmax);

    const BruteForce truth = order.truth();
    const auto exported =
        Solver{}.solve(read_model(ScratchFile{"order.lp", detail::to_lp(instance)}.path()), {});
    REQUIRE(exported.feasible() != truth.infeasible());
    if (exported.feasible())
      REQUIRE(exported.score == doctest::Approx(truth.score(argmax) - truth.losses()[0]));
  }
  CHECK(explained > 20);
}

TEST_CASE("orders with many conflicts reach the optimum of a plain GLPK solve over all their rows") {
  std::deque<Worker> workers = every_worker(Size::large);
  for (unsigned seed = 0; seed < 12; ++seed) {
    CAPTURE(seed);
    Random random{seed};
    OrderCase order = events(random.between(5, 8), random);
    rescore_case(order.base, random, Style::plain);
    Reference reference{order.base};
    order.each_triple([&](int ab, int bc, int ac) {
      const int first = order.base.entities;
      reference.at_most(1, {{first + ab, 1, 1}, {first + bc, 1, 1}, {first + ac, 1, -1}});
    });
    const double optimum = reference.optimum();
    for (Worker& worker : workers) {
      Result result;
      REQUIRE(order.broken_triples(worker.solve(order.load(), result)) == 0);
      REQUIRE(result.status == Status::optimal);
      REQUIRE(std::abs(result.score - optimum) < 1e-7);
    }
  }
}

/// Counts the rows that transitivity writes, wherever they go.
class CountedTransitivity final : public detail::Constraint, detail::RowSink {
 public:
  CountedTransitivity(const detail::ItemList& items, const detail::ItemList& pairs, int label)
      : inner_{items, pairs, label} {}

  void separate(detail::Labelling& labelling, RowSink& sink) override {
    sink_ = &sink;
    inner_.separate(labelling, *this);
  }
  void list(RowSink& sink) override {
    sink_ = &sink;
    inner_.list(*this);
  }
  [[nodiscard]] std::string describe(detail::RowKey key) const override { return inner_.describe(key); }
  [[nodiscard]] std::string class_key() const override { return inner_.class_key(); }

  int written = 0;

 private:
  detail::Rows* begin_row(detail::RowId /*id*/) override {
    row_.clear();
    return &row_;
  }
  void end_row(detail::RowId id) override {
    sink_->offer(id.key, [this](detail::Rows& rows) {
      rows.append(row_[0]);
      ++written;
    });
  }

  detail::Transitivity inner_;
  RowSink* sink_ = nullptr;
  detail::Rows row_;
};

TEST_CASE("of the million rows of a hundred items, every split writes under one in a hundred") {
  // The scores favour the order of the indices by 1 for each pair, but five pairs are denied by 0.5. Denying
  // one would cost 1 or more, so the optimum is that order.
  constexpr int kItems = 100, kRows = kItems * (kItems - 1) * (kItems - 2);
  Random random{0};
  OrderCase order = events(kItems, random);
  for (int pair = kItems; const auto& [a, b] : order.base.pairs)
    order.base.scores[pair++][1] = a > b ? -1 : a % 20 == 0 && b == a + 4 ? -0.5 : 1;
  const Instance& instance = order.load<CountedTransitivity>();
  int& written = static_cast<CountedTransitivity&>(*instance.constraints.back()).written;
  for (Worker& worker : every_worker(Size::large)) {
    Result result;
    written = 0;
    worker.solve(instance, result);
    CHECK(result.status == Status::optimal);
    CHECK(result.score == kItems * (kItems - 1) / 2.0 - 5 * 1.5);
    CHECK((written > 0 && written < kRows / 100));
  }
  written = 0;
  detail::each_row(instance, detail::Listing::all, [](auto, auto&) {});
  CHECK(written == kRows);
}

}  // namespace
}  // namespace amortix::test
