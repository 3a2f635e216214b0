#include <algorithm>
#include <array>
#include <utility>

#include "backend/glpk.h"
#include "base/parameters.h"
#include "oracles/matching.h"
#include "search/bounds/linear_bound.h"
#include "search/bounds/plain_bound.h"
#include "search/bounds/simplex.h"
#include "search/bounds/sparse_lp.h"
#include "search/class_search.h"
#include "search/core/presolve.h"
#include "search/elimination.h"
#include "search/learning/learning_search.h"
#include "search/local_search.h"
#include "search/narrow_search.h"
#include "search/subsolver.h"

namespace amortix::detail {
namespace {

using Setting = Subsolver::Setting;
using Role = Subsolver::Role;

std::unique_ptr<Oracle> make_matching(const Setting& setting) {
  auto matching = std::make_unique<MatchingOracle>();
  return matching->bind(setting.structure->layout, setting.structure->rows) ? std::move(matching) : nullptr;
}

std::unique_ptr<Oracle> make_narrow(const Setting& setting) { return NarrowSearch::make(*setting.structure); }

std::unique_ptr<Oracle> make_elimination(const Setting& setting) {
  return Elimination::make(*setting.structure, setting.deadline);
}

template <class Lp, bool kDeepens = false>
std::unique_ptr<Oracle> make_linear_search(const Setting& setting) {
  const Structure& structure = *setting.structure;
  return std::make_unique<ClassSearch>(
      structure,
      std::make_unique<LinearBound>(structure, setting.cuts, std::make_unique<Lp>(structure.layout)),
      kDeepens, setting.deadline);
}

std::unique_ptr<Oracle> make_learning(const Setting& setting) {
  return std::make_unique<LearningSearch>(*setting.structure, setting.as_stated, setting.deadline);
}

std::unique_ptr<Oracle> make_core(const Setting& setting) {
  return std::make_unique<PresolvedSearch>(*setting.structure, setting.deadline);
}

std::unique_ptr<Oracle> make_highs(const Setting& setting) { return make_highs_search(setting.structure); }

std::unique_ptr<Oracle> make_glpk(const Setting& setting) {
  return std::make_unique<GlpkOracle>(setting.structure);
}

std::unique_ptr<Oracle> make_local_search(const Setting& setting) {
  return std::make_unique<LocalSearch>(*setting.structure);
}

std::size_t size_of(const Structure& structure) {
  return structure.rows.nonzeros() + structure.layout.variables();
}
bool is_long(const Structure& structure) { return structure.layout.groups() >= kFewestGroupsOfNarrow; }
bool is_small(const Structure& structure) { return !is_large(structure); }
bool is_unweighted(const Structure& structure) { return !structure.rows.any_weighted(); }

/// How much elimination can do for a class, as far as that is told without a plan.
struct Narrowness {
  explicit Narrowness(const Structure& structure) {
    constexpr int kMostNeighbours = 3, kMany = kMostNeighbours + 1;
    std::vector<std::array<int, kMany>> neighbours(structure.layout.groups());
    std::vector<int> counts(structure.layout.groups()), groups;
    for (int r = 0; r < structure.rows.size(); ++r) {
      groups.clear();
      structure.rows[r].each_group([&](int group, auto /*terms*/) { groups.push_back(group); });
      has_wide_row |= groups.size() > kMostNeighbours;
      for (const int g : groups) {
        for (auto other = groups.begin(); other != groups.end() && counts[g] < kMany; ++other) {
          if (*other != g &&
              std::count(neighbours[g].begin(), neighbours[g].begin() + counts[g], *other) == 0)
            neighbours[g][counts[g]++] = *other;
        }
      }
    }
    is_mostly_narrow = 2 * std::ranges::count(counts, kMany) <= std::ssize(counts);
  }

