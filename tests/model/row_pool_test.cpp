#include "model/row_pool.h"

#include <doctest/doctest.h>

#include <array>

#include "tests/support/random.h"

namespace amortix::test {
namespace {

using Key = std::vector<int>;

/// Offers the rows that it is told to. Each row's limit is the length of its key.
struct Offers final : detail::Constraint {
  explicit Offers(const std::vector<Key>& given) : keys{given} {}

  void separate(detail::Labelling& /*labelling*/, detail::RowSink& sink) override { list(sink); }
  void list(detail::RowSink& sink) override {
    for (const Key& key : keys)
      sink.offer(key, [&](detail::Rows& row) { row.close_at_most(static_cast<double>(key.size())); });
  }
  [[nodiscard]] std::string describe(detail::RowKey /*key*/) const override { return {}; }

  const std::vector<Key>& keys;
};

TEST_CASE("the pool holds each row once, under keys of any length, and finds a retired row again") {
  Random random{1};
  std::array<std::vector<Key>, 2> offers;
  detail::Instance instance;
  for (const auto& keys : offers) instance.add<Offers>(keys);
  detail::RowPool pool;
  pool.reset(instance);
  CHECK(pool.separate({}));

  std::vector<std::pair<int, Key>> expected;
  for (int round = 0; round < 40; ++round) {
    for (int constraint = 0; constraint < 2; ++constraint) {
      offers.at(constraint).assign(20, {});
      for (Key& key : offers.at(constraint)) {
        for (int length = random.between(0, 7); length > 0; --length) key.push_back(random.between(-1, 1));
        if (std::ranges::count(expected, std::pair{constraint, key}) == 0)
          expected.emplace_back(constraint, key);
      }
    }
    REQUIRE(!pool.separate({}));
    if (round % 10 == 5) {
      std::vector<bool> idle(expected.size());
      for (auto flag : idle) flag = random.chance(0.5);
      pool.retire(idle);
      for (int r = static_cast<int>(idle.size()); r-- > 0;) {
        if (idle[r]) expected.erase(expected.begin() + r);
      }
    }
    REQUIRE(pool.size() == std::ssize(expected));
    for (int r = 0; r < pool.size(); ++r) {
      REQUIRE(pool.id(r).constraint == expected[r].first);
      REQUIRE(std::ranges::equal(pool.id(r).key, expected[r].second));
      REQUIRE(pool[r].upper == expected[r].second.size());
    }
  }
}

}  // namespace
}  // namespace amortix::test
