#include "solver/ways.h"

#include <utility>

#include "oracle/glpk.h"
#include "oracle/matching.h"
#include "tree/elimination.h"
#include "tree/linear_bound.h"
#include "tree/local_search.h"
#include "tree/plain_bound.h"
#include "tree/simplex.h"
#include "tree/sparse_lp.h"
#include "tree/tree_search.h"

namespace amortix::detail {
namespace {

constexpr std::size_t kMostTableBytes = std::size_t{256} << 20U;

// A call of GLPK costs this much before its size counts.
constexpr std::int64_t kWorkToBeginGlpk = 200'000;

bool is_split(Way way) { return way == Way::coarse || way == Way::fine; }

}  // namespace

Ways::Ways(std::shared_ptr<const Structure> structure, Rows& cuts, bool only_glpk)
    : structure_{std::move(structure)},
      cuts_{cuts},
      only_glpk_{only_glpk},
      weighted_{structure_->rows.any_weighted()},
      is_matching_{!weighted_ && !only_glpk && MatchingOracle{}.bind(structure_->layout, structure_->rows)} {}

bool Ways::is_open(Way way, const Query& query) const {
  if (is_glpk(way)) return way == Way::glpk || weighted_;
  if (way == Way::simplex || way == Way::sparse) return true;
  if (only_glpk_) return false;
  if (is_split(way)) return query.splits != nullptr;
  if (!structure_->class_key.empty()) return false;
  if (way == Way::matching) return is_matching_ && query.excluded.empty();
  return way != Way::elimination || (!cannot_eliminate_ && query.excluded.empty());
}

Outcome Ways::run(Way way, const Query& query, std::span<int> labels) {
  if (is_split(way)) return (*query.splits)(way == Way::fine ? Split::fine : Split::coarse, query, labels);
  std::unique_ptr<Oracle>& oracle = oracles_.at(static_cast<std::size_t>(way));
  if (!oracle) oracle = make(way, *query.deadline);
  return oracle ? oracle->maximise(query, labels) : Outcome{Status::unknown, By::dual};
}

std::unique_ptr<Oracle> Ways::make(Way way, const Deadline& deadline) {
  const Structure& structure = *structure_;
  if (is_glpk(way)) return std::make_unique<GlpkOracle>(structure_, way == Way::glpk_cuts);
  const auto search_with = [&](std::unique_ptr<LpSolver> lp) {
    return std::make_unique<TreeSearch>(
        structure, std::make_unique<LinearBound>(structure, cuts_, std::move(lp)), way == Way::deepening);
  };
  if (way == Way::simplex || way == Way::deepening)
    return search_with(std::make_unique<Simplex>(structure.layout));
  if (way == Way::sparse) return search_with(std::make_unique<SparseLp>(structure.layout));
  if (way == Way::matching) {
    auto matching = std::make_unique<MatchingOracle>();
    return matching->bind(structure.layout, structure.rows) ? std::move(matching) : nullptr;
  }
  if (way == Way::local) return std::make_unique<LocalSearch>(structure);
  if (way == Way::propagation)
    return std::make_unique<TreeSearch>(structure, std::make_unique<PlainBound>(structure.layout));
  std::optional<Buckets> plan = plan_buckets(structure, kMostTableBytes, deadline);
  cannot_eliminate_ = !plan && !deadline.passed();
  return plan ? std::make_unique<Elimination>(structure.layout, std::move(*plan)) : nullptr;
}

std::int64_t Ways::work_to_begin(Way way) const {
  const auto size = static_cast<std::int64_t>(structure_->rows.nonzeros()) + structure_->layout.variables();
  return traits_of(way).work_to_begin * size + (is_glpk(way) ? kWorkToBeginGlpk : 0);
}

std::size_t Ways::bytes() const {
  std::size_t bytes = 0;
  for (const auto& oracle : oracles_) bytes += oracle ? oracle->bytes() : 0;
  return bytes;
}

}  // namespace amortix::detail
