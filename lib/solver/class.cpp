#include "solver/class.h"

#include <utility>

#include "diagram/order.h"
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

bool needs_search(const Structure& structure, BaseSolver choice) {
  return structure.rows.size() > 0 || !structure.class_key.empty() || choice != BaseSolver::automatic;
}

CompilingOracle::When when_to_compile(const Structure& structure, BaseSolver choice) {
  using enum CompilingOracle::When;
  if (choice == BaseSolver::glpk || !structure.class_key.empty()) return never;
  if (choice == BaseSolver::diagram) return always;
  return structure.rows.size() == 0 ? never : paying;
}

}  // namespace

Class::Class(Structure structure, std::string_view kind, const Options& options, const ClassSetting& setting,
             Probe* probe)
    : structure_{std::make_shared<const Structure>(std::move(structure))},
      kind_{kind},
      setting_{setting},
      race_{needs_search(*structure_, options.oracle)
                ? std::make_unique<Race>(structure_, options.oracle == BaseSolver::glpk)
                : nullptr},
      other_{race_ ? nullptr : std::make_unique<OneOfOracle>(structure_)},
      compiler_{structure_, race_ ? *race_ : *other_, when_to_compile(*structure_, options.oracle), setting},
      cached_{structure_->layout, compiler_, cache_, ReusePolicy{options}, probe} {}

Class::Class(const std::shared_ptr<const UserComponent>& component, const Options& options,
             const ClassSetting& setting, Probe* probe)
    : structure_{std::make_shared<const Structure>(binaries(component->variables))},
      user_{component.get()},
      kind_{component->name},
      setting_{setting},
      other_{std::make_unique<UserOracle>(component)},
      compiler_{structure_, *other_, CompilingOracle::When::never, setting},
      cached_{structure_->layout, compiler_, cache_, without_margins(options), probe} {}

std::string_view Class::first_oracle(const Structure& structure, BaseSolver choice) {
  using enum CompilingOracle::When;
  const CompilingOracle::When when = when_to_compile(structure, choice);
  if (when == always || (when == paying && is_tiny(structure.layout))) return "diagram";
  return !needs_search(structure, choice) ? "one-of" : choice == BaseSolver::glpk ? "glpk" : "race";
}

Outcome Class::maximise(const Query& query, std::span<int> labels) {
  if (bypasses_cache()) {
    ++bypassing_queries_;
    return compiler_.maximise(query, labels);
  }
  const std::size_t before = cache_.bytes() + compiler_.bytes();
  const Outcome outcome = cached_.maximise(query, labels);
  if (const std::size_t after = cache_.bytes() + compiler_.bytes(); after > before) {
    const std::size_t excess = setting_.note_growth(after - before);
    if (excess > 0) cache_.shrink_to(cache_.bytes() - std::min(cache_.bytes(), excess));
  }
  return outcome;
}

const Lessons& Class::lessons() const {
  static const Lessons none;
  return race_ ? race_->lessons() : none;
}

bool Class::release_ways() {
  if (!race_) return false;
  const std::size_t before = race_->bytes();
  race_->release();
  return race_->bytes() < before;
}

void Class::adopt(const Lessons& saved) {
  if (race_) race_->adopt(saved);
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
         (race_ ? race_->bytes() : 0) + compiler_.bytes() + cache_.bytes();
}

CacheStatistics Class::statistics() const {
  CacheStatistics statistics;
  statistics.kind = kind_;
  statistics.oracle = compiler_.compiled() ? "diagram"
                      : race_              ? race_->name()
                      : user_ != nullptr   ? "user"
                                           : "one-of";
  statistics.way = lessons().leader ? traits_of(*lessons().leader).name : "";
  statistics.cuts = lessons().cuts.size();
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
  if (race_ || user_ != nullptr) statistics.solver_calls += compiler_.other_calls();
}

}  // namespace amortix::detail
