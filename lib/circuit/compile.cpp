// An estimate cannot tell a good order from one that is a thousand times worse, since it does not see how
// rows restrict each other. So the promising orders race: each is built a little further in turn, the half
// that lags drops out now and then, and the first to finish wins.
//
// A class that is too large for one diagram is not cut into overlapping diagrams, tied by multipliers. Their
// bound is good, but subgradient steps find it slowly: that is about as quick as GLPK on a knapsack with two
// capacities, and over four times slower on the MIPLIB models lseu and mod008.
#include "circuit/compile.h"

#include <algorithm>
#include <list>

#include "circuit/builder.h"
#include "circuit/order.h"

namespace amortix::detail {
namespace {

// A turn is long enough to build a small diagram whole.
constexpr std::int64_t kFirstTurn = 50'000;

// The race narrows to one order by the time that it has spent about this share of the work. A unit of work
// allocates a byte or so, which keeps the orders that lose to such a share of the memory too.
constexpr std::int64_t kShareOfRace = 3;

DiagramBuilder& race(std::list<DiagramBuilder>& builders, const Budget& budget) {
  const std::int64_t start = budget.work();
  const std::int64_t length =
      std::min<std::uint64_t>(budget.most_work() - start, budget.most_bytes()) / kShareOfRace;
  for (std::int64_t turn = kFirstTurn;; turn += turn / 4) {
    for (DiagramBuilder& builder : builders) {
      builder.advance(turn);
      if (builder.done()) return builder;
    }
    builders.sort([](const auto& a, const auto& b) { return a.rows_left() < b.rows_left(); });
    if ((budget.work() - start) * std::ssize(builders) < length) continue;
    builders.erase(std::next(builders.begin(), (std::ssize(builders) + 1) / 2), builders.end());
  }
}

}  // namespace

Compilation compile(const Structure& structure, std::span<const int> written, Budget& budget) {
  std::list<DiagramBuilder> builders;
  try {
    for (const std::vector<int>& order : promising_orders(structure, written, budget))
      builders.emplace_back(structure, order, budget);
    DiagramBuilder& winner = race(builders, budget);
    builders.remove_if([&](const DiagramBuilder& builder) { return &builder != &winner; });
    return {std::move(winner).finish()};
  } catch (const Budget::Exhausted& exhausted) {
    return {std::nullopt, exhausted.limit, builders.empty() ? 0 : builders.front().nodes()};
  }
}

}  // namespace amortix::detail
