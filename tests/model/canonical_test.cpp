#include "model/canonical.h"

#include <doctest/doctest.h>

#include "cache/renamed.h"
#include "tests/support/brute_force.h"
#include "tests/support/compiled.h"
#include "tests/support/random.h"

namespace amortix::detail {
namespace {

using namespace test;

Structure shuffled(const Structure& structure, Random& random) {
  Structure result;
  std::vector<int> group_of(structure.layout.groups());
  std::vector<std::vector<int>> label_of(group_of.size());
  for (const int g : random.permutation(structure.layout.groups())) {
    group_of[g] = result.layout.groups();
    label_of[g] = random.permutation(structure.layout.size(g));
    result.layout.add(1, structure.layout.size(g));
  }
  for (const int r : random.permutation(structure.rows.size())) {
    const Row row = structure.rows[r];
    for (const auto& [group, label, coefficient] : row.terms)
      result.rows.add(group_of[group], label_of[group][label], coefficient);
    result.rows.close(row.lower, row.upper);
  }
  return result;
}

/// Rings of binaries in which no two neighbours are both 1.
Structure rings(const std::vector<int>& sizes) {
  Structure structure;
  for (const int size : sizes) {
    const int first = structure.layout.groups();
    structure.layout.add(size, 2);
    for (int i = 0; i < size; ++i) {
      structure.rows.add(first + i, 1, 1);
      structure.rows.add(first + (i + 1) % size, 1, 1);
      structure.rows.close_at_most(1);
    }
  }
  return structure;
}

TEST_CASE("a structure in any order has one canonical form, whose oracle serves it") {
  for (unsigned seed = 0; seed < 1500; ++seed) {
    CAPTURE(seed);
    Random random{seed};
    const Structure original = seed % 10 == 0 ? rings({random.between(3, 8)}) : random.structure();
    const Structure other = shuffled(original, random);
    const auto shared = std::make_shared<Structure>(canonical(original).structure);
    const auto [ordered, renaming] = canonical(other);
    REQUIRE((ordered == *shared));

    CompiledOracle diagram{shared};
    const auto scores = random.scores(other.layout.variables(), random.style());
    std::vector<int> labels(other.layout.groups());
    const Status status =
        RenamedOracle{diagram, shared->layout, other.layout, renaming}.maximise({scores}, labels).status;
    BruteForce{other, scores}.require_exact(status, labels);
  }
}

TEST_CASE("structures that colours cannot tell apart stay apart") {
  CHECK_FALSE((canonical(rings({6})).structure == canonical(rings({3, 3})).structure));
}

}  // namespace
}  // namespace amortix::detail
