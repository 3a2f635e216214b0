#include "solver/class.h"

#include <utility>

#include "oracle/glpk.h"
#include "oracle/one_of.h"
#include "oracle/table.h"
#include "oracle/user.h"

namespace amortix::detail {
namespace {

// The buffers of a lookup, and what the allocator and the containers add.
constexpr std::size_t kBytesPerVariable = 3 * sizeof(double);
constexpr std::size_t kClassOverhead = sizeof(Class) + 768;

Structure binaries(int count) {
  Structure structure;
  structure.layout.add(count, 2);
  return structure;
}

/// A user's function cannot give the runner-up.
ReusePolicy without_margins(const Options& options) {
  ReusePolicy policy{options};
  policy.buys_margins = false;
  return policy;
}

}  // namespace

Class::Class(Structure structure, std::string_view kind, const Options& options, Probe* probe)
    : structure_{std::make_shared<const Structure>(std::move(structure))},
      kind_{kind},
      base_{choose_base(structure_, options.oracle)},
      cached_{structure_->layout, *base_.oracle, cache_, ReusePolicy{options}, probe} {}

Class::Class(const std::shared_ptr<const UserComponent>& component, const Options& options, Probe* probe)
    : structure_{std::make_shared<const Structure>(binaries(component->variables))},
      user_{component.get()},
      kind_{component->name},
      base_{std::make_unique<UserOracle>(component), By::oracle},
      cached_{structure_->layout, *base_.oracle, cache_, without_margins(options), probe} {}

By Class::base_for(const Structure& structure, BaseSolver choice) {
  if (choice == BaseSolver::glpk || !structure.class_key.empty()) return By::glpk;
  if (structure.rows.size() == 0) return By::argmax;
  return TableOracle::fits(structure) ? By::table : By::glpk;
}

std::string_view Class::oracle_name(By base) {
  if (base == By::argmax) return "one-of";
  return base == By::oracle ? "user" : to_string(base);
}

Class::Base Class::choose_base(const std::shared_ptr<const Structure>& structure, BaseSolver choice) {
  const By base = base_for(*structure, choice);
  if (base == By::argmax) return {std::make_unique<OneOfOracle>(structure), base};
  if (base == By::glpk) return {std::make_unique<GlpkOracle>(structure), base};
  auto table = std::make_unique<TableOracle>(structure);
  const std::size_t bytes = table->bytes();
  return {std::move(table), base, bytes};
}

std::size_t Class::bytes() const {
  return kClassOverhead + structure_->bytes() + kBytesPerVariable * structure_->layout.variables() +
         base_.bytes + cache_.bytes();
}

CacheStatistics Class::statistics() const {
  CacheStatistics statistics;
  statistics.kind = kind_;
  statistics.oracle = oracle_name(base_.by);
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
  if (base_.by == By::glpk || base_.by == By::oracle) statistics.solver_calls += cached_.base_calls();
}

}  // namespace amortix::detail
