#include "solver/inspect.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <unordered_map>

#include "circuit/compile.h"
#include "model/canonical.h"
#include "search/split.h"
#include "search/strategy.h"

namespace amortix::detail {
namespace {

constexpr std::array kSplitNames{"auto", "whole", "coarse", "fine"};
constexpr std::size_t kMostNamesShown = 4;

std::string members(const Instance& instance, const std::vector<int>& groups) {
  std::vector<std::string> names;
  for (std::size_t i = 0; i < std::min(groups.size(), kMostNamesShown); ++i)
    names.push_back(instance.group_name(groups[i]));
  return fmt::format("{:?}{}", fmt::join(names, ", "), groups.size() > names.size() ? ", ..." : "");
}

/// Adds a component for each group that stands alone.
void add_lone_groups(const Instance& instance, Subproblems& components, std::vector<Structure>& structures) {
  std::vector<bool> covered(instance.layout.groups());
  for (const Subproblem& component : components.all()) {
    for (const int g : component.groups) covered[g] = true;
  }
  for (int g = 0; g < instance.layout.groups(); ++g) {
    if (covered[g]) continue;
    components.add(instance.group_kind(g), g, 1);
    structures.emplace_back().layout.add(1, instance.layout.size(g));
  }
}

/// A table of what compiling some classes comes to.
class DiagramTable {
 public:
  explicit DiagramTable(const Options& options)
      : work_left_{options.oracle == BaseSolver::diagram ? kEndless : kMostWork},
        bytes_{options.cache_memory.value_or(kDefaultCacheMemory)} {}

  void add(const std::string& name, const Canonical& ordered) {
    if (ordered.structure.rows.size() == 0 || !ordered.structure.class_key.empty()) return;
    Budget budget{work_left_, bytes_};
    const Compilation result = compile(ordered.structure, ordered.renaming.former_order(), budget);
    work_left_ = std::max(kLeastWork, work_left_ - budget.work());
    lines_ +=
        fmt::format("{:>6}{:12}{:14}{}\n", name, result.diagram ? result.diagram->nodes() : result.nodes,
                    budget.work(), result.diagram ? "" : "  given up at that size");
  }

  [[nodiscard]] std::string text() const {
    return lines_.empty() ? ""
                          : fmt::format("\nThe diagrams:\n{:>6}{:>12}{:>14}\n{}", "class", "nodes",
                                        "compile work", lines_);
  }

 private:
  // All classes together get about a second, and each gets a millisecond at least.
  static constexpr std::int64_t kMostWork = 500'000'000;
  static constexpr std::int64_t kLeastWork = 1'000'000;

  std::int64_t work_left_;
  std::size_t bytes_;
  std::string lines_;
};

/// Solves the problem, and says what settled it and which way each class that it needed has chosen.
std::string describe_search(const Instance& instance, Worker& worker) {
  Result result;
  worker.solve(instance, result);
  std::string report =
      is_proven(result.status)
          ? fmt::format("\nThe search: {}, by {}\n", to_string(result.status), to_string(result.by))
          : fmt::format("\nThe search: unfinished, with the score {} and the bound {}\n", result.score,
                        result.bound);
  for (const CacheStatistics& own : worker.statistics().caches) {
    if (own.queries == 0 || own.way.empty()) continue;
    report += fmt::format("  A class of {} labels and {} rows ({}) has chosen the way {}, and has {} cuts.\n",
                          own.variables, own.rows, own.kind, own.way, own.cuts);
  }
  return report;
}

}  // namespace

std::string inspect(const Instance& instance, Worker& worker) {
  const Options& options = worker.options();
  const Split split = split_for(instance.plan, options);
  Subproblems components;
  std::vector<Structure> structures;
  std::vector<std::string> coupling;
  if (split == Split::whole) {
    components.add("whole", 0, instance.layout.groups());
    structures.push_back(*whole_structure(instance, kNoDeadline, listing_for(options)));
  } else {
    write_components(instance, instance.scores, split, options, components);
    const auto note = [&](RowId row) { coupling.push_back(instance.describe(row)); };
    structures = *divide(instance, components.all(), {.on_coupling_row = note});
    add_lone_groups(instance, components, structures);
  }

  std::unordered_map<Structure, std::size_t, Structure::Hash> classes;
  const bool compiles = options.oracle != BaseSolver::glpk;
  DiagramTable diagrams{options};
  if (split != Split::whole && compiles_model(instance.plan, options))
    diagrams.add("whole", canonical(*whole_structure(instance)));
  std::string table = fmt::format("{:>6}{:>8}{:>8}{:>6}  {:9}{:11}members\n", "class", "groups", "labels",
                                  "rows", "oracle", "kind");
  for (std::size_t k = 0; k < structures.size(); ++k) {
    const Structure& structure = structures[k];
    const Subproblem& component = components.all()[k];
    const Canonical ordered = canonical(structure);
    const auto [known, is_new] = classes.try_emplace(ordered.structure, classes.size() + 1);
    const std::size_t number = known->second;
    if (is_new && compiles && component.oracle == nullptr) diagrams.add(std::to_string(number), ordered);
    const std::string_view oracle =
        component.oracle != nullptr ? component.oracle_name : Class::first_oracle(structure, options.oracle);
    table += fmt::format("{:6}{:8}{:8}{:6}  {:9}{:11}{}\n", number, structure.layout.groups(),
                         structure.layout.variables(), structure.rows.size(), oracle, component.kind,
                         members(instance, component.groups));
  }
  std::string report = fmt::format("split: {}\ncomponents: {}\nclasses: {}\ncoupling rows: {}\n\n{}",
                                   kSplitNames.at(static_cast<int>(split)), structures.size(), classes.size(),
                                   coupling.size(), table + diagrams.text());
  if (options.oracle != BaseSolver::diagram) report += describe_search(instance, worker);
  if (!coupling.empty()) report += "\nThe coupling rows:\n";
  for (const std::string& row : coupling) report += fmt::format("  {:?}\n", row);
  const auto is_keyed = [](const auto& constraint) { return !constraint->class_key().empty(); };
  if (const auto keyed = std::ranges::count_if(instance.constraints, is_keyed); keyed > 0)
    report += fmt::format("\nConstraints whose rows are too many to list or count here: {}\n", keyed);
  return report;
}

}  // namespace amortix::detail
