#include "solver/inspect.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <unordered_map>

#include "model/canonical.h"
#include "search/split.h"
#include "solver/class.h"
#include "solver/strategy.h"

namespace amortix::detail {
namespace {

constexpr std::array kSplitNames{"auto", "whole", "coarse", "fine"};
constexpr std::size_t kMostNamesShown = 4;

std::string members(const View& view, const std::vector<int>& groups) {
  std::vector<std::string> names;
  for (std::size_t i = 0; i < std::min(groups.size(), kMostNamesShown); ++i)
    names.push_back(view.group_name(groups[i]));
  return fmt::format("{:?}{}", fmt::join(names, ", "), groups.size() > names.size() ? ", ..." : "");
}

/// The parts, and after them one for each group that stands alone.
std::vector<Part> all_parts(const View& view, std::vector<Part> parts) {
  std::vector<bool> covered(view.layout().groups());
  for (const Part& part : parts) {
    for (const int g : part.groups) covered[g] = true;
  }
  for (Part& lone : fine_parts(view)) {
    if (!covered[lone.groups[0]]) parts.push_back(std::move(lone));
  }
  return parts;
}

}  // namespace

std::string inspect(const View& view, const Options& options) {
  const Split split = split_for(view.plan(), options);
  std::vector<Part> parts;
  Division division;
  if (split == Split::whole) {
    parts.emplace_back().assign("whole", 0, view.layout().groups());
    division.structures.push_back(whole_structure(view));
  } else {
    write_parts(view, split, options, parts);
    division = divide(view, parts);
    parts = all_parts(view, std::move(parts));
    for (std::size_t k = division.structures.size(); k < parts.size(); ++k) {
      division.structures.emplace_back().layout.add(1, view.layout().size(parts[k].groups[0]));
    }
  }

  std::unordered_map<Structure, std::size_t, Structure::Hash> classes;
  std::string table = fmt::format("{:>6}{:>8}{:>8}{:>6}  {:9}{:11}members\n", "class", "groups", "labels",
                                  "rows", "oracle", "kind");
  for (std::size_t k = 0; k < parts.size(); ++k) {
    const Structure& structure = division.structures[k];
    const std::size_t number =
        classes.try_emplace(canonical(structure).structure, classes.size() + 1).first->second;
    std::string_view oracle = Class::oracle_name(Class::base_for(structure, options.oracle));
    if (parts[k].oracle != nullptr) oracle = parts[k].kind == "chain" ? "viterbi" : "spans";
    table += fmt::format("{:6}{:8}{:8}{:6}  {:9}{:11}{}\n", number, structure.layout.groups(),
                         structure.layout.variables(), structure.rows.size(), oracle, parts[k].kind,
                         members(view, parts[k].groups));
  }
  std::string report = fmt::format("split: {}\ncomponents: {}\nclasses: {}\ncoupling rows: {}\n\n{}",
                                   kSplitNames.at(static_cast<int>(split)), parts.size(), classes.size(),
                                   division.coupling.size(), table);
  if (!division.coupling.empty()) report += "\nThe coupling rows:\n";
  for (const RowKey key : division.coupling) report += fmt::format("  {:?}\n", view.describe(key));
  return report;
}

}  // namespace amortix::detail
