#include "solver/worker_pool.h"

#include <doctest/doctest.h>

#include <latch>
#include <numeric>

#include "tests/support/errors.h"

namespace amortix::test {
namespace {

using detail::Worker;
using detail::WorkerPool;

TEST_CASE("threads deliver their shares in order, and none after one that throws") {
  constexpr std::size_t kBad = 150;
  WorkerPool pool{{.threads = 3}};
  std::latch overtaken{5};
  std::vector<std::size_t> delivered;
  const auto work = [&](Worker& /*worker*/, std::size_t share) -> WorkerPool::Delivery {
    if (share == 0) overtaken.wait();
    if (share >= 1 && share <= 5) overtaken.count_down();
    if (share >= kBad) throw Error{"share " + std::to_string(share)};
    return [&delivered, share] {
      delivered.push_back(share);
      return true;
    };
  };
  CHECK(error_of([&] { pool.run({[](Worker&, std::size_t) { return true; }, work}); }) == "share 150");
  std::vector<std::size_t> expected(kBad);
  std::iota(expected.begin(), expected.end(), 0);
  CHECK(delivered == expected);
}

}  // namespace
}  // namespace amortix::test
