#include "circuit/compile.h"

#include <doctest/doctest.h>

#include <set>

#include "circuit/builder.h"
#include "circuit/interval_sets.h"
#include "tests/support/compiled.h"
#include "tests/support/random_rows.h"

namespace amortix::detail {
namespace {

using namespace test;

bool has_path(const Diagram& diagram, Labels labels) {
  Node node = diagram.root;
  for (const Diagram::Layer& layer : diagram.layers)
    node = node == kDead ? kDead : layer.arcs_of(node)[labels[layer.group]];
  return node != kDead;
}

/// No two nodes of a layer are alike, each has an arc, and each is reached by one.
bool is_reduced(const Diagram& diagram) {
  std::set<Node> reached{diagram.root};
  for (const Diagram::Layer& layer : diagram.layers) {
    reached.erase(kDead);
    std::set<std::vector<Node>> distinct{std::vector<Node>(layer.labels, kDead)};
    for (const Node node : reached) distinct.emplace(layer.arcs_of(node), layer.arcs_of(node) + layer.labels);
    if (distinct.size() != layer.width() + 1) return false;
    reached = {layer.arcs.begin(), layer.arcs.end()};
  }
  return true;
}

void require_feasible_set(const Diagram& diagram, const Structure& structure) {
  REQUIRE(diagram.fits(structure.layout));
  REQUIRE(is_reduced(diagram));
  int wrong = 0;
  each_labelling(structure.layout, [&](Labels labels) {
    wrong += has_path(diagram, labels) == structure.allows(labels) ? 0 : 1;
  });
  REQUIRE(wrong == 0);
}

TEST_CASE("a diagram is reduced, and its paths are the feasible labellings") {
  int infeasible = 0;
  for (unsigned seed = 0; seed < 1500; ++seed) {
    CAPTURE(seed);
    Random random{seed};
    const Structure structure = random_rows(random);
    const auto diagram = diagram_of(structure);
    require_feasible_set(*diagram, structure);
    infeasible += diagram->root == kDead ? 1 : 0;
  }
  CHECK(infeasible > 10);
  CHECK(infeasible < 500);
}

TEST_CASE("a builder gives those paths in any order, however often it pauses") {
  for (unsigned seed = 0; seed < 500; ++seed) {
    CAPTURE(seed);
    Random random{seed};
    const Structure structure = random_rows(random);
    Budget budget{kEndless, 1U << 28U};
    DiagramBuilder builder{structure, random.permutation(structure.layout.groups()), budget};
    while (!builder.done()) builder.advance(random.between(1, 300));
    require_feasible_set(std::move(builder).finish(), structure);
  }
}

TEST_CASE("a sum that only rounding decides is left to the check of the answer") {
  // In doubles 2^53 + 1 + 1 is 2^53, and 1 + 1 + 2^53 is more.
  for (const int large : {0, 2}) {
    auto structure = std::make_shared<Structure>();
    structure->layout.add(3, 2);
    for (int g = 0; g < 3; ++g) structure->rows.add(g, 1, g == large ? 0x1p53 : 1);
    structure->rows.close_at_most(0x1p53);
    std::vector<int> labels(3);
    const Status status =
        CompiledOracle{structure}.maximise({std::vector<double>{0, 1, 0, 1, 0, 1}}, labels).status;
    CHECK(status == (large == 0 ? Status::optimal : Status::unknown));
  }
}

/// A path of one unit from corner to corner, whose edges are groups in a random order.
Structure shuffled_grid(int side, Random& random) {
  Structure structure;
  structure.layout.add(2 * side * (side - 1), 2);
  const std::vector<int> groups = random.permutation(structure.layout.groups());
  const auto east = [&](int y, int x) { return groups[y * (side - 1) + x]; };
  const auto south = [&](int y, int x) { return groups[side * (side - 1) + y * side + x]; };
  for (int y = 0; y < side; ++y) {
    for (int x = 0; x < side; ++x) {
      if (x + 1 < side) structure.rows.add(east(y, x), 1, 1);
      if (y + 1 < side) structure.rows.add(south(y, x), 1, 1);
      if (x > 0) structure.rows.add(east(y, x - 1), 1, -1);
      if (y > 0) structure.rows.add(south(y - 1, x), 1, -1);
      const int supply = (x + y == 0 ? 1 : 0) - (x + y == 2 * side - 2 ? 1 : 0);
      structure.rows.close(supply, supply);
    }
  }
  return structure;
}

TEST_CASE("the search finds a narrow order for a shuffled grid") {
  // Row by row, a cut crosses at most side + 1 edges, and exactly one of those carries the path.
  constexpr int kSide = 14;
  for (unsigned seed = 0; seed < 10; ++seed) {
    CAPTURE(seed);
    Random random{seed};
    const Structure grid = shuffled_grid(kSide, random);
    CHECK(diagram_of(grid)->nodes() <= 3 * (kSide + 1) * grid.layout.groups());
  }
}

TEST_CASE("a row of many thousand groups needs no deep stack") {
  Structure structure;
  structure.layout.add(200'000, 2);
  for (int g = 0; g < structure.layout.groups(); ++g) structure.rows.add(g, 1, 1);
  structure.rows.close_at_most(1);
  CHECK(diagram_of(structure)->nodes() == 2 * 200'000 - 1);
}

TEST_CASE("an attempt stops at each of its limits") {
  Random random{1};
  Structure structure;
  structure.layout.add(80, 2);
  for (int g = 0; g < 80; ++g) structure.rows.add(g, 1, 1 + random.uniform());
  structure.rows.close_at_most(60);

  Budget little_work{1'000'000, 1U << 30U};
  CHECK(compile(structure, {}, little_work).limit == Budget::Limit::work);
  CHECK(little_work.work() < 1'010'000);

  Budget little_memory{kEndless, 1U << 20U};
  const Compilation outgrown = compile(structure, {}, little_memory);
  CHECK(outgrown.limit == Budget::Limit::memory);
  CHECK(outgrown.nodes > 1000);
  little_memory.deallocate(little_memory.allocate(1U << 20U),
                           1U << 20U);  // It throws unless all was given back.

  const std::function<bool()> stop = [] { return true; };
  const Deadline deadline{kInfinity, &stop};
  Budget no_time{kEndless, 1U << 30U, deadline};
  CHECK(compile(structure, {}, no_time).limit == Budget::Limit::time);
}

TEST_CASE("a set finds each of its intervals, and nothing between them") {
  Random random{1};
  IntervalSets sets{*std::pmr::new_delete_resource()};
  IntervalSets::Set set = 0;
  for (const int i : random.permutation(2000)) sets.insert(set, {3L * i, 3L * i + 1, static_cast<Node>(i)});
  for (int sum = 0; sum < 6000; ++sum) {
    const Interval* found = sets.find(set, sum);
    REQUIRE((found == nullptr ? -1 : static_cast<int>(found->node)) == (sum % 3 == 2 ? -1 : sum / 3));
  }
}

}  // namespace
}  // namespace amortix::detail