  bool has_wide_row = false;      ///< The bound over the groups that remain would ignore that row.
  bool is_mostly_narrow = false;  ///< Most groups can be eliminated at once.
};

bool is_for_elimination(const Structure& structure) {
  const Narrowness own{structure};
  return own.is_mostly_narrow && !own.has_wide_row;
}

bool is_small_or_for_elimination(const Structure& structure) {
  return !is_large(structure) || is_for_elimination(structure);
}

/// On a vast class, even the first turn of a tree search costs more than the core needs.
bool is_not_vast(const Structure& structure) {
  return size_of(structure) < kLeastSizeOfVast || !structure.class_key.empty();
}

double share_of_narrow(const Structure& structure) {
  return is_large(structure) ? kShareOfNarrowIfLarge : kShareOfNarrow;
}
double share_of_core(const Structure& structure) { return is_for_elimination(structure) ? 1 : kShareOfCore; }

// Propagation alone wins at once or hardly ever. GLPK begins again at each turn, so it needs long ones.
constexpr auto kSubsolvers = std::to_array<Subsolver>({
    {.name = "matching",
     .make = make_matching,
     .role = Role::specialist,
     .suits = is_unweighted,
     .finds_runner_up = false},
    {.name = "frontier",
     .make = make_narrow,
     .share_for = share_of_narrow,
     .suits = is_long,
     .finds_runner_up = false},
    {.name = "elimination",
     .make = make_elimination,
     .suits = is_small_or_for_elimination,
     .finds_runner_up = false},
    {.name = "simplex",
     .make = make_linear_search<Simplex>,
     .suits = is_not_vast,
     .finds_rows = true,
     .takes_over = true},
    {.name = "deepening",
     .make = make_linear_search<Simplex, true>,
     .share = 0.5,
     .suits = is_not_vast,
     .finds_rows = true},
    {.name = "propagation",
     .make = make_tree_search<PlainBound>,
     .share = 0.125,
     .suits = is_not_vast,
     .finds_rows = true},
    {.name = "deepening-propagation",
     .make = make_tree_search<PlainBound, true>,
     .share = 0.25,
     .suits = is_small},
    {.name = "learning",
     .make = make_learning,
     .share = 0.5,
     .share_without_answer = 4,
     .share_in_logic = 16,
     .work_to_begin = 300,
     .finds_rows = true},
    {.name = "core",
     .make = make_core,
     .share_for = share_of_core,
     .share_in_logic = 4,
     .work_to_begin = 1000,
     .suits = is_large,
     .finds_runner_up = false,
     .cuts_pieces = true},
    {.name = "coarse",
     .share = 0.5,
     .work_to_begin = 10,
     .finds_rows = true,
     .finds_runner_up = false,
     .split = &Splits::coarse},
    {.name = "fine",
     .share = 0.0625,
     .work_to_begin = 10,
     .finds_rows = true,
     .finds_runner_up = false,
     .split = &Splits::fine},
    {.name = "glpk", .make = make_glpk, .role = Role::outsider, .work_to_begin = 1000, .finds_rows = true},
    {.name = "highs",
     .make = make_highs,
     .role = Role::floor,
     .work_to_begin = 4000,
     .finds_runner_up = false},
    {.name = "local",
     .make = make_local_search,
     .role = Role::heuristic,
     .share = 0.25,
     .share_without_answer = 1,
     .work_to_begin = 20},
    {.name = "sparse",
     .make = make_linear_search<SparseLp>,
     .role = Role::reserve,
     .share = 2,
     .work_to_begin = 3000,
     .finds_rows = true,
     .takes_over = true},
});

}  // namespace

bool is_large(const Structure& structure) { return size_of(structure) >= kLeastSizeOfLarge; }

std::span<const Subsolver> all_subsolvers() { return kSubsolvers; }

const Subsolver* find_subsolver(std::string_view name) {
  const auto* found = std::ranges::find(kSubsolvers, name, &Subsolver::name);
  return found == kSubsolvers.end() ? nullptr : found;
}

}  // namespace amortix::detail
