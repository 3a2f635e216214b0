#include "solver/class.h"

#include <utility>

#include "oracle/glpk.h"
#include "oracle/one_of.h"
#include "oracle/table.h"

namespace amortix::detail {
namespace {

// The buffers of a lookup, and what the allocator and the containers add.
constexpr std::size_t kBytesPerVariable = 3 * sizeof(double);
constexpr std::size_t kClassOverhead = sizeof(Class) + 768;

}  // namespace

Class::Class(Structure structure, std::string_view kind, const Options& options)
    : structure_{std::make_shared<const Structure>(std::move(structure))},
      kind_{kind},
      base_{choose_base(structure_, options.oracle)},
      cached_{structure_->layout, *base_.oracle, cache_, ReusePolicy{options}} {}

Class::Base Class::choose_base(const std::shared_ptr<const Structure>& structure, BaseSolver choice) {
  if (choice == BaseSolver::automatic) {
    if (structure->rows.size() == 0) return {std::make_unique<OneOfOracle>(structure), By::argmax};
    if (TableOracle::fits(*structure)) {
      auto table = std::make_unique<TableOracle>(structure);
      const std::size_t bytes = table->bytes();
      return {std::move(table), By::table, bytes};
    }
  }
  return {std::make_unique<GlpkOracle>(structure), By::glpk};
}

std::size_t Class::bytes() const {
  return kClassOverhead + structure_->bytes() + kBytesPerVariable * structure_->layout.variables() +
         base_.bytes + cache_.bytes();
}

CacheStatistics Class::statistics() const {
  CacheStatistics statistics;
  statistics.kind = kind_;
  statistics.oracle = base_.by == By::argmax ? "one-of" : to_string(base_.by);
  statistics.variables = structure_->layout.variables();
  statistics.rows = structure_->rows.size();
  statistics.solutions = cache_.solutions().size();
  statistics.entries = cache_.entries();
  statistics.bytes = bytes();
  add_traffic(statistics);
  return statistics;
}

void Class::add_traffic(CacheStatistics& statistics) const {
  cached_.report(statistics);
  if (base_.by == By::glpk) statistics.solver_calls += cached_.base_calls();
}

}  // namespace amortix::detail
