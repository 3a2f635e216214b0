#include "solver/class.h"

#include <utility>

#include "diagram/order.h"
#include "oracle/glpk.h"
#include "oracle/one_of.h"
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

By base_for(const Structure& structure, BaseSolver choice) {
  const bool free = structure.rows.size() == 0 && structure.class_key.empty();
  return free && choice == BaseSolver::automatic ? By::argmax : By::glpk;
}

std::unique_ptr<Oracle> make_base(By kind, const std::shared_ptr<const Structure>& structure) {
  if (kind == By::argmax) return std::make_unique<OneOfOracle>(structure);
  return std::make_unique<GlpkOracle>(structure);
}

CompilingOracle::When when_to_compile(const Structure& structure, BaseSolver choice) {
  using enum CompilingOracle::When;
  if (choice == BaseSolver::glpk || !structure.class_key.empty()) return never;
  if (choice == BaseSolver::diagram) return always;
  return structure.rows.size() == 0 ? never : paying;
}

}  // namespace

Class::Class(Structure structure, std::string_view kind, const Options& options,
             const CompileSetting& setting, Probe* probe)
    : structure_{std::make_shared<const Structure>(std::move(structure))},
      kind_{kind},
      base_kind_{base_for(*structure_, options.oracle)},
      base_{make_base(base_kind_, structure_)},
      compiler_{structure_, *base_, when_to_compile(*structure_, options.oracle), setting},
      cached_{structure_->layout, compiler_, cache_, ReusePolicy{options}, probe} {}

Class::Class(const std::shared_ptr<const UserComponent>& component, const Options& options,
             const CompileSetting& setting, Probe* probe)
    : structure_{std::make_shared<const Structure>(binaries(component->variables))},
      user_{component.get()},
      kind_{component->name},
      base_kind_{By::oracle},
      base_{std::make_unique<UserOracle>(component)},
      compiler_{structure_, *base_, CompilingOracle::When::never, setting},
      cached_{structure_->layout, compiler_, cache_, without_margins(options), probe} {}

By Class::first_oracle(const Structure& structure, BaseSolver choice) {
  using enum CompilingOracle::When;
  const CompilingOracle::When when = when_to_compile(structure, choice);
  return when == always || (when == paying && is_tiny(structure.layout)) ? By::diagram
                                                                         : base_for(structure, choice);
}

std::string_view Class::oracle_name(By base) {
  if (base == By::argmax) return "one-of";
  return base == By::oracle ? "user" : to_string(base);
}

Outcome Class::maximise(const Query& query, std::span<int> labels) {
  if (!bypasses_cache()) return cached_.maximise(query, labels);
  ++bypassing_queries_;
  return compiler_.maximise(query, labels);
}

std::optional<Labellings> Class::rank(const Query& query, int count) {
  bypassing_queries_ += compiler_.compiled() ? 1 : 0;
  return compiler_.rank(query, count);
}

bool Class::bypasses_cache() const {
  return compiler_.compiled() && cached_.is_idle_beside(compiler_.work_per_pass());
}

void Class::count_answers(std::int64_t count) {
  bypassing_queries_ += count;
  compiler_.count_answers(count);
}

std::size_t Class::bytes() const {
  return kClassOverhead + structure_->bytes() + kBytesPerVariable * structure_->layout.variables() +
         compiler_.bytes() + cache_.bytes();
}

CacheStatistics Class::statistics() const {
  CacheStatistics statistics;
  statistics.kind = kind_;
  statistics.oracle = oracle_name(compiler_.compiled() ? By::diagram : base_kind_);
  statistics.nodes = diagram() ? diagram()->nodes() : 0;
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
  compiler_.report(statistics);
  statistics.queries += bypassing_queries_;
  statistics.oracle_work += bypassing_queries_ * compiler_.work_per_pass();
  if (base_kind_ != By::argmax) statistics.solver_calls += compiler_.other_calls();
}

}  // namespace amortix::detail
